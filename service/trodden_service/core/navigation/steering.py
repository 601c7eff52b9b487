"""From a field to the point that an agent should head for next."""

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.navigation.access import Access, find_access_under_way
from trodden_service.core.navigation.fields import Field
from trodden_service.core.navigation.lines import (
    Line,
    append,
    begin_with,
    farthest_in_sight,
    is_clear,
)
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.routes import Desk
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import copy_point, distance
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.world import World

MOST_ON_A_SPOT = 16


class Course(Struct):
    """How a journey ends, once it has come to a sink."""

    finishes: Floats  # the point to head for: a row for each node, or one for all
    approach: Floats  # a goal that sees no node has a bent way in, listed from the goal outward


@lean_kernel
def steer(
    world: World,
    desk: Desk,
    field: Field,
    course: Course,
    doors: int,
    positions: Floats,
    targets: Floats,
) -> None:
    """Write the point to head for from each position, or NaN where there is no way."""
    access, line = desk.start, desk.line
    for row in range(len(positions)):
        if _head_in(world, positions[row], course.approach, targets[row]):
            continue
        find_access_under_way(world, positions[row], access)
        access.state.doors = min(access.state.doors, doors)
        node, spent = _best_door(field, access)
        passed = _sink_just_passed(world, field, access, course)
        if passed != NONE:
            copy_point(course.finishes[_finish_of(course, passed)], targets[row])
        elif node == NONE:
            for axis in range(targets.shape[1]):
                targets[row, axis] = np.nan
        else:
            line.span.end = 0
            begin_with(world, line, access)
            _append_one_move(world, line, field, course, node, spent)
            copy_point(line.points[_next_waypoint(world, line)], targets[row])


@inline
def _finish_of(course: Course, sink: int) -> int:
    return min(sink, len(course.finishes) - 1)


@inline
def _append_one_move(
    world: World, line: Line, field: Field, course: Course, node: int, spent: float
) -> None:
    """Add a node and the place that it leads to, passing over other nodes on the same spot."""
    positions, here = world.graph.positions, world.graph.positions[node]
    append(world, line, here, spent)
    ahead = field.toward[node]
    for _ in range(MOST_ON_A_SPOT):
        if distance(world.space, here, positions[ahead]) > 0:
            break
        if field.toward[ahead] == ahead:
            finish = course.finishes[_finish_of(course, ahead)]
            append(world, line, finish, spent + distance(world.space, here, finish))
            return
        if field.toward[ahead] == NONE:  # what Q-learning has learned may lead nowhere
            return
        ahead = field.toward[ahead]
    move = field.costs[node, field.column] - field.costs[ahead, field.column]
    append(world, line, positions[ahead], spent + move)


@inline
def _head_in(world: World, position: Floats, approach: Floats, target: Floats) -> bool:
    for corner in range(len(approach)):
        if is_clear(world, position, approach[corner], 0.0) or (
            corner + 1 < len(approach)
            and distance(world.space, position, approach[corner + 1]) == 0
        ):
            copy_point(approach[corner], target)
            return True
    return False


@inline
def _best_door(field: Field, access: Access) -> tuple[int, float]:
    """Choosing by the cost of the whole way makes it fall at every step, so there are no loops."""
    best, least, leg = NONE, np.inf, 0.0
    for door in access.doors[: access.state.doors]:
        total = door.cost + field.costs[door.node, field.column]
        if len(field.tolls):
            total += door.cost * (field.tolls[access.doors[0].node] + field.tolls[door.node]) / 2
        if total < least:
            best, least, leg = door.node, total, door.cost
    return best, leg


@inline
def _sink_just_passed(world: World, field: Field, access: Access, course: Course) -> int:
    """On a lane, the finish may lie just beyond its sink, where there is no way back."""
    if access.state.edge == NONE:
        return NONE
    tail: int = world.graph.edges[access.state.edge].ends[0]
    if field.toward[tail] != tail:
        return NONE
    here, sink = access.points[0], world.graph.positions[tail]
    finish = course.finishes[_finish_of(course, tail)]
    slack = distance(world.space, sink, finish) - distance(world.space, sink, here)
    return tail if slack >= -world.rules.tolerance and visible(world.sight, here, finish) else NONE


@inline
def _next_waypoint(world: World, line: Line) -> int:
    last = line.span.end - 1
    place = min(1, last)
    if world.rules.reversible and last > 1:
        place = farthest_in_sight(world, line, 0)
    # Nothing is ever seen across a drop, and lanes allow no shortcuts: there, near is near enough.
    while (
        place < last
        and distance(world.space, line.points[0], line.points[place]) <= world.rules.tolerance
        and not (
            world.rules.reversible
            and visible(world.sight, line.points[place], line.points[place + 1])
        )
    ):
        place += 1
    return place
