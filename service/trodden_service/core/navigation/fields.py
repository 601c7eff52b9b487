"""The cost from every node to the nearest of some sinks, kept exact as the graph changes.

Dijkstra's sweep makes a field. After a change, only the nodes that depended on it are swept
again (Ramalingam and Reps).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import helper, inline, lean_kernel
from trodden_service.core.navigation.graph import (
    Graph,
    cost_along,
    find_half,
    first_half,
    head,
    next_half,
)
from trodden_service.core.navigation.heap import Heap, pop, push
from trodden_service.core.navigation.records import NONE

NO_TOLLS = np.zeros(0)


class Field(NamedTuple):
    costs: Floats  # [node, column], so that several fields can share a cache line
    column: int
    toward: NDArray[np.int32]  # each node's successor. A sink's is itself.
    tolls: Floats  # if any: what each node adds to the cost of a unit of length
    # If not 0, the field is only a lower bound: it counts this much of each edge's length, in both
    # directions, and nothing else.
    bound_share: float


@inline
def edge_cost(graph: Graph, field: Field, half: int) -> float:
    edge = graph.edges[half >> 1]
    if field.bound_share:
        return float(field.bound_share * edge.length)
    if len(field.tolls) == 0:
        return cost_along(graph, half)
    if edge.long:
        return np.inf  # its ends say nothing of the puddles between them
    toll = (field.tolls[edge.ends[0]] + field.tolls[edge.ends[1]]) / 2
    return float(cost_along(graph, half) + edge.length * toll)


@lean_kernel
def sweep(
    graph: Graph, heap: Heap, field: Field, changed: Ints, sinks: Ints, sink_costs: Floats
) -> int:
    """Bring a field up to date with the changed nodes, and return how many nodes that took.

    A new field has only its sinks to add.
    """
    heap.fill.size = 0
    for node in changed:
        if field.bound_share or _is_founded(graph, field, node):
            push(heap, field.costs[node, field.column], node)
        else:
            _forget_dependents(graph, heap, field, node)
    # What is in the heap now is a list of the nodes in doubt. It is rebuilt in place.
    doubted, heap.fill.size = heap.fill.size, 0
    for place in range(doubted):
        node = heap.entries[place].node
        _take_best_neighbour(graph, field, node)
        if field.costs[node, field.column] < np.inf:
            push(heap, field.costs[node, field.column], node)
    for place, sink in enumerate(sinks):
        _offer(heap, field, sink, sink, sink_costs[place])
    swept = 0
    while heap.fill.size > 0:
        cost, node = pop(heap)
        swept += 1
        half = first_half(graph, node) if cost == field.costs[node, field.column] else NONE
        while half != NONE:
            _offer(heap, field, head(graph, half), node, cost + edge_cost(graph, field, half ^ 1))
            half = next_half(graph, half)
    return swept


@inline
def _offer(heap: Heap, field: Field, node: int, successor: int, cost: float) -> None:
    # Where rewards set the tolls, a sink ends the episode, so no way leads through one.
    if cost < field.costs[node, field.column] and not (
        len(field.tolls) and field.toward[node] == node
    ):
        field.costs[node, field.column], field.toward[node] = cost, successor
        push(heap, cost, node)


@inline
def _is_founded(graph: Graph, field: Field, node: int) -> bool:
    """Whether the edge that a node's cost rests on is still there, and no dearer."""
    successor = field.toward[node]
    if successor < 0 or successor == node:
        return True
    half, costs = find_half(graph, node, successor), field.costs[:, field.column]
    return bool(half != NONE and costs[successor] + edge_cost(graph, field, half) <= costs[node])


@helper
def _forget_dependents(graph: Graph, heap: Heap, field: Field, root: int) -> None:
    done = heap.fill.size
    _forget(heap, field, root)
    while done < heap.fill.size:
        node = heap.entries[done].node
        half = first_half(graph, node)
        while half != NONE:
            if field.toward[head(graph, half)] == node:
                _forget(heap, field, head(graph, half))
            half = next_half(graph, half)
        done += 1


@inline
def _forget(heap: Heap, field: Field, node: int) -> None:
    field.costs[node, field.column], field.toward[node] = np.inf, NONE
    push(heap, np.inf, node)  # an infinite key stays where it is put: at the end


@inline
def _take_best_neighbour(graph: Graph, field: Field, node: int) -> None:
    half = first_half(graph, node)
    while half != NONE:
        cost = field.costs[head(graph, half), field.column] + edge_cost(graph, field, half)
        if cost < field.costs[node, field.column]:
            field.costs[node, field.column], field.toward[node] = cost, head(graph, half)
        half = next_half(graph, half)
