"""Distance, where each axis has its own scale and may wrap.

Positions stay in the user's units. On an axis that wraps they lie in [0, period).
"""

import math
from collections.abc import Sequence

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.navigation.records import Record, layout, record

MAX_DIM = 256

Space = Record
SPACE = layout(dim="i8", plain="?", scale=("f8", MAX_DIM), period=("f8", MAX_DIM))


def new_space(
    dim: int, scale: Sequence[float] | None = None, period: Sequence[float | None] | None = None
) -> Space:
    space = record(SPACE, dim=dim, scale=1.0, period=np.inf)
    if scale:
        space["scale"][:dim] = scale
    if period:
        space["period"][:dim] = [length or np.inf for length in period]
    space["plain"] = (space["scale"] == 1).all() and np.isinf(space["period"]).all()
    return space


def wrapped(space: Space, positions: Floats) -> Floats:
    if space["plain"]:
        return positions
    period = space["period"][: space["dim"]]
    wraps = np.isfinite(period)
    inside = positions.copy()
    # Twice, because a tiny negative number rounds up to the period itself.
    inside[..., wraps] = positions[..., wraps] % period[wraps] % period[wraps]
    return inside


@inline
def shift(space: Space, axis: int, start: float, end: float) -> float:
    """The shorter way from start to end along an axis, in the user's units."""
    difference = end - start
    period: float = space.period[axis]
    if abs(difference) * 2 > period:
        return difference - math.copysign(period, difference)
    return difference


def shifts(space: Space, starts: Floats, ends: Floats) -> Floats:
    """`shift` along every axis, for one pair of points or for rows of them."""
    ways = np.empty(starts.shape)
    _fill_shifts(space, starts.ravel(), ends.ravel(), ways.ravel())
    return ways


@lean_kernel
def _fill_shifts(space: Space, starts: Floats, ends: Floats, ways: Floats) -> None:
    for place in range(len(ways)):
        ways[place] = shift(space, place % space.dim, starts[place], ends[place])


@inline
def offset(space: Space, axis: int, start: Floats, end: Floats) -> float:
    return float(shift(space, axis, start[axis], end[axis]) * space.scale[axis])


@inline
def squared_distance(space: Space, start: Floats, end: Floats) -> float:
    total = 0.0
    for axis in range(space.dim):
        along = offset(space, axis, start, end)
        total += along * along
    return total


@inline
def distance(space: Space, start: Floats, end: Floats) -> float:
    return math.sqrt(squared_distance(space, start, end))


@lean_kernel
def distance_between(space: Space, start: Floats, end: Floats) -> float:
    return distance(space, start, end)


@inline
def moved(space: Space, axis: int, coordinate: float, by: float) -> float:
    period: float = space.period[axis]
    return coordinate + by if period == np.inf else (coordinate + by) % period % period


@inline
def interpolate(space: Space, start: Floats, end: Floats, fraction: float, out: Floats) -> None:
    for axis in range(space.dim):
        by = fraction * shift(space, axis, start[axis], end[axis])
        out[axis] = moved(space, axis, start[axis], by)


@inline
def copy_point(point: Floats, out: Floats) -> None:
    for axis in range(len(point)):
        out[axis] = point[axis]
