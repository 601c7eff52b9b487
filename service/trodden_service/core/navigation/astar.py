"""A* over the graph, with lower bounds from straight lines or from landmarks (ALT)."""

import numpy as np

from trodden_service.core.arrays import Floats, Records
from trodden_service.core.jit import helper, inline
from trodden_service.core.navigation.access import Access
from trodden_service.core.navigation.graph import (
    Graph,
    component,
    cost_along,
    first_half,
    head,
    next_half,
)
from trodden_service.core.navigation.heap import Heap, new_heap, pop, push
from trodden_service.core.navigation.records import NONE, Record, layout, record
from trodden_service.core.navigation.space import Space, copy_point, distance
from trodden_service.core.navigation.structs import Struct

LANDMARKS = 16
NO_TABLE = np.zeros((0, LANDMARKS))

BLIND, BY_LINE, BY_LANDMARKS = range(3)

# A node counts as reached only if its stamp is the search's own, so nothing needs clearing.
REACHED = layout(cost="f8", bound="f8", stamp="i8", previous="i8")
AIM = layout(stamp="i8", mode="i8", nearest=("f8", LANDMARKS), farthest=("f8", LANDMARKS))


class Search(Struct):
    aim: Record
    target: Floats
    landmarks: Floats  # [node, landmark], or empty
    reached: Records
    heap: Heap


def new_search(graph: Graph) -> Search:
    target, reached = np.zeros(graph.positions.shape[1]), np.zeros(len(graph.nodes), REACHED)
    return Search(record(AIM), target, NO_TABLE, reached, new_heap(graph))


@helper
def cheapest_way(graph: Graph, space: Space, search: Search, start: Access, end: Access) -> int:
    """Return the last node of the cheapest way, or NONE. `search.reached` leads back from it."""
    exits = end.doors[: end.state.doors]
    if not _share_a_component(graph, start.doors[: start.state.doors], exits):
        return NONE
    _aim_at(search, end)
    begin(graph, space, search, start)
    best, least = NONE, np.inf
    while search.heap.fill.size > 0 and search.heap.entries[0].key < least:
        node = settle_next(graph, space, search)
        for door in exits:
            if door.node == node and search.reached[node].cost + door.cost < least:
                best, least = node, search.reached[node].cost + door.cost
    return best


@inline
def _share_a_component(graph: Graph, entrances: Records, exits: Records) -> bool:
    shared = False
    for entrance in entrances:
        for door in exits:
            shared |= component(graph, entrance.node) == component(graph, door.node)
    return shared


@inline
def _aim_at(search: Search, end: Access) -> None:
    aim = search.aim
    aim.mode = BY_LANDMARKS if len(search.landmarks) else BY_LINE
    copy_point(end.points[end.state.points - 1], search.target)
    for landmark in range(LANDMARKS if len(search.landmarks) else 0):
        aim.nearest[landmark], aim.farthest[landmark] = np.inf, -np.inf
        for door in end.doors[: end.state.doors]:
            to_door = search.landmarks[door.node, landmark]
            aim.nearest[landmark] = min(aim.nearest[landmark], to_door + door.cost)
            aim.farthest[landmark] = max(aim.farthest[landmark], to_door - door.cost)


@inline
def begin(graph: Graph, space: Space, search: Search, start: Access) -> None:
    search.aim.stamp += 1
    search.heap.fill.size = 0
    for door in start.doors[: start.state.doors]:
        _reach(graph, space, search, door.node, NONE, door.cost)


@inline
def settle_next(graph: Graph, space: Space, search: Search) -> int:
    """Take the most promising node, reach its neighbours and return it. NONE is a stale entry."""
    key, node = pop(search.heap)
    here = search.reached[node]
    if key > here.cost + here.bound:
        return NONE
    half = first_half(graph, node)
    while half != NONE:
        _reach(graph, space, search, head(graph, half), node, here.cost + cost_along(graph, half))
        half = next_half(graph, half)
    return node


@inline
def _reach(
    graph: Graph, space: Space, search: Search, node: int, previous: int, cost: float
) -> None:
    there = search.reached[node]
    if there.stamp != search.aim.stamp:
        there.stamp, there.cost = search.aim.stamp, np.inf
        there.bound = _lower_bound(graph, space, search, node)
    if cost < there.cost:
        there.cost, there.previous = cost, previous
        push(search.heap, cost + there.bound, node)


@inline
def _lower_bound(graph: Graph, space: Space, search: Search, node: int) -> float:
    aim = search.aim
    if aim.mode == BLIND:
        return 0.0
    bound = distance(space, graph.positions[node], search.target)
    if aim.mode == BY_LANDMARKS:
        # The triangle inequality. A landmark in another component gives NaN, which is passed over.
        for landmark in range(LANDMARKS):
            to_node = search.landmarks[node, landmark]
            if aim.nearest[landmark] - to_node > bound:
                bound = aim.nearest[landmark] - to_node
            if to_node - aim.farthest[landmark] > bound:
                bound = to_node - aim.farthest[landmark]
    return bound
