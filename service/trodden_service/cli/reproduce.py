"""`trodden reproduce`"""

from pathlib import Path
from typing import Annotated

import typer

from trodden import InvalidInput
from trodden_service.cli.options import Json, report
from trodden_service.core.parallel import CORES
from trodden_service.experiments import EXPERIMENTS

_NAMES = ", ".join(EXPERIMENTS)


def run(
    experiment: Annotated[str, typer.Argument(help=f"One of {_NAMES}.")],
    out: Annotated[Path, typer.Option(help="The folder for the figures and their numbers.")],
    quick: Annotated[
        bool, typer.Option("--quick", help="A small run, too short to judge the paper by.")
    ] = False,
    workers: Annotated[int, typer.Option(min=1, help="Processes that run seeds.")] = CORES,
    as_json: Json = False,
) -> None:
    """Run a paper's experiment, and write its figures and a JSON file of their numbers."""
    if experiment not in EXPERIMENTS:
        raise InvalidInput(f"there is no experiment {experiment!r}: choose from {_NAMES}")
    from trodden_service.experiments.study import Study  # matplotlib would slow --help

    study = Study(experiment, out, quick, workers)
    study.run()
    if as_json:
        report({"files": [str(path) for path in study.files]}, as_json)
    else:
        print(*study.files, sep="\n")
