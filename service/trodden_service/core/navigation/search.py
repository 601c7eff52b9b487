"""Exact nearest neighbours in the k-d tree.

Ties go to the lower id, so an answer does not depend on how the tree happened to be built.
"""

import math

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.jit import helper, inline, kernel
from trodden_service.core.navigation.kdtree import ROOT, Tree, holds, nearer_child
from trodden_service.core.navigation.records import NONE, layout
from trodden_service.core.navigation.space import Space, shift

NEIGHBOUR = layout(node="i8", distance="f8")

ABREAST = 64
CACHED = 20_000  # a tree of fewer points stays in the cache whatever the order of queries


@helper
def find_nearest(tree: Tree, space: Space, point: Floats, reach: float, found: Records) -> int:
    """Fill `found` with the nearest items within reach, and return how many there are."""
    # An agent's next position is near its last, so most of the way down can be skipped.
    branch = tree.pool.last_leaf
    while branch != ROOT and not holds(tree, branch, point):
        branch = tree.branches[branch].parent
    tree.pool.last_leaf = leaf = _descend(tree, branch, point)
    return _find_from(tree, space, leaf, point, reach * reach, found)


@inline
def _descend(tree: Tree, branch: int, point: Floats) -> int:
    while tree.branches[branch].low != NONE:
        branch = nearer_child(tree.branches[branch], point)
    return branch


@helper
def _find_from(
    tree: Tree, space: Space, branch: int, point: Floats, worst: float, found: Records
) -> int:
    """Search outward from a leaf. Any will do, but the point's own is quickest."""
    # With the dimension a constant, the compiler unrolls the loops over the axes.
    if space.plain and space.dim == 2:
        count = _search(tree, space, 2, True, branch, point, worst, found)
    elif space.plain and space.dim == 3:
        count = _search(tree, space, 3, True, branch, point, worst, found)
    else:
        count = _search(tree, space, space.dim, space.plain, branch, point, worst, found)
    for place in range(count):
        found[place].distance = math.sqrt(found[place].distance)
    return count


@inline
def _search(
    tree: Tree,
    space: Space,
    dim: int,
    plain: bool,
    branch: int,
    point: Floats,
    worst: float,
    found: Records,
) -> int:
    count, top = 0, branch
    while branch != NONE:
        branch = _descend(tree, branch, point)
        leaf = tree.branches[branch]
        ids, points = tree.ids[leaf.bucket], tree.points[leaf.bucket]
        if len(found) == 1 and plain and dim <= 3:
            squared = _least_squared(space, dim, points, point)
            if squared <= worst and leaf.size > 0:
                item = _lowest_id_at(space, dim, ids, points, point, squared)
                count, worst = _rank(found, count, item, squared), squared
        elif dim <= 3 or not plain or _any_within(dim, points, leaf.size, point, worst):
            for slot in range(leaf.size):
                squared = _squared_to(space, dim, plain, points, slot, point)
                if squared <= worst:
                    count = _rank(found, count, ids[slot], squared)
                    worst = found[count - 1].distance if count == len(found) else worst
        branch, top = _next_worth_a_look(tree, space, dim, plain, point, worst, branch, top)
    return count


@inline
def _squared_to(
    space: Space, dim: int, plain: bool, points: Floats, slot: int, point: Floats
) -> float:
    squared = 0.0
    for axis in range(dim):
        along = points[axis, slot] - point[axis]
        if not plain:
            along = shift(space, axis, point[axis], points[axis, slot]) * space.scale[axis]
        squared += along * along
    return squared


@inline
def _least_squared(space: Space, dim: int, points: Floats, point: Floats) -> float:
    """Compared as integers, which are in the same order, so that the loop is vectorised."""
    least = np.float64(np.inf).view(np.int64)
    for slot in range(points.shape[1]):
        squared = np.float64(_squared_to(space, dim, True, points, slot, point))
        least = min(least, squared.view(np.int64))
    return float(np.int64(least).view(np.float64))


@inline
def _any_within(dim: int, points: Floats, size: int, point: Floats, worst: float) -> bool:
    """In many dimensions most leaves hold nothing nearer. Four sums abreast show that sooner."""
    for slot in range(0, size, 4):
        first = second = third = fourth = 0.0
        for axis in range(dim):
            four, along = points[axis, slot : slot + 4], point[axis]
            first, second = first + (four[0] - along) ** 2, second + (four[1] - along) ** 2
            third, fourth = third + (four[2] - along) ** 2, fourth + (four[3] - along) ** 2
        if min(first, second, third, fourth) <= worst:
            return True
    return False


