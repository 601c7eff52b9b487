"""`trodden plot`"""

from pathlib import Path
from typing import Annotated

import typer

from trodden import InvalidInput
from trodden.protocol.maps import Colouring
from trodden_service.cli.options import Db, Json, MapName, Url, open_world, report

SUFFIXES = (".png", ".svg", ".pdf")


def run(
    name: MapName,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A PNG, SVG or PDF. By default NAME.png.")
    ] = None,
    goal: Annotated[str | None, typer.Option(help="Colour by this goal's values.")] = None,
    colour: Annotated[
        Colouring | None,
        typer.Option("--colour", "--color", help="By default the best action, or else visits."),
    ] = None,
    axes: Annotated[str | None, typer.Option(help="Two or three axes to show, as in 0,2.")] = None,
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Draw a map: its walls, nodes, edges, long links, goals and agents."""
    out = out or Path(f"{name}.png")
    if out.suffix.lower() not in SUFFIXES:
        raise InvalidInput(f"--out must end in one of {', '.join(SUFFIXES)}")
    try:
        chosen = None if axes is None else [int(axis) for axis in axes.split(",")]
    except ValueError:
        raise InvalidInput(f"--axes takes numbers such as 0,2, not {axes!r}") from None
    with open_world(url, db, create=False) as world:
        figure = world.map(name).plot(goal, colour=colour, axes=chosen)
    figure.savefig(out, dpi=150, bbox_inches="tight")
    report({"map": name, "file": str(out)}, as_json)
