"""`trodden build`"""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from trodden import Conflict, InvalidInput
from trodden.protocol.navigation import Grid
from trodden_service.cli.making import Radius, choose_radius, find_map, new_map, radius_option
from trodden_service.cli.options import Db, Json, MapName, Url, open_world, report
from trodden_service.formats.occupancy import grow_walls, read_grid

BUILT = {"dim": 2, "visibility": "walls", "reversible": True}


def run(
    name: MapName,
    file: Annotated[Path, typer.Argument(help="A Moving AI .map, or a ROS map's .yaml.")],
    radius: Radius = None,
    robot_radius: Annotated[float, radius_option("Keep routes this far from the walls.")] = 0.0,
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Cover the free space of an occupancy map with nodes, ready for routes.

    If the map exists, its walls are replaced.
    """
    grid = grow_walls(read_grid(file), robot_radius)
    free = grid.blocked.size - int(grid.blocked.sum())
    if not free:
        for_robot = f" for a robot of radius {robot_radius:g}" if robot_radius else ""
        raise InvalidInput(f"{file}: there is no free space{for_robot}")
    with open_world(url, db) as world, ExitStack() as stack:
        target = find_map(world, name, radius)
        if target is None:
            radius = choose_radius(radius, _suitable(grid, free))
            target = stack.enter_context(new_map(world, name, radius=radius, **BUILT))
        elif any(getattr(target.spec, key, None) != value for key, value in BUILT.items()):
            raise Conflict(f"{name} exists, and is not a reversible 2-D map with visibility walls")
        target.set_walls(grid=grid)
        size = target.cover()
    report({"map": name, "radius": target.spec.radius, **dict(size)}, as_json)


def _suitable(grid: Grid, free: int) -> float:
    """Four cells, or more where that would make over about 20,000 nodes."""
    return grid.resolution * max(4, math.sqrt(free / 20_000))
