"""Exact nearest neighbours without an index, for points that fill too many dimensions for one.

Estimates in float32 rule out nearly every pair. Those that rounding leaves in doubt are measured
in float64, so the answer is that of a plain loop.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.jit import helper, inline, kernel
from trodden_service.core.parallel import CORES, in_parallel
from trodden_service.core.ranking import NEIGHBOUR, finish, rank, report, to_beat
from trodden_service.core.simd import WIDTH, Pack, any_at_most, load, plus_product, pop_least

Singles = NDArray[np.float32]

_BLOCK_VALUES = 2**16  # so that a block stays in a core's own cache
_ABREAST = 3  # queries, whose sums fill the registers of most CPUs
_ROUNDING = float(np.finfo(np.float32).eps)
_HUGE = 1e30  # yet far from overflowing a float32


class _Block(NamedTuple):
    """Some points, moved into the unit ball and laid out in packs, with a few queries."""

    centre: Floats
    packs: Singles  # [pack, axis, slot]: −2p, and in a last row ‖p‖²
    queries: Singles  # [query, axis]
    margins: Floats  # from a squared distance to the most that its estimate could be
    limits: Singles  # a point whose estimate is above its query's limit is too far


def scan_nanoseconds(points: Floats, queries: int, k: int) -> float:
    """Roughly how long a scan takes."""
    count, dim = points.shape
    measured = k * (1 + math.log1p(count / k / WIDTH))
    each = count * (dim + 4) / 45 + measured * (30 + 1.3 * dim)
    return float(1.3 * points.size + queries * each / CORES)


def nearest_by_scan(points: Floats, queries: Floats, k: int) -> tuple[Ints, Floats]:
    """The ids of the k points nearest to each query, and their distances."""
    points, queries = np.ascontiguousarray(points), np.ascontiguousarray(queries)
    ids, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))

    def scan(rows: slice) -> None:
        _scan(points, queries[rows], ids[rows], distances[rows])

    in_parallel(scan, len(queries), max(8, 10**7 // (points.size + 2000)))
    return ids, distances


@kernel
def _scan(points: Floats, queries: Floats, ids: Ints, distances: Floats) -> None:
    dim = points.shape[1]
    packs = max(1, min(_BLOCK_VALUES // dim, len(points) + WIDTH - 1) // WIDTH)
    block = _Block(
        np.empty(dim),
        np.empty((packs, dim + 1, WIDTH), np.float32),
        np.zeros((_ABREAST, dim), np.float32),
        np.empty(_ABREAST),
        np.empty(_ABREAST, np.float32),
    )
    found, counts = np.empty(ids.shape, NEIGHBOUR), np.zeros(len(queries), np.int64)
    for first in range(0, len(points), packs * WIDTH):
        _scan_block(block, points[first : first + packs * WIDTH], first, queries, found, counts)
    for row in range(len(queries)):
        finish(found[row], counts[row])
        report(found[row], counts[row], ids[row], distances[row])


@inline
def _scan_block(
    block: _Block, points: Floats, first: int, queries: Floats, found: Records, counts: Ints
) -> None:
    shrink = _lay_out(block, points)
    for start in range(0, len(queries), _ABREAST):
        for place in range(_ABREAST):
            _aim(block, place, shrink, queries, start + place, found, counts)
        for pack in range((len(points) + WIDTH - 1) // WIDTH):
            for place, estimates in enumerate(_estimates(block.packs[pack], block.queries)):
                while any_at_most(estimates, block.limits[place]):
                    slot, _, estimates = pop_least(estimates)
                    point, row = pack * WIDTH + slot, start + place
                    squared = _squared_distance(points[point], queries[row])
                    counts[row] = rank(found[row], counts[row], first + point, squared)
                    _set_limit(block, place, shrink, found[row], counts[row])


@helper
def _lay_out(block: _Block, points: Floats) -> float:
    """Fill the packs, and return the factor by which distances have shrunk."""
    count, dim = points.shape
    for axis in range(dim):
        block.centre[axis] = (points[0, axis] + points[count // 2, axis] + points[-1, axis]) / 3
    widest = 1e-200
    for point in range(count):
        widest = max(widest, _squared_distance(points[point], block.centre))
    shrink = 1 / math.sqrt(widest)
    for point in range((count + WIDTH - 1) // WIDTH * WIDTH):
        pack, slot, squared = block.packs[point // WIDTH], point % WIDTH, 0.0
        for axis in range(dim):
            offset = (points[min(point, count - 1), axis] - block.centre[axis]) * shrink
            pack[axis, slot], squared = -2 * offset, squared + offset * offset
        pack[dim, slot] = squared if point < count else np.inf
    return shrink


@inline
def _aim(
    block: _Block,
    place: int,
    shrink: float,
    queries: Floats,
    row: int,
    found: Records,
    counts: Ints,
) -> None:
    if row >= len(queries):
        block.limits[place] = np.nan  # which rules out every point
        return
    squared = _squared_distance(queries[row], block.centre) * shrink**2
    for axis in range(queries.shape[1]):
        offset = (queries[row, axis] - block.centre[axis]) * shrink
        block.queries[place, axis] = offset if squared < _HUGE else 0.0
    error = _ROUNDING * (queries.shape[1] + 4) * (1 + math.sqrt(squared)) ** 2
    block.margins[place] = error - squared if squared < _HUGE else np.inf
    _set_limit(block, place, shrink, found[row], counts[row])


@inline
def _set_limit(block: _Block, place: int, shrink: float, found: Records, count: int) -> None:
    worst = to_beat(found, count, np.inf)
    block.limits[place] = min(worst * shrink**2 + block.margins[place], _HUGE)


@inline
def _estimates(pack: Singles, queries: Singles) -> tuple[Pack, Pack, Pack]:
    """‖p‖² − 2 p·q, which is the squared distance less ‖q‖²."""
    first = second = third = load(pack[-1])
    for axis in range(queries.shape[1]):
        points = load(pack[axis])
        first = plus_product(first, points, queries[0, axis])
        second = plus_product(second, points, queries[1, axis])
        third = plus_product(third, points, queries[2, axis])
    return first, second, third


@inline
def _squared_distance(point: Floats, other: Floats) -> float:
    total = 0.0
    for axis in range(len(point)):
        total += (point[axis] - other[axis]) ** 2
    return total
