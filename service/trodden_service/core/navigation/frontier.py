"""Frontiers: short lanes out of a node that no explorer has tried, and that have no node beyond."""

from itertools import combinations, product

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline, lean_kernel
from trodden_service.core.navigation.access import NEARBY, find_access
from trodden_service.core.navigation.astar import BLIND, begin, settle_next
from trodden_service.core.navigation.graph import first_half, head, next_half
from trodden_service.core.navigation.marks import mark
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.routes import Desk
from trodden_service.core.navigation.search import find_nearest
from trodden_service.core.navigation.space import Space, distance, moved, offset
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.walls import walls_block
from trodden_service.core.navigation.world import World
from trodden_service.core.navigation.zones import toll

# In radii
LENGTH = 1.5
ASIDE = 1 / 3  # from a node to its side lanes, which find the doors that the main ones miss
GRAZE = 0.15  # a lane that passes this near to where an agent bumped is blocked too
ELBOW_ROOM = 5.0  # between two explorers' frontiers

# In radii of extra travel that an explorer accepts, to avoid each of these
SIDE_LANE = 20.0
CROWDING = 40.0
TURNING = 1.0

# Cosines. A main lane at an angle to a bump may run along the wall, and must still be tried.
ROUGHLY_ALIKE, CLOSELY_ALIKE = 0.5, 0.9

MAX_LANES = 63  # a node keeps a bit for each


class Lanes(Struct):
    """The lanes of every node, as offsets from it. `trial` is scratch for one's start and end."""

    starts: Floats
    ends: Floats
    penalties: Floats
    trial: Floats


def new_lanes(scale: Floats, radius: float, vertical: int) -> Lanes:
    """Lanes run along each axis but the vertical and, in up to three dimensions, between them."""
    axes = np.eye(len(scale))[np.arange(len(scale)) != vertical]
    ways = [sign * axis for axis in np.eye(len(axes)) for sign in (1, -1)]
    if len(axes) <= 3:
        ways += [
            (one + other) / np.sqrt(2) for one, other in combinations(ways, 2) if one @ other == 0
        ]
    lanes = [(0 * way, way) for way in ways]
    for way in ways if len(ways) < MAX_LANES else ():
        across = np.linalg.svd([way])[2][1:]
        lanes += [(sign * ASIDE * side, way) for side, sign in product(across, (1, -1))]
    shape = (min(len(lanes), MAX_LANES), 2, len(axes))
    starts, headings = (np.reshape(lanes[:MAX_LANES], shape) @ axes * radius / scale).swapaxes(0, 1)
    penalties = SIDE_LANE * radius * starts.any(axis=1)
    return Lanes(starts.copy(), starts + LENGTH * headings, penalties, np.zeros((2, len(scale))))


@inline
def _settle(world: World, node: int, lane: int) -> None:
    world.graph.nodes[node].tried |= 1 << lane
    mark(world.graph.unsaved_nodes, node)


@lean_kernel
def settle(world: World, node: int, lane: int) -> None:
    """Send no more explorers along this lane."""
    _settle(world, node, lane)


@lean_kernel
def settle_bump(world: World, lanes: Lanes, bump: Floats, target: Floats) -> None:
    """An agent got no nearer to its target. Settle the lanes that run into the same spot."""
    space, radius, nearby = world.space, world.rules.radius, world.found[:NEARBY]
    start, end = lanes.trial[0], lanes.trial[1]
    for near in nearby[: find_nearest(world.index, space, bump, LENGTH * radius, nearby)]:
        for lane in range(len(lanes.penalties)):
            _lay_out(world, lanes, near.node, lane)
            alike = _along(space, start, end, bump, target) / distance(space, bump, target)
            is_alike = alike > (ROUGHLY_ALIKE if lanes.penalties[lane] else CLOSELY_ALIKE)
            ahead = max(_along(space, start, end, start, bump), 0.0)
            miss = distance(space, start, bump) ** 2 - ahead**2
            if is_alike and miss < (GRAZE * radius) ** 2:
                _settle(world, near.node, lane)