@inline
def _lowest_id_at(
    space: Space, dim: int, ids: NDArray[np.int32], points: Floats, point: Floats, squared: float
) -> int:
    lowest = 2**62
    for slot in range(len(ids)):
        is_there = _squared_to(space, dim, True, points, slot, point) == squared
        lowest = min(lowest, ids[slot] + (not is_there) * 2**62)
    return lowest


@inline
def _rank(found: Records, count: int, item: int, squared: float) -> int:
    place = count
    while place > 0:
        other = found[place - 1]
        if other.distance < squared or (other.distance == squared and other.node < item):
            break
        if place < len(found):
            found[place].node, found[place].distance = other.node, other.distance
        place -= 1
    if place < len(found):
        found[place].node, found[place].distance = item, squared
    return min(count + 1, len(found))


@inline
def _next_worth_a_look(
    tree: Tree,
    space: Space,
    dim: int,
    plain: bool,
    point: Floats,
    worst: float,
    branch: int,
    top: int,
) -> tuple[int, int]:
    """Climb from a finished branch to the first unseen sibling that could hold something nearer.

    `top` is the highest branch yet reached. Below it, the nearer child is always seen first.
    """
    while branch != ROOT:
        parent = tree.branches[branch].parent
        fork, sibling = tree.branches[parent], branch ^ 1
        is_unseen = branch == top or (parent != top and branch == nearer_child(fork, point))
        top = parent if branch == top else top
        along = point[fork.axis]
        gap = max(fork.high_min - along if sibling & 1 else along - fork.low_max, 0.0)
        if (
            is_unseen
            and (not plain or gap * gap <= worst)
            and _squared_gap(tree, space, dim, plain, point, sibling) <= worst
        ):
            return sibling, top
        branch = parent
    return NONE, top


@inline
def _squared_gap(
    tree: Tree, space: Space, dim: int, plain: bool, point: Floats, branch: int
) -> float:
    total = 0.0
    for axis in range(dim):
        below = tree.boxes[branch, 0, axis] - point[axis]
        above = point[axis] - tree.boxes[branch, 1, axis]
        gap = max(below, above, 0.0)
        if not plain:
            gap = min(gap, space.period[axis] + min(below, above)) * space.scale[axis]
        total += gap * gap
    return total


@inline
def report(found: Records, count: int, nodes: Ints, distances: Floats) -> None:
    for place in range(len(nodes)):
        nodes[place] = found[place].node if place < count else NONE
        distances[place] = found[place].distance if place < count else np.inf


@kernel
def nearest_to_each(
    tree: Tree, space: Space, points: Floats, nodes: Ints, distances: Floats
) -> None:
    found, leaves = np.empty(nodes.shape[1], NEIGHBOUR), np.zeros(len(points), np.int64)
    for first in range(0, len(points), ABREAST):
        _descend_abreast(tree, points[first : first + ABREAST], leaves[first : first + ABREAST])
    order = np.arange(len(points))
    if tree.branches[ROOT].size > CACHED and len(points) * space.dim**2 > tree.pool.pairs:
        _order_by_leaf(leaves, np.zeros(2 * tree.pool.pairs + 1, np.int64), order)
    for row in order:
        count = _find_from(tree, space, leaves[row], points[row], np.inf, found)
        report(found, count, nodes[row], distances[row])


@inline
def _descend_abreast(tree: Tree, points: Floats, branches: Ints) -> None:
    """Each step down waits for the one before. Taking many in turn lets the waits overlap."""
    is_moving = True
    while is_moving:
        is_moving = False
        for row in range(len(points)):
            fork = tree.branches[branches[row]]
            branches[row] = branches[row] if fork.low == NONE else nearer_child(fork, points[row])
            is_moving |= fork.low != NONE


@inline
def _order_by_leaf(leaves: Ints, starts: Ints, order: Ints) -> None:
    """A counting sort. Queries that follow each other into a leaf find it in the cache."""
    for leaf in leaves:
        starts[leaf + 1] += 1
    for leaf in range(1, len(starts)):
        starts[leaf] += starts[leaf - 1]
    for row, leaf in enumerate(leaves):
        order[starts[leaf]] = row
        starts[leaf] += 1
