"""The first and last legs of a route: between a position and the graph."""

import math

import numpy as np

from trodden_service.core.arrays import Floats, Records
from trodden_service.core.jit import helper, inline, shared
from trodden_service.core.navigation.flood import bent_way
from trodden_service.core.navigation.graph import first_half, head, next_half, runs_this_way
from trodden_service.core.navigation.lookout import CANDIDATES, nearest_visible
from trodden_service.core.navigation.records import NONE, Record, layout, record
from trodden_service.core.navigation.search import find_nearest
from trodden_service.core.navigation.sight import NO_GROUND, fraction_on_ground, visible
from trodden_service.core.navigation.space import (
    copy_point,
    distance,
    interpolate,
    offset,
    squared_distance,
)
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.walls import walls_block
from trodden_service.core.navigation.world import REACH, World
from trodden_service.core.navigation.zones import toll

DOORS = 6
NEARBY = 64  # nodes looked at when none is in sight
STRAY = 2.0  # in radii: the most of a leg that may lie off trodden ground
UNDER_WAY = 6.0  # in radii
ON_GROUND_WEIGHT = 0.1  # so that, of two legs that stray alike, the shorter wins
MAX_POINTS = 64

DOOR = layout(node="i8", cost="f8")
STATE = layout(doors="i8", points="i8", unverified="?", edge="i8", fraction="f8")


class Access(Struct):
    """`points` lead from the position to where each of the `doors` is one straight leg away."""

    state: Record
    points: Floats
    doors: Records


def new_access(dim: int) -> Access:
    return Access(record(STATE), np.zeros((MAX_POINTS, dim)), np.zeros(DOORS, DOOR))


@shared
def find_access(world: World, position: Floats, leaving: bool, access: Access) -> None:
    state = access.state
    _start_at(position, access)
    if walls_block(world.sight.walls, position, position):
        return
    if not world.rules.reversible:
        _by_nearest_edge(world, position, leaving, STRAY * world.rules.radius, access)
        return
    if fraction_on_ground(world.sight, position, position) == 1:
        _by_sight(world, position, REACH * world.rules.radius, access)
        if state.doors == 0 and world.rules.patient:
            _by_bent_way(world, position, access)
        if state.doors == 0:
            _by_sight(world, position, np.inf, access)
    elif world.rules.drop_axis != NONE:  # perhaps in the middle of a fall
        _by_nearest_edge(world, position, leaving, world.rules.tolerance, access)
    # An agent that is set down beside the ground makes a node there, which leads nowhere as yet.
    is_stranded = state.doors == 1 and first_half(world.graph, access.doors[0].node) == NONE
    if state.doors == 0 or (is_stranded and world.rules.ground != NO_GROUND):
        _across_untrodden(world, position, access)


@inline
def find_access_under_way(world: World, position: Floats, access: Access) -> None:
    """For an agent that asks at every step, and so must not lose sight of where it was heading.

    A patient map has edges longer than the reach, and other nodes may be nearer than their ends.
    """
    if world.rules.patient:
        _start_at(position, access)
        _by_sight(world, position, UNDER_WAY * world.rules.radius, access)
        if access.state.doors > 0 and first_half(world.graph, access.doors[0].node) != NONE:
            return
    find_access(world, position, True, access)


@inline
def _start_at(position: Floats, access: Access) -> None:
    state = access.state
    state.doors, state.points, state.unverified, state.edge = 0, 1, False, NONE
    copy_point(position, access.points[0])


@helper
def _add_door(world: World, access: Access, node: int) -> None:
    start, end = access.points[access.state.points - 1], world.graph.positions[node]
    if not world.rules.reversible and walls_block(world.sight.walls, start, end):
        return
    cost = distance(world.space, start, end) + toll(
        world.zones, world.space, start, end, NONE, NONE
    )
    if cost < np.inf:
        door = access.doors[access.state.doors]
        door.node, door.cost = node, cost
        access.state.doors += 1


