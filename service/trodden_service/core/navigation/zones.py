"""Zones: places that are closed, or that cost extra to pass."""

import math

import numpy as np

from trodden_service.core.arrays import Floats, Records
from trodden_service.core.jit import inline, shared
from trodden_service.core.navigation.records import NONE, layout
from trodden_service.core.navigation.space import Space, distance, offset, shift
from trodden_service.core.navigation.structs import Struct

BALL, BOX, GATE = range(3)

# A gate that stands on one edge names its ends. It stops long links and shortcuts as well, but
# leaves the other local edges alone.
ZONE = layout(shape="i8", radius="f8", price="f8", source="i8", target="i8")


class Zones(Struct):
    rows: Records
    centres: Floats
    vectors: Floats  # half a box's extent, or a gate's normal


def no_zones(dim: int) -> Zones:
    return Zones(np.zeros(0, ZONE), np.zeros((0, dim)), np.zeros((0, dim)))


@shared
def toll(zones: Zones, space: Space, start: Floats, end: Floats, source: int, target: int) -> float:
    """What the zones charge for a straight line. Only a local edge gives its source and target."""
    total = 0.0
    for number in range(len(zones.rows)):
        zone, centre, vector = zones.rows[number], zones.centres[number], zones.vectors[number]
        if zone.source != NONE and source != NONE:
            used = 1.0 * (min(source, target) == zone.source and max(source, target) == zone.target)
        elif zone.shape == GATE:
            used = 1.0 * _crosses_gate(space, centre, vector, zone.radius, start, end)
        else:
            if zone.shape == BALL:
                enters, leaves = _through_ball(space, centre, zone.radius, start, end)
            else:
                enters, leaves = _through_box(space, centre, vector, start, end)
            used = max(min(leaves, 1.0) - max(enters, 0.0), 0.0) * distance(space, start, end)
        if used > 0:
            total += used * zone.price
    return total


@inline
def _through_ball(
    space: Space, centre: Floats, radius: float, start: Floats, end: Floats
) -> tuple[float, float]:
    span, toward, clearance = 0.0, 0.0, -radius * radius
    for axis in range(space.dim):
        way, to_centre = offset(space, axis, start, end), offset(space, axis, start, centre)
        span += way * way
        toward += way * to_centre
        clearance += to_centre * to_centre
    discriminant = toward * toward - span * clearance
    if discriminant <= 0:
        return 1.0, 0.0
    return (toward - math.sqrt(discriminant)) / span, (toward + math.sqrt(discriminant)) / span


@inline
def _through_box(
    space: Space, centre: Floats, extent: Floats, start: Floats, end: Floats
) -> tuple[float, float]:
    enters, leaves = 0.0, 1.0
    for axis in range(space.dim):
        way = shift(space, axis, start[axis], end[axis])
        to_centre = shift(space, axis, start[axis], centre[axis])
        if 2 * extent[axis] >= space.period[axis]:
            continue
        if way != 0:
            enters = max(enters, to_centre / way - extent[axis] / abs(way))
            leaves = min(leaves, to_centre / way + extent[axis] / abs(way))
        elif abs(to_centre) > extent[axis]:
            return 1.0, 0.0
    return enters, leaves


@inline
def _crosses_gate(
    space: Space, centre: Floats, normal: Floats, radius: float, start: Floats, end: Floats
) -> bool:
    ahead, advance = 0.0, 0.0
    for axis in range(space.dim):
        ahead += normal[axis] * space.scale[axis] * offset(space, axis, start, centre)
        advance += normal[axis] * space.scale[axis] * offset(space, axis, start, end)
    time = ahead / advance
    if not 0 <= time <= 1:
        return False
    miss = 0.0
    for axis in range(space.dim):
        miss += (time * offset(space, axis, start, end) - offset(space, axis, start, centre)) ** 2
    return miss <= radius * radius
