"""Compiled walks over a graph. Unlike igraph's, they let other threads run meanwhile."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Ints
from trodden_service.core.jit import helper, kernel

Ids = NDArray[np.int32]


class Adjacency(NamedTuple):
    """A simple undirected graph. Node i's neighbours are `neighbours[starts[i]:starts[i + 1]]`."""

    starts: Ids
    neighbours: Ids


def warm_up() -> None:
    lone_node = Adjacency(np.zeros(2, np.int32), np.zeros(0, np.int32))
    flood(lone_node, np.zeros(1, np.int32))
    count_triangles(lone_node)


@helper
def _visit_next_ring(
    graph: Adjacency, queue: Ids, head: int, tail: int, unseen: NDArray[np.uint8]
) -> int:
    """Queue the unseen neighbours of `queue[head:tail]`, and return the new tail."""
    for slot in range(head, tail):
        node = np.uint32(queue[slot])
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            # Whether a neighbour is new cannot be predicted, so there is no branch on it.
            neighbour = np.uint32(graph.neighbours[np.uint32(arc)])
            queue[np.uint64(tail)] = neighbour
            tail += unseen[neighbour]
            unseen[neighbour] = 0
    return tail


@kernel
def flood(graph: Adjacency, sources: Ids) -> tuple[Ids, Ints, Ints]:
    """Search breadth first from each source that no earlier search has reached.

    Returns the nodes in the order they were reached, how many each source reached, and how many
    lay at each number of hops.
    """
    count = len(graph.starts) - 1
    queue = np.empty(count + 1, np.int32)
    unseen = np.ones(count, np.uint8)
    reached = np.zeros(len(sources), np.int64)
    rings = np.empty(count, np.int64)
    head = tail = depth = 0
    for index, source in enumerate(sources):
        queue[tail] = source
        tail += unseen[source]
        unseen[source] = 0
        hops = 0
        while head < tail:
            if hops == depth:
                rings[depth] = 0
                depth += 1
            rings[hops] += tail - head
            reached[index] += tail - head
            head, tail = tail, _visit_next_ring(graph, queue, head, tail, unseen)
            hops += 1
    return queue[:tail], reached, rings[:depth]


@kernel
def count_triangles(graph: Adjacency) -> Ints:
    """How many triangles each node is in. Each is found once, from its best connected corner."""
    starts, neighbours = graph
    triangles = np.zeros(len(starts) - 1, np.int64)
    neighbour_of = np.full(len(triangles), -1, np.int32)
    for first in range(len(triangles)):
        for arc in range(starts[first], starts[first + 1]):
            neighbour_of[neighbours[arc]] = first
        for arc in range(starts[first], starts[first + 1]):
            second = neighbours[arc]
            if _rank(starts, second) > _rank(starts, first):
                continue
            for onward in range(starts[second], starts[second + 1]):
                third = neighbours[onward]
                if neighbour_of[third] == first and _rank(starts, third) < _rank(starts, second):
                    triangles[first] += 1
                    triangles[second] += 1
                    triangles[third] += 1
    return triangles


@helper
def _rank(starts: Ids, node: int) -> np.int64:
    """Order nodes by degree, and then by id."""
    return np.int64(starts[node + 1] - starts[node]) * len(starts) + node
