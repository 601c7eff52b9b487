"""A line of waypoints, and straightening it where there is a line of sight."""

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline
from trodden_service.core.navigation.access import Access
from trodden_service.core.navigation.records import NONE, Record, layout, record
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import copy_point, distance, squared_distance
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.world import World
from trodden_service.core.navigation.zones import toll

SPAN = layout(first="i8", end="i8")


class Line(Struct):
    """The points from `span.first` up to `span.end`. Earlier rows hold earlier lines."""

    span: Record
    points: Floats
    spent: Floats  # the cost so far, which a shortcut through a priced zone must not exceed


def new_line(points: int, dim: int) -> Line:
    return Line(record(SPAN), np.empty((points, dim)), np.empty(points))


@helper
def append(world: World, line: Line, point: Floats, spent: float) -> None:
    span = line.span
    if (
        span.end == span.first
        or squared_distance(world.space, line.points[span.end - 1], point) > 0
    ):
        copy_point(point, line.points[span.end])
        line.spent[span.end] = spent
        span.end += 1


@inline
def begin_with(world: World, line: Line, access: Access) -> None:
    line.span.first = line.span.end
    for place in range(access.state.points):
        append(world, line, access.points[place], 0.0)


@inline
def end_with(world: World, line: Line, access: Access, spent: float) -> None:
    for place in range(access.state.points - 1, -1, -1):
        append(world, line, access.points[place], spent)


@helper
def is_clear(world: World, start: Floats, end: Floats, allowance: float) -> bool:
    price = toll(world.zones, world.space, start, end, NONE, NONE)
    if price > 0 and price + distance(world.space, start, end) > allowance:
        return False
    return visible(world.sight, start, end)


@inline
def _can_skip(world: World, line: Line, start: int, end: int) -> bool:
    return is_clear(
        world, line.points[start], line.points[end], line.spent[end] - line.spent[start]
    )


@helper
def farthest_in_sight(world: World, line: Line, start: int) -> int:
    """Gallop ahead while the way is clear, and then close in on where it stops being so."""
    clear, stride = start + 1, 1
    while stride > 0:
        ahead = min(clear + stride, line.span.end - 1)
        if ahead > clear and _can_skip(world, line, start, ahead):
            clear, stride = ahead, 2 * stride
        else:
            stride = (ahead - clear) // 2
    return clear


@helper
def straighten(world: World, line: Line) -> None:
    span = line.span
    while span.end - span.first > 2:
        kept = here = span.first
        while here < span.end - 1:
            is_direct = here == span.first and _can_skip(world, line, here, span.end - 1)
            here = span.end - 1 if is_direct else farthest_in_sight(world, line, here)
            kept += 1
            copy_point(line.points[here], line.points[kept])
            line.spent[kept] = line.spent[here]
        if kept + 1 == span.end:
            return
        span.end = kept + 1


@inline
def length_of(world: World, line: Line) -> float:
    total = 0.0
    for place in range(line.span.first + 1, line.span.end):
        total += distance(world.space, line.points[place - 1], line.points[place])
    return total
