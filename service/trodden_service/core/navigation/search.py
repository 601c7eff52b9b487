"""Exact nearest neighbours in the k-d tree."""

import sys

from trodden_service.core.arrays import Floats, Records
from trodden_service.core.jit import helper, inline, shared
from trodden_service.core.navigation.kdtree import MAX_DEPTH, ROOT, Tree, holds, nearer_child
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.space import Space
from trodden_service.core.ranking import finish, rank, to_beat
from trodden_service.core.simd import any_at_most, lesser, load, pop_least, spread

_FARTHEST = sys.float_info.max  # nearer than an empty slot


@helper
def find_nearest(tree: Tree, space: Space, point: Floats, reach: float, found: Records) -> int:
    """Fill `found` with the nearest items within reach, and return how many there are."""
    count = gather_nearest(tree, space, point, reach, found)
    finish(found, count)
    return count


@helper
def gather_nearest(tree: Tree, space: Space, point: Floats, reach: float, found: Records) -> int:
    """The same, left unfinished: see `ranking`."""
    # An agent's next position is near its last, so most of the way down can be skipped.
    branch = tree.seeker.last_leaf
    while branch != ROOT and not holds(tree, branch, point):
        branch = tree.branches[branch].parent
    while tree.branches[branch].low != NONE:
        branch = nearer_child(tree.branches[branch], point)
    tree.seeker.last_leaf = branch
    return gather_from(tree, space, branch, point, reach, found)


@shared
def gather_from(
    tree: Tree, space: Space, leaf: int, point: Floats, reach: float, found: Records
) -> int:
    """The same, starting from any leaf. The point's own is quickest."""
    worst = min(reach * reach, _FARTHEST)  # the squared distance to beat
    count, worst = _try_leaf(tree, space, leaf, point, worst, found, 0)
    # The branches still to search are on a stack. Each level up goes under the last.
    branch, bottom, top = leaf, MAX_DEPTH, MAX_DEPTH
    while branch != ROOT:
        fork = tree.branches[branch].parent
        bottom -= _put_off(tree, space, bottom - 1, fork, branch ^ 1, point) <= worst
        branch = fork
    while top > bottom:
        top -= 1
        branch, gap = tree.pending[top].branch, tree.pending[top].gap
        if gap <= worst and _squared_to_box(tree, space, branch, point) <= worst:
            while tree.branches[branch].low != NONE:
                fork, branch = branch, nearer_child(tree.branches[branch], point)
                top += _put_off(tree, space, top, fork, branch ^ 1, point) <= worst
            count, worst = _try_leaf(tree, space, branch, point, worst, found, count)
    return count


@inline
def _put_off(tree: Tree, space: Space, place: int, parent: int, child: int, point: Floats) -> float:
    """Write a child on the stack, and return its squared gap along the axis that parts it off.

    Whether it is worth keeping cannot be predicted, so the caller decides that without a branch.
    """
    fork = tree.branches[parent]
    along = point[fork.axis]
    gap = max(fork.high_min - along if child & 1 else along - fork.low_max, 0.0) * space.plain
    tree.pending[place].branch, tree.pending[place].gap = child, gap * gap
    return float(gap * gap)


@inline
def _try_leaf(
    tree: Tree, space: Space, leaf: int, point: Floats, worst: float, found: Records, count: int
) -> tuple[int, float]:
    bucket, squares = tree.branches[leaf].bucket, spread(0.0)
    for axis in range(len(point)):
        along = load(tree.points[bucket, axis]) - point[axis]
        if not space.plain:
            along = lesser(abs(along), abs(space.period[axis] - abs(along))) * space.scale[axis]
        squares = squares + along * along
    while any_at_most(squares, worst):
        slot, squared, squares = pop_least(squares)
        count = rank(found, count, tree.ids[bucket, slot], squared)
        worst = to_beat(found, count, worst)
    tree.seeker.leaves_tried += 1
    return count, worst


@inline
def _squared_to_box(tree: Tree, space: Space, branch: int, point: Floats) -> float:
    total = 0.0
    for axis in range(len(point)):
        below = tree.boxes[branch, 0, axis] - point[axis]
        above = point[axis] - tree.boxes[branch, 1, axis]
        gap = max(below, above, 0.0)
        if not space.plain:
            gap = min(gap, space.period[axis] + min(below, above)) * space.scale[axis]
        total += gap * gap
    return total
