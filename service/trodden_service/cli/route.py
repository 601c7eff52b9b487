"""`trodden route`"""

from typing import Annotated

import typer

from trodden import InvalidInput, NotFound
from trodden_service.cli.options import Db, Json, MapName, Url, open_world, report


def run(
    name: MapName,
    start: Annotated[str, typer.Option("--start", "--from", metavar="X,Y", help="Where from.")],
    end: Annotated[str, typer.Option("--end", "--to", metavar="X,Y", help="Where to.")],
    straighten: Annotated[bool, typer.Option(help="Cut corners where that is safe.")] = True,
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Find the shortest route between two points. If there is none, exit with status 1."""
    ends = _point(start), _point(end)
    with open_world(url, db, create=False) as world:
        route = world.map(name).route(*ends, straighten=straighten)
    if route is None:
        raise NotFound(f"there is no way from {start} to {end}")
    if as_json:
        report(vars(route), as_json)
        return
    print(f"length {route.length:.6g}, by these waypoints:")
    for waypoint in route.waypoints:
        print(",".join(f"{value:.10g}" for value in waypoint))


def _point(text: str) -> list[float]:
    try:
        return [float(value) for value in text.split(",")]
    except ValueError:
        raise InvalidInput(f"a point is numbers with commas between, not {text!r}") from None
