"""Exact nearest neighbours in the k-d tree.

Ties go to the lower id, so an answer does not depend on how the tree happened to be built.
"""

import math

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.jit import helper, inline, kernel
from trodden_service.core.navigation.kdtree import ROOT, Tree, nearer_child
from trodden_service.core.navigation.records import NONE, layout
from trodden_service.core.navigation.space import Space, shift

NEIGHBOUR = layout(node="i8", distance="f8")

LARGE = 20_000
SORTED_LEVELS = 6


@helper
def find_nearest(tree: Tree, space: Space, point: Floats, reach: float, found: Records) -> int:
    """Fill `found` with the nearest items within reach, and return how many there are."""
    # With the dimension a constant, the compiler unrolls the loops over the axes.
    if space.plain and space.dim == 2:
        count = _search(tree, space, 2, True, point, reach * reach, found)
    elif space.plain and space.dim == 3:
        count = _search(tree, space, 3, True, point, reach * reach, found)
    else:
        count = _search(tree, space, space.dim, space.plain, point, reach * reach, found)
    for place in range(count):
        found[place].distance = math.sqrt(found[place].distance)
    return count


@inline
def _search(
    tree: Tree, space: Space, dim: int, plain: bool, point: Floats, worst: float, found: Records
) -> int:
    count, branch = 0, ROOT
    while branch != NONE:
        while tree.branches[branch].low != NONE:
            branch = nearer_child(tree.branches[branch], point)
        leaf, best, least = tree.branches[branch], NONE, np.inf
        for slot in range(leaf.size):
            item, squared = tree.ids[leaf.bucket, slot], 0.0
            for axis in range(dim):
                there = tree.points[leaf.bucket, slot, axis]
                along = there - point[axis]
                if not plain:
                    along = shift(space, axis, point[axis], there) * space.scale[axis]
                squared += along * along
            if len(found) == 1:  # the usual case, with no branch to mispredict
                best = item if (squared < least) | (squared == least) & (item < best) else best
                least = min(least, squared)
            elif squared <= worst:
                count = _rank(found, count, item, squared)
                worst = found[count - 1].distance if count == len(found) else worst
        if best != NONE and least <= worst:
            count, worst = _rank(found, count, best, least), least
        branch = _next_worth_a_look(tree, space, dim, plain, point, worst, branch)
    return count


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
    tree: Tree, space: Space, dim: int, plain: bool, point: Floats, worst: float, branch: int
) -> int:
    """Climb from a finished branch to the first far side that could hold something nearer."""
    while branch != ROOT:
        parent = tree.branches[branch].parent
        fork, sibling = tree.branches[parent], branch ^ 1
        gap = max(fork.high_min - point[fork.axis], point[fork.axis] - fork.low_max, 0.0)
        if (
            (not plain or gap * gap <= worst)
            and branch == nearer_child(fork, point)
            and _squared_gap(tree, space, dim, plain, point, sibling) <= worst
        ):
            return sibling
        branch = parent
    return NONE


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
    found, order = np.empty(nodes.shape[1], NEIGHBOUR), np.empty(len(points), np.int64)
    _order_by_region(
        tree, points, np.empty_like(order), np.zeros(2**SORTED_LEVELS + 1, np.int64), order
    )
    for row in order:
        count = find_nearest(tree, space, points[row], np.inf, found)
        report(found, count, nodes[row], distances[row])


@helper
def _order_by_region(tree: Tree, points: Floats, regions: Ints, starts: Ints, order: Ints) -> None:
    """Queries that follow each other through one part of a large tree find it in the cache."""
    is_worth_it = min(len(points), tree.branches[ROOT].size) >= LARGE
    for row in range(len(points)):
        branch, region = ROOT, 0
        for _ in range(SORTED_LEVELS if is_worth_it else 0):
            if tree.branches[branch].low != NONE:
                branch = nearer_child(tree.branches[branch], points[row])
            region = 2 * region + branch % 2
        regions[row] = region
        starts[region + 1] += 1
    for region in range(1, len(starts)):
        starts[region] += starts[region - 1]
    for row, region in enumerate(regions):
        order[starts[region]] = row
        starts[region] += 1
