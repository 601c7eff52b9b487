"""Frontiers: directions that no explorer has tried from a node, and that have no node beyond."""

from itertools import combinations, product

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline, lean_kernel
from trodden_service.core.navigation.access import find_access
from trodden_service.core.navigation.astar import BLIND, begin, settle_next
from trodden_service.core.navigation.graph import first_half, head, next_half
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.routes import Desk
from trodden_service.core.navigation.space import distance, moved, offset
from trodden_service.core.navigation.walls import walls_block
from trodden_service.core.navigation.world import World
from trodden_service.core.navigation.zones import toll

# In radii
PROBE = 1.5  # how far from its node a frontier is tried
ELBOW_ROOM = 5.0  # between two explorers' frontiers, while there are others to take

MAX_DIRECTIONS = 62  # a node keeps a bit for each


def compass(dim: int, vertical: int) -> Floats:
    """Unit vectors along each axis but the vertical, and in up to three dimensions between them."""
    axes = [np.eye(dim)[axis] for axis in range(dim) if axis != vertical]
    directions = [sign * axis for axis in axes for sign in (1, -1)]
    if len(axes) <= 3:
        for (first, second), (one, other) in product(
            combinations(axes, 2), product((1, -1), (1, -1))
        ):
            directions.append((one * first + other * second) / np.sqrt(2))
    return np.array(directions[:MAX_DIRECTIONS]).reshape(-1, dim)


@helper
def _is_frontier(
    world: World, node: int, directions: Floats, direction: int, probe: Floats
) -> bool:
    graph, space, here = world.graph, world.space, world.graph.positions[node]
    if graph.nodes[node].tried >> direction & 1:
        return False
    for axis in range(space.dim):
        by = PROBE * world.rules.radius * directions[direction, axis] / space.scale[axis]
        probe[axis] = moved(space, axis, here[axis], by)
    return not (
        _is_mapped(world, node, probe)
        or walls_block(world.sight.walls, here, probe)
        or toll(world.zones, space, here, probe, NONE, NONE) == np.inf
    )


@inline
def _is_mapped(world: World, node: int, probe: Floats) -> bool:
    """Only nodes within two hops count. One that is merely near may be behind a wall."""
    graph, radius = world.graph, world.rules.radius
    out = first_half(graph, node)
    while out != NONE:
        neighbour = head(graph, out)
        onward = NONE if graph.edges[out >> 1].long else first_half(graph, neighbour)
        if distance(world.space, probe, graph.positions[neighbour]) <= radius:
            return True
        while onward != NONE:
            if distance(world.space, probe, graph.positions[head(graph, onward)]) <= radius:
                return True
            onward = next_half(graph, onward)
        out = next_half(graph, out)
    return bool(distance(world.space, probe, graph.positions[node]) <= radius)


@lean_kernel
def is_frontier(world: World, node: int, directions: Floats, direction: int, probe: Floats) -> bool:
    """Also writes the point that an explorer heads for to try it."""
    return _is_frontier(world, node, directions, direction, probe)


@lean_kernel
def nearest_frontier(
    world: World, desk: Desk, position: Floats, directions: Floats, taken: Floats
) -> tuple[int, int]:
    """The node and direction of the nearest frontier, keeping away from those that are taken."""
    graph, search = world.graph, desk.search
    find_access(world, position, True, desk.start)
    search.aim.mode = BLIND
    begin(graph, world.space, search, desk.start)
    choice, room = (NONE, NONE), -1.0
    while search.heap.fill.size > 0 and room < ELBOW_ROOM * world.rules.radius:
        node = settle_next(graph, world.space, search)
        onward = -np.inf
        for direction in range(0 if node == NONE else len(directions)):
            if _is_frontier(world, node, directions, direction, world.spot):
                clearance = ELBOW_ROOM * world.rules.radius
                for other in range(len(taken)):
                    clearance = min(clearance, distance(world.space, world.spot, taken[other]))
                # Among a node's own frontiers, keep going the same way.
                ahead = 0.0
                for axis in range(world.space.dim):
                    way = offset(world.space, axis, position, graph.positions[node])
                    ahead += way * directions[direction, axis]
                if clearance > room or (clearance == room and choice[0] == node and ahead > onward):
                    choice, room, onward = (node, direction), clearance, ahead
    return choice
