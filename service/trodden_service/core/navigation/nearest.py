"""The nearest nodes to a batch of points: by the tree or by a scan, and on all the cores."""

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline, kernel
from trodden_service.core.navigation.kdtree import ROOT, Tree, for_another_thread, nearer_child
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.search import gather_from
from trodden_service.core.navigation.space import Space
from trodden_service.core.parallel import CORES, in_parallel
from trodden_service.core.ranking import NEIGHBOUR, finish, report
from trodden_service.core.scan import Scanner, scan_nanoseconds

Indices = NDArray[np.int32]

SAMPLE = 4  # points that are tried first, to see how well the tree prunes
ABREAST = 64
CACHED = 40_000  # a tree of fewer coordinates stays in the cache whatever the order of points
THREAD_NANOSECONDS = 200_000


def nearest_nodes(
    tree: Tree, space: Space, positions: Floats, points: Floats, k: int
) -> tuple[Ints, Floats]:
    """How many dimensions the nodes really fill decides the way, and only a trial can tell that."""
    if len(points) <= 2 * SAMPLE:
        return _by_tree(tree, space, points, k)[:2]
    sample = points[np.arange(1, 2 * SAMPLE, 2) * len(points) // (2 * SAMPLE)]
    leaves = _by_tree(tree, space, sample, k)[2] / SAMPLE
    each = 50 * k + leaves * (20 + 5 * points.shape[1])  # nanoseconds
    if space["plain"] and len(points) * each / CORES > scan_nanoseconds(positions, len(points), k):
        return Scanner(positions).nearest(points, k)
    nodes, distances = np.empty((len(points), k), np.int64), np.empty((len(points), k))

    def search(rows: slice) -> None:
        own = for_another_thread(tree) if rows.start else tree
        _search_each(own, space, points[rows], nodes[rows], distances[rows])

    in_parallel(search, len(points), int(THREAD_NANOSECONDS / each))
    return nodes, distances


def _by_tree(tree: Tree, space: Space, points: Floats, k: int) -> tuple[Ints, Floats, int]:
    nodes, distances = np.empty((len(points), k), np.int64), np.empty((len(points), k))
    return nodes, distances, _search_each(tree, space, points, nodes, distances)


@kernel
def _search_each(tree: Tree, space: Space, points: Floats, nodes: Ints, distances: Floats) -> int:
    """Return how many leaves were tried."""
    found, leaves = np.empty(nodes.shape[1], NEIGHBOUR), np.zeros(len(points), np.int32)
    for first in range(0, len(points), ABREAST):
        _descend_abreast(tree, points[first : first + ABREAST], leaves[first : first + ABREAST])
    order = np.arange(len(points), dtype=np.int32)
    is_cached = tree.branches[ROOT].size * space.dim < CACHED
    if not is_cached and len(points) * space.dim**2 > tree.pool.pairs:
        _order_by_leaf(leaves, np.zeros(2 * tree.pool.pairs + 1, np.int32), order)
    tree.seeker.leaves_tried = 0
    for row in order:
        count = gather_from(tree, space, leaves[row], points[row], np.inf, found)
        finish(found, count)
        report(found, count, nodes[row], distances[row])
    return int(tree.seeker.leaves_tried)


@inline
def _descend_abreast(tree: Tree, points: Floats, branches: Indices) -> None:
    """Each step down waits for the one before. Taking many in turn lets the waits overlap."""
    is_moving = True
    while is_moving:
        is_moving = False
        for row in range(len(points)):
            fork = tree.branches[branches[row]]
            branches[row] = branches[row] if fork.low == NONE else nearer_child(fork, points[row])
            is_moving |= fork.low != NONE


@inline
def _order_by_leaf(leaves: Indices, starts: Indices, order: Indices) -> None:
    """A counting sort. Points that follow each other into a leaf find it in the cache."""
    for leaf in leaves:
        starts[leaf + 1] += 1
    for leaf in range(1, len(starts)):
        starts[leaf] += starts[leaf - 1]
    for row, leaf in enumerate(leaves):
        order[starts[leaf]] = row
        starts[leaf] += 1
