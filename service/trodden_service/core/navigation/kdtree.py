"""A k-d tree that takes new points and follows moving ones. `search` queries it.

It needs no bounds. When a leaf fills, the highest lopsided branch above it is built again, as in
a scapegoat tree, so an agent that walks in a straight line cannot make it deep.
"""

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Records, roomy, with_room
from trodden_service.core.jit import helper, inline, lean_kernel, shared
from trodden_service.core.navigation.records import NONE, Record, layout, record
from trodden_service.core.navigation.space import Space
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.simd import WIDTH

ROOT = 0
LOPSIDED = 0.8
SAMPLE = 64  # items by which the axis of a split is chosen
MAX_DEPTH = 128  # with no branch lopsided, 2³¹ points make under a hundred levels

# Children come in pairs: `low` is even, and its sibling follows it. A leaf has no `low`.
BRANCH = layout(
    low="i4",
    parent="i4",
    axis="i4",
    size="i4",
    bucket="i4",
    first="i4",
    low_max="f8",
    high_min="f8",
)
POOL = layout(pairs="i8", free="i8")
SEEKER = layout(last_leaf="i8", leaves_tried="i8")
PENDING = layout(branch="i8", gap="f8")


class Tree(Struct):
    pool: Record
    branches: Records
    boxes: Floats  # [branch, lowest or highest, axis]
    ids: NDArray[np.int32]  # [bucket, slot]
    points: Floats  # [bucket, axis, slot]. An empty slot is infinitely far away.
    order: NDArray[np.int32]  # scratch for building
    seeker: Record  # this and the next are scratch for searching
    pending: Records


def new_tree(space: Space, positions: Floats, leaf_size: int = WIDTH) -> Tree:
    """`search` needs the default size of leaf."""
    dim = positions.shape[1]
    tree = Tree(
        record(POOL, pairs=1, free=NONE),
        np.zeros(0, BRANCH),
        np.zeros((0, 2, dim)),
        np.zeros((0, leaf_size), np.int32),
        np.zeros((0, dim, leaf_size)),
        np.arange(len(positions), dtype=np.int32),
        record(SEEKER),
        np.zeros(2 * MAX_DEPTH, PENDING),
    )
    tree = tree_with_room(tree, roomy(len(positions)))
    tree.branches["size"][ROOT] = len(positions)
    _build_all(tree, space, positions)
    return tree


def tree_with_room(tree: Tree, points: int) -> Tree:
    pairs = points // (tree.ids.shape[1] // 2) + 2  # no leaf is less than half full
    return Tree(
        tree.pool,
        with_room(tree.branches, 2 * pairs),
        with_room(tree.boxes, 2 * pairs),
        with_room(tree.ids, pairs),
        with_room(tree.points, pairs),
        with_room(tree.order, points),
        tree.seeker,
        tree.pending,
    )


def for_another_thread(tree: Tree) -> Tree:
    """The same tree with scratch of its own, so that both can be searched at once."""
    return tree.replace(seeker=record(SEEKER), pending=np.zeros_like(tree.pending))


@inline
def nearer_child(fork: Record, point: Floats) -> int:
    return int(fork.low + (2 * point[fork.axis] > fork.low_max + fork.high_min))


@inline
def next_after(tree: Tree, branch: int, top: int) -> int:
    """In a depth-first walk under `top`, the branch that comes after all of this one."""
    while branch != top and branch % 2 == 1:
        branch = tree.branches[branch].parent
    return NONE if branch == top else branch + 1


@helper
def insert(tree: Tree, space: Space, positions: Floats, item: int) -> None:
    point = positions[item]
    branch, scapegoat = ROOT, NONE
    while tree.branches[branch].low != NONE:
        fork = tree.branches[branch]
        fork.size += 1
        child = nearer_child(fork, point)
        if scapegoat == NONE and tree.branches[child].size > LOPSIDED * fork.size:
            scapegoat = branch
        branch = child
    leaf = tree.branches[branch]
    if leaf.size < tree.ids.shape[1]:
        tree.ids[leaf.bucket, leaf.size] = item
        leaf.size += 1
        _put(tree, branch, leaf.size - 1, point)
    else:
        top = branch if scapegoat == NONE else scapegoat
        count, tree.seeker.last_leaf = _dismantle(tree, top), top
        tree.order[count] = item
        tree.branches[top].size = count + 1
        _build(tree, space, positions, top)
        _enclose(tree, top, point)


@helper
def move(tree: Tree, item: int, old: Floats, new: Floats) -> None:
    """An item stays in its leaf, and the boxes above it stretch."""
    branch = ROOT
    while branch != NONE:
        here = tree.branches[branch]
        if holds(tree, branch, old):
            if here.low != NONE:
                branch = here.low
                continue
            for slot in range(here.size):
                if tree.ids[here.bucket, slot] == item:
                    _put(tree, branch, slot, new)
                    return
        branch = next_after(tree, branch, ROOT)


@inline
def holds(tree: Tree, branch: int, point: Floats) -> bool:
    outside = False
    for axis in range(len(point)):
        outside |= not tree.boxes[branch, 0, axis] <= point[axis] <= tree.boxes[branch, 1, axis]
    return not outside


@inline
def _put(tree: Tree, leaf: int, slot: int, point: Floats) -> None:
    for axis in range(len(point)):
        tree.points[tree.branches[leaf].bucket, axis, slot] = point[axis]
    _enclose(tree, leaf, point)


