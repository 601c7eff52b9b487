"""The command line. Each command is the function `run` in its own module."""

import sys
from collections.abc import Sequence
from importlib import import_module

import typer

# Only the command that is asked for is imported, so that `--help` is quick.
COMMANDS = {
    "serve": "Serve the maps in a database.",
    "demo": "Serve, and let an agent map a small world and cross it.",
    "ingest": "Add recorded trajectories to a map.",
    "build": "Make a map from an occupancy grid.",
    "import": "Make a map from a Nav2 route graph or an archive.",
    "export": "Write a map's graph, or the whole map, to a file.",
    "stats": "Show a map's statistics.",
    "route": "Find the shortest route between two points.",
    "train": "Train a map on a Gymnasium environment.",
    "plot": "Draw a map as a PNG or SVG file.",
    "reproduce": "Run a paper's experiment, and write its figures.",
    "backup": "Copy every map into another database.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(help="Persistent topological maps for agents that stream what they observe.")(
        _idle
    )
    if not (arguments and arguments[0] in COMMANDS):
        for name, summary in COMMANDS.items():
            app.command(name, help=summary)(_idle)
        app(arguments, prog_name="trodden")

    from trodden.errors import TroddenError

    app.command(arguments[0])(import_module(f"{__name__}.{arguments[0]}").run)
    try:
        app(arguments, prog_name="trodden")
    except (TroddenError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)


def _idle() -> None:
    pass
