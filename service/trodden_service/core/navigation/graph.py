"""The graph in arrays.

Edge e has two halves: 2e leaves its first end and 2e + 1 its second. A node's halves form a linked
list, newest edge first, so a graph that is loaded lists them as the one that was saved did.
"""

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Records, roomy, with_room
from trodden_service.core.jit import helper, inline, lean_kernel
from trodden_service.core.navigation.marks import Marks, mark, no_marks
from trodden_service.core.navigation.records import NONE, Record, layout, record
from trodden_service.core.navigation.structs import Struct

SIZE = layout(nodes="i8", edges="i8", long_links="i8")
NODE = layout(
    visits="i8",
    tried="i8",  # a bit for each lane that explorers are done with
    first_half="i4",
    long_links="i4",
    leader="i4",  # leader and followers are a union-find forest of the components
    followers="i4",
    queued="?",  # scratch for breadth-first searches
    pinned="?",  # does not drift
)
# `cost` is the length plus the price of any zones on the way, and infinite where one is closed.
LINK = layout(ends=("i4", 2), next_half=("i4", 2), length="f8", cost="f8", long="?", one_way="?")


class Graph(Struct):
    size: Record
    positions: Floats
    pulls: Floats  # the drift that each node has gathered and not yet made
    nodes: Records
    edges: Records
    long_links: NDArray[np.int32]
    unsaved_nodes: Marks
    unsaved_edges: Marks
    reshaped: Marks  # nodes whose edges changed since the planners last looked


def new_graph(dim: int, nodes: int, edges: int) -> Graph:
    """Blank rows, with some to spare. Fill in their stored columns, and then call `thread_all`."""
    points, rows = np.zeros((0, dim)), (np.zeros(0, NODE), np.zeros(0, LINK), np.zeros(0, np.int32))
    size, marks = record(SIZE, nodes=nodes, edges=edges), (no_marks() for _ in range(3))
    return graph_with_room(Graph(size, points, points, *rows, *marks), roomy(nodes), roomy(edges))


def graph_with_room(graph: Graph, nodes: int, edges: int) -> Graph:
    node_rows, edge_rows = with_room(graph.nodes, nodes), with_room(graph.edges, edges)
    return Graph(
        graph.size,
        with_room(graph.positions, len(node_rows)),
        with_room(graph.pulls, len(node_rows)),
        node_rows,
        edge_rows,
        with_room(graph.long_links, len(node_rows)),
        with_room(graph.unsaved_nodes, len(node_rows) + 1),
        with_room(graph.unsaved_edges, len(edge_rows) + 1),
        with_room(graph.reshaped, len(node_rows) + 1),
    )


@lean_kernel
def thread_all(graph: Graph) -> None:
    """Work out all that is not stored."""
    graph.size.long_links = 0
    for node in range(graph.size.nodes):
        isolate(graph, node)
    for edge in range(graph.size.edges):
        _thread(graph, edge)


@inline
def head(graph: Graph, half: int) -> int:
    return int(graph.edges[half >> 1].ends[1 - (half & 1)])


@inline
def first_half(graph: Graph, node: int) -> int:
    return int(graph.nodes[node].first_half)


@inline
def next_half(graph: Graph, half: int) -> int:
    return int(graph.edges[half >> 1].next_half[half & 1])


@inline
def runs_this_way(graph: Graph, half: int) -> bool:
    return half & 1 == 0 or not graph.edges[half >> 1].one_way


@inline
def cost_along(graph: Graph, half: int) -> float:
    return float(graph.edges[half >> 1].cost) if runs_this_way(graph, half) else np.inf


@inline
def find_half(graph: Graph, source: int, target: int) -> int:
    half = first_half(graph, source)
    while half != NONE and head(graph, half) != target:
        half = next_half(graph, half)
    return half


@inline
def component(graph: Graph, node: int) -> int:
    while graph.nodes[node].leader != node:
        node = graph.nodes[node].leader
    return node


@inline
def isolate(graph: Graph, node: int) -> None:
    row = graph.nodes[node]
    row.first_half, row.long_links, row.leader, row.followers = NONE, 0, node, 1


@inline
def append_edge(graph: Graph, source: int, target: int, long: bool, one_way: bool) -> int:
    edge: int = graph.size.edges
    row = graph.edges[edge]
    row.ends[0], row.ends[1], row.long, row.one_way = source, target, long, one_way
    graph.size.edges += 1
    _thread(graph, edge)
    return edge


@inline
def hand_over(graph: Graph, half: int, newcomer: int) -> None:
    """Move the end of an edge that this half leaves from to a node that has no edges yet."""
    edge, side = graph.edges[half >> 1], half & 1
    owner = edge.ends[side]
    before = first_half(graph, owner)
    if before == half:
        graph.nodes[owner].first_half = edge.next_half[side]
    else:
        while next_half(graph, before) != half:
            before = next_half(graph, before)
        graph.edges[before >> 1].next_half[before & 1] = edge.next_half[side]
    edge.ends[side], edge.next_half[side] = newcomer, NONE
    graph.nodes[newcomer].first_half = half
    mark(graph.reshaped, owner)


@helper
def _thread(graph: Graph, edge: int) -> None:
    row = graph.edges[edge]
    for side in range(2):
        node = graph.nodes[row.ends[side]]
        row.next_half[side], node.first_half = node.first_half, 2 * edge + side
        node.long_links += row.long
    if row.long:
        graph.long_links[graph.size.long_links] = edge
        graph.size.long_links += 1
    large, small = component(graph, row.ends[1]), component(graph, row.ends[0])
    if large != small:
        if graph.nodes[large].followers < graph.nodes[small].followers:
            large, small = small, large
        graph.nodes[small].leader = large
        graph.nodes[large].followers += graph.nodes[small].followers