@helper
def _by_sight(world: World, position: Floats, reach: float, access: Access) -> None:
    for seen in world.found[: nearest_visible(world, position, DOORS, reach, CANDIDATES)]:
        _add_door(world, access, seen.node)
        if seen.distance == 0:
            return  # from a node itself, the ways on are its edges


@inline
def _by_bent_way(world: World, position: Floats, access: Access) -> None:
    corners = access.points[MAX_POINTS // 2 :]
    node, count = bent_way(world, position, corners)
    for place in range(count - 1, 0, -1):
        if toll(world.zones, world.space, corners[place], corners[place - 1], NONE, NONE) == np.inf:
            return
        copy_point(corners[place], access.points[count - 1 - place])
    if node != NONE:
        access.state.points = count - 1
        _add_door(world, access, node)


@inline
def _across_untrodden(world: World, position: Floats, access: Access) -> None:
    """Take the node whose leg has least of it off the ground. A nearer one may be behind a wall."""
    nearby, best, least = world.found[:NEARBY], NONE, np.inf
    count = find_nearest(world.index, world.space, position, np.inf, nearby)
    for candidate in nearby[:count]:
        there = world.graph.positions[candidate.node]
        stray = (1 - fraction_on_ground(world.sight, there, position)) * candidate.distance
        if (
            stray <= STRAY * world.rules.radius
            and first_half(world.graph, candidate.node) != NONE
            and stray + ON_GROUND_WEIGHT * candidate.distance < least
            and not walls_block(world.sight.walls, there, position)
            and toll(world.zones, world.space, there, position, NONE, NONE) < np.inf
        ):
            best, least = candidate.node, stray + ON_GROUND_WEIGHT * candidate.distance
    if best != NONE:
        state = access.state
        state.doors, state.points, state.edge = 0, 1, NONE
        state.unverified = not visible(world.sight, world.graph.positions[best], position)
        _add_door(world, access, best)


@helper
def _by_nearest_edge(
    world: World, position: Floats, leaving: bool, reach: float, access: Access
) -> None:
    """Where moves cannot be undone, join the nearest lane, and go the way that it goes."""
    graph, state, nearby = world.graph, access.state, world.found[:NEARBY]
    count = find_nearest(world.index, world.space, position, np.inf, nearby)
    if count > 0 and nearby[0].distance == 0:
        _add_door(world, access, nearby[0].node)
        return
    for candidate in nearby[:count]:
        half = first_half(graph, candidate.node)
        while half != NONE:
            fraction = _project(world, position, half >> 1)
            gap = distance(world.space, position, world.spot)
            if gap < reach and not walls_block(world.sight.walls, position, world.spot):
                reach, state.edge, state.fraction = gap, half >> 1, fraction
                copy_point(world.spot, access.points[1])
            half = next_half(graph, half)
    if state.edge != NONE:
        state.points, state.unverified = 2, not visible(world.sight, position, access.points[1])
        for half in range(2 * state.edge, 2 * state.edge + 2):
            if runs_this_way(graph, half):
                _add_door(world, access, head(graph, half if leaving else half ^ 1))
    # At a junction, the nearest lane is not the only one to be had.
    if count > 0 and nearby[0].distance <= world.rules.tolerance:
        _add_door(world, access, nearby[0].node)


@inline
def _project(world: World, position: Floats, edge: int) -> float:
    """Put an edge's nearest point in `world.spot`, and return how far along the edge it is."""
    ends, space = world.graph.edges[edge].ends, world.space
    start, end = world.graph.positions[ends[0]], world.graph.positions[ends[1]]
    along = 0.0
    for axis in range(space.dim):
        along += offset(space, axis, start, position) * offset(space, axis, start, end)
    fraction = along / squared_distance(space, start, end)
    fraction = 0.0 if math.isnan(fraction) else min(max(fraction, 0.0), 1.0)
    interpolate(space, start, end, fraction, world.spot)
    return fraction
