"""Growth without an agent: over all the free space of a grid, and through walls that are gone."""

import numpy as np

from trodden_service.core.arrays import Flags, Ints
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.navigation.growth import perceive
from trodden_service.core.navigation.lookout import GROWTH_CANDIDATES, nearest_visible
from trodden_service.core.navigation.room import room_for
from trodden_service.core.navigation.stream import Stream
from trodden_service.core.navigation.trail import has_short_way, keep_connected, restart
from trodden_service.core.navigation.walls import cell_centre
from trodden_service.core.navigation.world import World, link

NEIGHBOURS = 8
LONGEST_EDGE = 2.5  # in radii


def corner_cells(blocked: Flags) -> Ints:
    """The free cells that stand diagonally off a wall's corner: all that shortest ways bend at."""
    free = ~blocked
    corners = np.zeros_like(free)
    for flip in (np.s_[:, :], np.s_[::-1, :], np.s_[:, ::-1], np.s_[::-1, ::-1]):
        view = free[flip]
        corners[flip][1:, 1:] |= view[1:, 1:] & view[1:, :-1] & view[:-1, 1:] & ~view[:-1, :-1]
    return np.flatnonzero(corners)


@lean_kernel
def perceive_cells(world: World, stream: Stream, owners: Ints, cells: Ints) -> int:
    """Perceive each cell's centre, and connect its node to those of the cells before it.

    Return how many were done before the arrays might overflow.
    """
    frame, width = world.sight.walls.frame, world.sight.walls.blocked.shape[1]
    centre = stream.last_row
    for done, cell in enumerate(cells):
        if not room_for(world, 3):
            return done
        row, column = cell // width, cell % width
        cell_centre(frame, column, row, centre)
        stream.status.points = 0
        owners[cell] = perceive(world, stream, centre)
        if column > 0:
            _connect(world, stream, owners[cell - 1], column - 1, row, owners[cell])
        if row > 0:
            _connect(world, stream, owners[cell - width], column, row - 1, owners[cell])
    return len(cells)


@inline
def _connect(world: World, stream: Stream, source: int, column: int, row: int, target: int) -> None:
    if source >= 0 and source != target:
        cell_centre(world.sight.walls.frame, column, row, world.spot)
        restart(world, stream, source, world.spot)
        keep_connected(world, stream, target, stream.last_row)


@lean_kernel
def join_neighbours(world: World, nodes: Ints) -> int:
    reach = LONGEST_EDGE * world.rules.radius
    for done, node in enumerate(nodes):
        if not room_for(world, 2):
            return done
        here = world.graph.positions[node]
        count = nearest_visible(world, here, NEIGHBOURS, reach, GROWTH_CANDIDATES)
        for other in world.found[:count]:
            if not has_short_way(world, node, other.node):
                link(world, node, other.node, False)
    return len(nodes)