@inline
def _along(space: Space, start: Floats, end: Floats, tail: Floats, tip: Floats) -> float:
    """How far the arrow from tail to tip goes in the direction from start to end."""
    product = 0.0
    for axis in range(space.dim):
        product += offset(space, axis, start, end) * offset(space, axis, tail, tip)
    return product / distance(space, start, end)


@inline
def _lay_out(world: World, lanes: Lanes, node: int, lane: int) -> None:
    space, here = world.space, world.graph.positions[node]
    for axis in range(space.dim):
        lanes.trial[0, axis] = moved(space, axis, here[axis], lanes.starts[lane, axis])
        lanes.trial[1, axis] = moved(space, axis, here[axis], lanes.ends[lane, axis])


@helper
def _leads_on(world: World, lanes: Lanes, node: int, lane: int) -> bool:
    _lay_out(world, lanes, node, lane)
    here, start, end = world.graph.positions[node], lanes.trial[0], lanes.trial[1]
    if _is_mapped(world, node, end):
        _settle(world, node, lane)
        return False
    return _is_open(world, here, start) and _is_open(world, start, end)


@lean_kernel
def leads_on(world: World, lanes: Lanes, node: int, lane: int) -> bool:
    """Whether a lane may lead somewhere new. It is left in `lanes.trial`."""
    return _leads_on(world, lanes, node, lane)


@inline
def _is_open(world: World, start: Floats, end: Floats) -> bool:
    is_closed = toll(world.zones, world.space, start, end, NONE, NONE) == np.inf
    return not (is_closed or walls_block(world.sight.walls, start, end))


@inline
def _is_mapped(world: World, node: int, point: Floats) -> bool:
    """Only nodes within two hops count. One that is merely near may be behind a wall."""
    graph, radius = world.graph, world.rules.radius
    out = first_half(graph, node)
    while out != NONE:
        neighbour = head(graph, out)
        onward = NONE if graph.edges[out >> 1].long else first_half(graph, neighbour)
        if distance(world.space, point, graph.positions[neighbour]) <= radius:
            return True
        while onward != NONE:
            if distance(world.space, point, graph.positions[head(graph, onward)]) <= radius:
                return True
            onward = next_half(graph, onward)
        out = next_half(graph, out)
    return False


@lean_kernel
def best_frontier(
    world: World, desk: Desk, lanes: Lanes, position: Floats, last_target: Floats, taken: Floats
) -> tuple[int, int]:
    """The node and lane for which the way there, and the penalties, add up to the least."""
    graph, search = world.graph, desk.search
    find_access(world, position, True, desk.start)
    search.aim.mode = BLIND
    begin(graph, world.space, search, desk.start)
    best, least = (NONE, NONE), np.inf
    while search.heap.fill.size > 0 and search.heap.entries[0].key < least:
        node = settle_next(graph, world.space, search)
        for lane in range(0 if node == NONE else len(lanes.penalties)):
            cost = search.reached[node].cost + lanes.penalties[lane]
            is_untried = not graph.nodes[node].tried >> lane & 1
            if cost < least and is_untried and _leads_on(world, lanes, node, lane):
                cost += _reluctance(world, lanes.trial[1], last_target, taken)
                if cost < least:
                    best, least = (node, lane), cost
    return best


@inline
def _reluctance(world: World, end: Floats, last_target: Floats, taken: Floats) -> float:
    radius, room = world.rules.radius, ELBOW_ROOM * world.rules.radius
    for other in range(len(taken)):
        room = min(room, distance(world.space, end, taken[other]))
    turn = min(distance(world.space, end, last_target) / (2 * LENGTH), radius)
    return float(TURNING * turn + CROWDING * (radius - room / ELBOW_ROOM))
