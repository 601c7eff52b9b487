"""Exact nearest neighbours without an index, for points that fill too many dimensions for one.

Estimates in float32 rule out nearly every pair. Those that rounding leaves in doubt are measured
in float64, so the answer is that of a plain loop.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.jit import inline, kernel, lean_kernel
from trodden_service.core.parallel import CORES, in_parallel
from trodden_service.core.ranking import NEIGHBOUR, finish, rank, report, to_beat
from trodden_service.core.simd import WIDTH, Pack, any_at_most, load, plus_product, pop_least

Singles = NDArray[np.float32]

_BLOCK_VALUES = 2**16  # so that a block stays in a core's own cache
_ABREAST = 3  # queries, whose sums fill the registers of most CPUs
_ROUNDING = float(np.finfo(np.float32).eps)
_HUGE = 1e30  # yet far from overflowing a float32


class Scanner:
    """Points that are laid out for scanning. They must not change while it is in use."""

    def __init__(self, points: Floats) -> None:
        self._points = np.ascontiguousarray(points)
        count, dim = points.shape
        packs = max(1, min(_BLOCK_VALUES // dim, count + WIDTH - 1) // WIDTH)
        blocks = -(-count // (packs * WIDTH))
        # Each block is moved into the unit ball. A pack holds −2p and, in a last row, ‖p‖².
        self._packs = np.empty((blocks, packs, dim + 1, WIDTH), np.float32)
        self._frames = np.empty((blocks, dim + 1))  # its centre, and the factor that shrinks it
        size = packs * WIDTH

        def lay_out(some: slice) -> None:
            points = self._points[some.start * size : some.stop * size]
            _lay_out(points, self._packs[some], self._frames[some])

        in_parallel(lay_out, blocks, 4)

    def nearest(self, queries: Floats, k: int = 1) -> tuple[Ints, Floats]:
        """The ids of the k points nearest to each query, and their distances."""
        queries = np.ascontiguousarray(queries)
        ids, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))

        def scan(rows: slice) -> None:
            laid_out = self._points, self._packs, self._frames
            _scan(*laid_out, queries[rows], ids[rows], distances[rows])

        in_parallel(scan, len(queries), max(_ABREAST, 10**7 // (self._points.size + 2000)))
        return ids, distances


def scan_nanoseconds(points: Floats, queries: int, k: int) -> float:
    """Roughly how long it takes to lay the points out and scan them."""
    count, dim = points.shape
    measured = k * (1 + math.log1p(count / k / WIDTH))
    each = count * (dim + 4) / 45 + measured * (30 + 1.3 * dim)
    return float((3 * points.size + queries * each) / CORES)


@lean_kernel
def _lay_out(points: Floats, packs: Singles, frames: Floats) -> None:
    size, dim = packs.shape[1] * WIDTH, points.shape[1]
    for block, frame in enumerate(frames):
        some, widest = points[block * size : (block + 1) * size], 1e-200
        for axis in range(dim):
            frame[axis] = (some[0, axis] + some[len(some) // 2, axis] + some[-1, axis]) / 3
        for point in some:
            widest = max(widest, _squared_distance(point, frame))
        frame[dim] = 1 / math.sqrt(widest)
        for place in range(size):
            pack, slot, squared = packs[block, place // WIDTH], place % WIDTH, 0.0
            for axis in range(dim):
                offset = (some[min(place, len(some) - 1), axis] - frame[axis]) * frame[dim]
                pack[axis, slot], squared = -2 * offset, squared + offset * offset
            pack[dim, slot] = squared if place < len(some) else np.inf


class _Probes(NamedTuple):
    """A few queries, in the frame of one block."""

    moved: Singles  # [query, axis]
    margins: Floats  # from a squared distance to the most that its estimate could be
    limits: Singles  # a point whose estimate is above its query's limit is too far


@kernel
def _scan(
    points: Floats, packs: Singles, frames: Floats, queries: Floats, ids: Ints, distances: Floats
) -> None:
    found, counts = np.empty(ids.shape, NEIGHBOUR), np.zeros(len(queries), np.int64)
    moved = np.zeros((_ABREAST, points.shape[1]), np.float32)
    probes = _Probes(moved, np.empty(_ABREAST), np.empty(_ABREAST, np.float32))
    for block, frame in enumerate(frames):
        for start in range(0, len(queries), _ABREAST):
            for place in range(_ABREAST):
                _aim(probes, place, frame, queries, start + place, found, counts)
            for pack in range(packs.shape[1]):
                for place, estimates in enumerate(_estimates(packs[block, pack], moved)):
                    while any_at_most(estimates, probes.limits[place]):
                        slot, _, estimates = pop_least(estimates)
                        point, row = (block * packs.shape[1] + pack) * WIDTH + slot, start + place
                        squared = _squared_distance(points[point], queries[row])
                        counts[row] = rank(found[row], counts[row], point, squared)
                        _set_limit(probes, place, frame[-1], found[row], counts[row])
    for row in range(len(queries)):
        finish(found[row], counts[row])
        report(found[row], counts[row], ids[row], distances[row])


@inline
def _aim(
    probes: _Probes,
    place: int,
    frame: Floats,
    queries: Floats,
    row: int,
    found: Records,
    counts: Ints,
) -> None:
    if row >= len(queries):
        probes.limits[place] = np.nan  # which rules out every point
        return
    squared = _squared_distance(queries[row], frame) * frame[-1] ** 2
    for axis in range(queries.shape[1]):
        offset = (queries[row, axis] - frame[axis]) * frame[-1]
        probes.moved[place, axis] = offset if squared < _HUGE else 0.0
    error = _ROUNDING * (queries.shape[1] + 4) * (1 + math.sqrt(squared)) ** 2
    probes.margins[place] = error - squared if squared < _HUGE else np.inf
    _set_limit(probes, place, frame[-1], found[row], counts[row])


@inline
def _set_limit(probes: _Probes, place: int, shrink: float, found: Records, count: int) -> None:
    worst = to_beat(found, count, np.inf)
    probes.limits[place] = min(worst * shrink**2 + probes.margins[place], _HUGE)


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
