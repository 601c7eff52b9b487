"""All that the kernels know of a map, and the edits that keep its parts in step."""

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Flags, Floats, Records
from trodden_service.core.jit import helper, inline, lean_kernel
from trodden_service.core.navigation.graph import (
    Graph,
    append_edge,
    find_half,
    isolate,
    runs_this_way,
)
from trodden_service.core.navigation.kdtree import Tree, insert
from trodden_service.core.navigation.marks import mark
from trodden_service.core.navigation.records import NONE, Record, layout
from trodden_service.core.navigation.sight import Sight
from trodden_service.core.navigation.space import Space, copy_point, distance
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.walls import walls_block
from trodden_service.core.navigation.zones import Zones, toll

REACH = 2.0  # in radii: a node farther away is no neighbour, even if it is the nearest


WINDOW = 96  # cells along each side of the cube that a flood stays in

NO_LINKS, KLEINBERG, PREFERENTIAL = range(3)

RULES = layout(
    radius="f8",
    tolerance="f8",
    ground="i8",
    max_step="f8",  # 0: judged by each stream's pace
    reversible="?",
    patient="?",  # see `trail.wait`
    drop_axis="i8",
    drop_slope="f8",
    drift="f8",
    neighbour_drift="f8",
    drift_every="i8",
    link_model="i8",
    link_probability="f8",
    link_exponent="f8",
    link_epsilon="f8",
    seed="i8",
)


class World(Struct):
    rules: Record
    space: Space
    graph: Graph
    index: Tree
    sight: Sight
    zones: Zones
    dice: Record
    budget: Record  # see `room`
    found: Records  # the results of the last search
    queue: NDArray[np.int32]  # scratch for breadth-first searches
    window: NDArray[np.int8]  # scratch for `flood`
    spot: Floats  # scratch for one point


@helper
def add_node(world: World, point: Floats) -> int:
    graph = world.graph
    node: int = graph.size.nodes
    graph.size.nodes += 1
    copy_point(point, graph.positions[node])
    isolate(graph, node)
    insert(world.index, world.space, graph.positions, node)
    mark(graph.unsaved_nodes, node)
    mark(graph.reshaped, node)
    return node


@helper
def add_edge(world: World, source: int, target: int, long: bool, one_way: bool) -> None:
    edge = append_edge(world.graph, source, target, long, one_way)
    measure(world.graph, world.space, world.zones, edge)


@helper
def link(world: World, source: int, target: int, one_way: bool) -> None:
    """Make sure of a way from source to target, and unless `one_way`, of a way back."""
    graph = world.graph
    half = find_half(graph, source, target)
    if half == NONE:
        add_edge(world, source, target, False, one_way)
    elif graph.edges[half >> 1].one_way and not (one_way and runs_this_way(graph, half)):
        graph.edges[half >> 1].one_way = False
        measure(graph, world.space, world.zones, half >> 1)


@helper
def measure(graph: Graph, space: Space, zones: Zones, edge: int) -> None:
    """Bring a new or changed edge up to date, and note the change for storage and the planners."""
    row = graph.edges[edge]
    row.length = distance(space, graph.positions[row.ends[0]], graph.positions[row.ends[1]])
    mark(graph.unsaved_edges, edge)
    _price(graph, space, zones, edge)


@lean_kernel
def reprice(graph: Graph, space: Space, zones: Zones, added: Zones) -> None:
    """Only the edges that paid a toll before, or that meet an added zone, need all the zones."""
    for edge in range(graph.size.edges):
        row = graph.edges[edge]
        if row.cost != row.length or _toll_on(graph, space, added, edge) > 0:
            _price(graph, space, zones, edge)


@lean_kernel
def find_cut_edges(world: World, cut: Flags) -> None:
    for edge in range(len(cut)):
        ends, positions = world.graph.edges[edge].ends, world.graph.positions
        cut[edge] = walls_block(world.sight.walls, positions[ends[0]], positions[ends[1]])


@helper
def _price(graph: Graph, space: Space, zones: Zones, edge: int) -> None:
    row = graph.edges[edge]
    row.cost = row.length + _toll_on(graph, space, zones, edge)
    mark(graph.reshaped, row.ends[0])
    mark(graph.reshaped, row.ends[1])


@inline
def _toll_on(graph: Graph, space: Space, zones: Zones, edge: int) -> float:
    row = graph.edges[edge]
    source, target = row.ends[0], row.ends[1]
    start, end = graph.positions[source], graph.positions[target]
    return toll(zones, space, start, end, NONE if row.long else source, target)
