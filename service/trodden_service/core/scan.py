"""Exact nearest neighbours without an index, for dimensions in which no index helps.

A float32 matrix product rules out nearly every pair. Those that its rounding error leaves in
doubt are measured in float64, so the answer is that of a plain loop.
"""

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline, lean_kernel

Singles = NDArray[np.float32]

_FEW_QUERIES = 8  # below this, preparing the points costs more than the product saves
_POINTS_PER_BLOCK = 4096
_PAIRS_PER_BLOCK = 2**19
_RUN = 64  # estimates that are ruled out at once, by vector instructions
_ROUNDING = float(np.finfo(np.float32).eps)


def nearest_by_scan(points: Floats, queries: Floats, k: int) -> tuple[Ints, Floats]:
    """The ids of the k points nearest to each query, and their distances.

    Ties go to the lower id. Where there are fewer than k, the rest are -1, infinitely far.
    """
    points, queries = np.ascontiguousarray(points), np.ascontiguousarray(queries)
    ids = np.full((len(queries), k), -1)
    squares = np.full((len(queries), k), np.inf)
    if len(queries) < _FEW_QUERIES:
        _measure_all(points, queries, ids, squares)
    else:
        for first in range(0, len(points), _POINTS_PER_BLOCK):
            _scan_block(points[first : first + _POINTS_PER_BLOCK], first, queries, ids, squares)
    return ids, np.sqrt(squares, out=squares)


def _scan_block(points: Floats, first: int, queries: Floats, ids: Ints, squares: Floats) -> None:
    """Estimate ‖p‖² − 2 p·q, with the points moved into the unit ball, and sift by it."""
    centre = points.mean(axis=0)
    offsets = points - centre
    norms = np.einsum("ij,ij->i", offsets, offsets)
    radius = float(np.sqrt(norms.max())) or 1.0
    right = np.empty((len(points), len(centre) + 1), np.float32)
    right[:, :-1], right[:, -1] = offsets * (-2 / radius), norms / radius**2

    step = _PAIRS_PER_BLOCK // max(len(points), len(centre))
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        moved = (queries[rows] - centre) / radius
        left = np.ones((len(moved), len(centre) + 1), np.float32)
        with np.errstate(over="ignore", invalid="ignore"):  # a NaN rules nothing out
            left[:, :-1] = moved
            estimates = left @ right.T
            lengths = np.einsum("ij,ij->i", moved, moved)
        if first == 0 and ids.shape[1] == 1:  # start from the likeliest, and rule out more
            _offer_each(points, queries[rows], estimates.argmin(axis=1), ids[rows], squares[rows])
        _sift(points, first, queries[rows], estimates, lengths, radius, ids[rows], squares[rows])


@lean_kernel
def _offer_each(points: Floats, queries: Floats, chosen: Ints, ids: Ints, squares: Floats) -> None:
    for row, point in enumerate(chosen):
        _offer(ids, squares, row, point, _squared_distance(points, point, queries, row))


@lean_kernel
def _sift(
    points: Floats,
    first: int,
    queries: Floats,
    estimates: Singles,
    squared_lengths: Floats,
    radius: float,
    ids: Ints,
    squares: Floats,
) -> None:
    for row in range(len(queries)):
        error = _ROUNDING * (points.shape[1] + 4) * (1 + np.sqrt(squared_lengths[row])) ** 2
        shift = error - squared_lengths[row]
        limit = np.float32(squares[row, -1] / radius**2 + shift)
        for start in range(0, len(points), _RUN):
            stop = min(start + _RUN, len(points))
            if _all_above(estimates, row, start, stop, limit):
                continue
            for point in range(start, stop):
                if not estimates[row, point] > limit:
                    square = _squared_distance(points, point, queries, row)
                    _offer(ids, squares, row, first + point, square)
                    limit = np.float32(squares[row, -1] / radius**2 + shift)


@lean_kernel
def _measure_all(points: Floats, queries: Floats, ids: Ints, squares: Floats) -> None:
    for row in range(len(queries)):
        for point in range(len(points)):
            _offer(ids, squares, row, point, _squared_distance(points, point, queries, row))


@inline
def _all_above(estimates: Singles, row: int, start: int, stop: int, limit: np.float32) -> bool:
    if stop - start < _RUN:
        return False
    above = True
    for offset in range(_RUN):
        above &= estimates[row, np.uint64(start + offset)] > limit  # unsigned, so it vectorises
    return above


@inline
def _squared_distance(points: Floats, point: int, queries: Floats, row: int) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        total += (points[point, axis] - queries[row, axis]) ** 2
    return total


@inline
def _offer(ids: Ints, squares: Floats, row: int, point: int, square: float) -> None:
    """Insert a point into a row's sorted list, if it is nearer than the last."""
    place = ids.shape[1] - 1
    if square > squares[row, place] or (square == squares[row, place] and point >= ids[row, place]):
        return
    while place > 0 and square < squares[row, place - 1]:
        ids[row, place], squares[row, place] = ids[row, place - 1], squares[row, place - 1]
        place -= 1
    ids[row, place], squares[row, place] = point, square