@inline
def _stretch(tree: Tree, branch: int, point: Floats) -> None:
    for axis in range(len(point)):
        tree.boxes[branch, 0, axis] = min(tree.boxes[branch, 0, axis], point[axis])
        tree.boxes[branch, 1, axis] = max(tree.boxes[branch, 1, axis], point[axis])


@helper
def _enclose(tree: Tree, branch: int, point: Floats) -> None:
    _stretch(tree, branch, point)
    while branch != ROOT:
        parent = tree.branches[branch].parent
        fork = tree.branches[parent]
        if branch == fork.low:
            fork.low_max = max(fork.low_max, point[fork.axis])
        else:
            fork.high_min = min(fork.high_min, point[fork.axis])
        branch = parent
        _stretch(tree, branch, point)


@inline
def _dismantle(tree: Tree, top: int) -> int:
    """List the items under a branch in `order`, and free the branches below it."""
    count, branch = 0, top
    while branch != NONE:
        here = tree.branches[branch]
        if here.low == NONE:
            for slot in range(here.size):
                tree.order[count + slot] = tree.ids[here.bucket, slot]
            count += here.size
            branch = next_after(tree, branch, top)
        else:
            branch = here.low
            tree.branches[branch].first, tree.pool.free = tree.pool.free, branch
    return count


@lean_kernel
def _build_all(tree: Tree, space: Space, positions: Floats) -> None:
    _build(tree, space, positions, ROOT)


@shared
def _build(tree: Tree, space: Space, positions: Floats, top: int) -> None:
    """Arrange the items that `order` lists under a branch, halving them along the widest axis."""
    tree.branches[top].first = 0
    branch = top
    while branch != NONE:
        here = tree.branches[branch]
        items = tree.order[here.first : here.first + here.size]
        if here.size > tree.ids.shape[1]:
            here.axis = _widest_axis(space, positions, items)
            _split(tree, positions, branch, items)
            branch = here.low
            continue
        here.low = NONE
        _fill_leaf(tree, positions, branch, items)
        finished = branch
        while finished != top and finished % 2 == 1:
            finished = tree.branches[finished].parent
            fit_to_children(tree, finished)
        branch = next_after(tree, branch, top)


@inline
def _fill_leaf(tree: Tree, positions: Floats, leaf: int, items: NDArray[np.int32]) -> None:
    bucket, width = tree.branches[leaf].bucket, tree.ids.shape[1]
    for slot in range(width):
        tree.ids[bucket, slot] = items[slot] if slot < len(items) else NONE
    for axis in range(positions.shape[1]):
        for slot in range(width):
            value = positions[items[slot], axis] if slot < len(items) else np.inf
            tree.points[bucket, axis, slot] = value
        tree.boxes[leaf, 0, axis], tree.boxes[leaf, 1, axis] = _extent(positions, items, axis, 1)


@inline
def fit_to_children(tree: Tree, branch: int) -> None:
    box, low = tree.boxes[branch], tree.branches[branch].low
    for axis in range(box.shape[1]):
        box[0, axis] = min(tree.boxes[low, 0, axis], tree.boxes[low + 1, 0, axis])
        box[1, axis] = max(tree.boxes[low, 1, axis], tree.boxes[low + 1, 1, axis])


@inline
def _widest_axis(space: Space, positions: Floats, items: NDArray[np.int32]) -> int:
    widest, width = 0, 0.0
    for axis in range(positions.shape[1]):
        lowest, highest = _extent(positions, items, axis, 1 + len(items) // SAMPLE)
        if (highest - lowest) * space.scale[axis] > width:
            widest, width = axis, (highest - lowest) * space.scale[axis]
    return widest


@inline
def _extent(
    positions: Floats, items: NDArray[np.int32], axis: int, stride: int
) -> tuple[float, float]:
    lowest, highest = np.inf, -np.inf
    for place in range(0, len(items), stride):
        lowest = min(lowest, positions[items[place], axis])
        highest = max(highest, positions[items[place], axis])
    return lowest, highest


@inline
def _split(tree: Tree, positions: Floats, branch: int, items: NDArray[np.int32]) -> None:
    fork, half = tree.branches[branch], len(items) // 2
    _select(items, positions, fork.axis, half)
    fork.low_max, fork.high_min = -np.inf, positions[items[half], fork.axis]
    for place in range(half):
        fork.low_max = max(fork.low_max, positions[items[place], fork.axis])
    if tree.pool.free == NONE:
        fork.low = 2 * tree.pool.pairs
        tree.pool.pairs += 1
    else:
        fork.low, tree.pool.free = tree.pool.free, tree.branches[tree.pool.free].first
    # Each pair brings one bucket, and the other child inherits its parent's.
    low, high = tree.branches[fork.low], tree.branches[fork.low + 1]
    low.parent, low.bucket = branch, fork.bucket
    low.first, low.size = fork.first, half
    high.parent, high.bucket = branch, fork.low // 2
    high.first, high.size = fork.first + half, fork.size - half


@inline
def _select(items: NDArray[np.int32], positions: Floats, axis: int, rank: int) -> None:
    """Hoare's selection: put the item of this rank in its place, with the smaller ones before."""
    start, end = 0, len(items) - 1
    while start < end:
        pivot = positions[items[rank], axis]
        left, right = start, end
        while left <= right:
            while positions[items[left], axis] < pivot:
                left += 1
            while positions[items[right], axis] > pivot:
                right -= 1
            if left <= right:
                items[left], items[right] = items[right], items[left]
                left, right = left + 1, right - 1
        if right < rank:
            start = left
        if rank < left:
            end = right
