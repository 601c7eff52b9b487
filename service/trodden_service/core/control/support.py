"""The nodes that a plan stands on, and how a point is shared among those around it."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import softmax

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline, kernel

_FINEST_RADIUS = 0.01
_TILT_STEPS = 3
_TILT_RIDGE = 0.003
_LONGEST_TILT = 4.0
TINY = 1e-9


def grow(states: Floats, max_nodes: int) -> Ints:
    """Choose nodes among the states, each time the one that is farthest from any node so far."""
    chosen = _farthest_first(np.ascontiguousarray(states.T, np.float32), max_nodes)
    # In a tree's order, nodes that are close in space are close in memory.
    ordered: Ints = chosen[KDTree(states[chosen]).indices]
    return ordered


@kernel
def _farthest_first(axes: NDArray[np.float32], max_nodes: int) -> Ints:
    chosen = np.empty(max_nodes, np.int64)
    gaps = np.full(axes.shape[1], np.inf, np.float32)
    squares = np.empty_like(gaps)
    newest = 0
    for count in range(max_nodes):
        if gaps[newest] < _FINEST_RADIUS**2:
            return chosen[:count]
        chosen[count] = newest
        _measure_from(axes, newest, squares)
        widest = np.float32(0)
        for state in range(len(gaps)):
            gaps[state] = min(gaps[state], squares[state])
            if gaps[state] > widest:
                widest, newest = gaps[state], state
    return chosen


@inline
def _measure_from(axes: NDArray[np.float32], node: int, squares: NDArray[np.float32]) -> None:
    for state in range(len(squares)):
        squares[state] = 0
    for axis in range(len(axes)):
        coordinate = axes[axis, node]
        for state in range(len(squares)):
            squares[state] += (axes[axis, state] - coordinate) ** 2


def around(tree: KDTree, points: Floats, count: int) -> tuple[Floats, Ints]:
    """The distances and ids of each point's nearest `count`, or of all if there are fewer."""
    distances, ids = tree.query(points, range(1, min(count, tree.n) + 1))
    return distances, ids


def share(nodes: KDTree, points: Floats) -> tuple[Ints, Floats]:
    """Split each point among its nearest nodes, with weights whose mean is near the point.

    Plain Gaussian weights would drag it towards wherever nodes are denser, by more than an action
    moves it. So the weights are tilted, by a few Newton steps.
    """
    distances, ids = around(nodes, points, 2 * (nodes.m + 1))
    reach = distances[:, -1:] + TINY
    offsets = (nodes.data[ids] - points[:, np.newaxis]) / reach[..., np.newaxis]
    closeness = -3 * (distances / reach) ** 2
    tilt = np.zeros_like(points)
    weights = softmax(closeness, axis=1)
    for _ in range(_TILT_STEPS):
        mean = np.einsum("pn,pna->pa", weights, offsets)
        centred = offsets - mean[:, np.newaxis]
        covariance = (centred.mT * weights[:, np.newaxis]) @ centred + _TILT_RIDGE * np.eye(nodes.m)
        step = np.linalg.solve(covariance, (mean + _TILT_RIDGE * tilt)[..., np.newaxis])[..., 0]
        tilt -= step / np.maximum(np.linalg.norm(step, axis=1, keepdims=True) / _LONGEST_TILT, 1)
        weights = softmax(closeness + np.einsum("pna,pa->pn", offsets, tilt), axis=1)
    return ids, weights
