"""Exact nearest neighbours in the k-d tree."""

import sys

from trodden_service.core.arrays import Floats, Records
from trodden_service.core.jit import helper, inline
from trodden_service.core.navigation.kdtree import MAX_DEPTH, ROOT, Tree, holds, nearer_child
from trodden_service.core.navigation.records import NONE, Record
from trodden_service.core.navigation.space import Space
from trodden_service.core.ranking import rank, take_roots
from trodden_service.core.simd import Pack, any_at_most, lesser, load, pop_least, spread

_FARTHEST = sys.float_info.max  # nearer than an empty slot


@helper
def find_nearest(tree: Tree, space: Space, point: Floats, reach: float, found: Records) -> int:
    """Fill `found` with the nearest items within reach, and return how many there are."""
    # An agent's next position is near its last, so most of the way down can be skipped.
    branch = tree.seeker.last_leaf
    while branch != ROOT and not holds(tree, branch, point):
        branch = tree.branches[branch].parent
    while tree.branches[branch].low != NONE:
        branch = nearer_child(tree.branches[branch], point)
    tree.seeker.last_leaf = branch
    return find_from(tree, space, branch, point, reach, found)


@helper
def find_from(
    tree: Tree, space: Space, leaf: int, point: Floats, reach: float, found: Records
) -> int:
    """The same, starting from any leaf. The point's own is quickest."""
    worst = min(reach * reach, _FARTHEST)
    # With the dimension a constant, the compiler unrolls the loops over the axes.
    if space.plain and space.dim == 2:
        count = _search(tree, space, 2, True, leaf, point, worst, found)
    elif space.plain and space.dim == 3:
        count = _search(tree, space, 3, True, leaf, point, worst, found)
    else:
        count = _search(tree, space, space.dim, space.plain, leaf, point, worst, found)
    take_roots(found, count)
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
    """`worst` is the squared distance to beat. The branches still to search are on a stack."""
    count, worst = _try_leaf(tree, space, dim, plain, branch, point, worst, found, 0)
    bottom = top = MAX_DEPTH
    while branch != ROOT:  # each level up goes under the last, so the nearest is taken first
        fork = tree.branches[branch].parent
        bottom -= _put_off(tree, bottom - 1, fork, branch ^ 1, point, plain) <= worst
        branch = fork
    while top > bottom:
        top -= 1
        branch, gap = tree.pending[top].branch, tree.pending[top].gap
        if gap <= worst and _squared_to_box(tree, space, dim, plain, branch, point) <= worst:
            while tree.branches[branch].low != NONE:
                fork, branch = branch, nearer_child(tree.branches[branch], point)
                top += _put_off(tree, top, fork, branch ^ 1, point, plain) <= worst
            count, worst = _try_leaf(tree, space, dim, plain, branch, point, worst, found, count)
    return count


@inline
def _put_off(tree: Tree, place: int, fork: int, child: int, point: Floats, plain: bool) -> float:
    """Write a child on the stack, and return its squared gap along the fork's axis.

    Whether it is worth keeping cannot be predicted, so the caller decides that without a branch.
    """
    gap = _gap(tree.branches[fork], child, point) if plain else 0.0
    tree.pending[place].branch, tree.pending[place].gap = child, gap * gap
    return gap * gap


@inline
def _gap(fork: Record, child: int, point: Floats) -> float:
    along = point[fork.axis]
    return float(max(fork.high_min - along if child & 1 else along - fork.low_max, 0.0))


@inline
def _try_leaf(
    tree: Tree,
    space: Space,
    dim: int,
    plain: bool,
    leaf: int,
    point: Floats,
    worst: float,
    found: Records,
    count: int,
) -> tuple[int, float]:
    bucket = tree.branches[leaf].bucket
    tree.seeker.leaves_tried += 1
    squares = _squared_to_each(space, dim, plain, tree.points[bucket], point)
    while any_at_most(squares, worst):
        slot, squared, squares = pop_least(squares)
        count = rank(found, count, tree.ids[bucket, slot], squared)
        worst = found[count - 1].distance if count == len(found) else worst
    return count, worst


@inline
def _squared_to_each(space: Space, dim: int, plain: bool, points: Floats, point: Floats) -> Pack:
    squares = spread(0.0)
    for axis in range(dim):
        along = load(points[axis]) - point[axis]
        if not plain:
            along = lesser(abs(along), abs(space.period[axis] - abs(along))) * space.scale[axis]
        squares = squares + along * along
    return squares


@inline
def _squared_to_box(
    tree: Tree, space: Space, dim: int, plain: bool, branch: int, point: Floats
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
