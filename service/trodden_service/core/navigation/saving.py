"""A navigation map as stored arrays, and back. Indexes and adjacency are worked out again."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from trodden_service.core.arrays import Ints, Records
from trodden_service.core.navigation import cells
from trodden_service.core.navigation.footprints import new_footprints
from trodden_service.core.navigation.graph import Graph, new_graph, thread_all
from trodden_service.core.navigation.map import NavigationMap
from trodden_service.core.navigation.marks import take_marked
from trodden_service.core.navigation.records import Record
from trodden_service.core.navigation.sight import Sight
from trodden_service.core.navigation.space import Space
from trodden_service.core.navigation.walls import Walls
from trodden_service.core.state import EDGE, Patch, State, node_dtype


@cache
def _details_dtype(dim: int) -> np.dtype[Any]:
    return np.dtype([("pull", "<f8", (dim,)), ("tried", "<i8"), ("pinned", "?")])


def blank_state(dim: int, nodes: int = 0, edges: int = 0) -> State:
    return {
        "nodes": np.zeros(nodes, node_dtype(dim)),
        "node_details": np.zeros(nodes, _details_dtype(dim)),
        "edges": np.zeros(edges, EDGE),
        "tiles": np.zeros(0, cells.TILE),
        "footprints": np.zeros((0, dim)),
    }


def load(rules: Record, space: Space, walls: Walls, state: State) -> NavigationMap:
    sight = Sight(
        rules,
        space,
        cells.new_cells(space, rules["tolerance"], state["tiles"].astype(cells.TILE, copy=False)),
        new_footprints(space, rules["tolerance"], state["footprints"].copy()),
        walls,
    )
    return NavigationMap(rules, space, _load_graph(state), sight)


def _load_graph(state: State) -> Graph:
    stored, details = state["edges"], state["node_details"]
    graph = new_graph(state["nodes"]["position"].shape[1], len(details), len(stored))
    nodes, edges = graph.nodes[: len(details)], graph.edges[: len(stored)]
    graph.positions[: len(nodes)] = state["nodes"]["position"]
    graph.pulls[: len(nodes)] = details["pull"]
    nodes["visits"] = state["nodes"]["visits"]
    nodes["tried"], nodes["pinned"] = details["tried"], details["pinned"]
    edges["ends"][:, 0], edges["ends"][:, 1] = stored["source"], stored["target"]
    edges["length"] = edges["cost"] = stored["length"]
    edges["long"], edges["one_way"] = stored["long"], stored["one_way"]
    thread_all(graph)
    return graph


def node_rows(graph: Graph, ids: Ints | slice) -> Records:
    positions = graph.positions[ids]
    rows = np.empty(len(positions), node_dtype(positions.shape[1]))
    rows["position"], rows["visits"] = positions, graph.nodes["visits"][ids]
    return rows


def _detail_rows(graph: Graph, ids: Ints | slice) -> Records:
    pulls = graph.pulls[ids]
    rows = np.empty(len(pulls), _details_dtype(pulls.shape[1]))
    rows["pull"], rows["tried"] = pulls, graph.nodes["tried"][ids]
    rows["pinned"] = graph.nodes["pinned"][ids]
    return rows


def edge_rows(graph: Graph, ids: Ints | slice) -> Records:
    edges = graph.edges[ids] if isinstance(ids, slice) else graph.edges.take(ids)
    rows = np.empty(len(edges), EDGE)
    rows["source"], rows["target"] = edges["ends"].T
    rows["length"], rows["long"], rows["one_way"] = edges["length"], edges["long"], edges["one_way"]
    return rows


def whole_state(chart: NavigationMap) -> State:
    graph, sight = chart.world.graph, chart.world.sight
    return {
        "nodes": node_rows(graph, slice(chart.node_count)),
        "node_details": _detail_rows(graph, slice(chart.node_count)),
        "edges": edge_rows(graph, slice(chart.edge_count)),
        "tiles": sight.cells.tiles[: sight.cells.lattice["tiles"]],
        "footprints": sight.footprints.points[: sight.footprints.track["count"]],
    }


def take_patches(chart: NavigationMap) -> Iterator[tuple[str, Patch]]:
    graph, sight = chart.world.graph, chart.world.sight
    if graph.unsaved_nodes[0]:
        ids = take_marked(graph.unsaved_nodes)
        yield "nodes", Patch(chart.node_count, ids, node_rows(graph, ids))
        yield "node_details", Patch(chart.node_count, ids, _detail_rows(graph, ids))
    if graph.unsaved_edges[0]:
        ids = take_marked(graph.unsaved_edges)
        yield "edges", Patch(chart.edge_count, ids, edge_rows(graph, ids))
    if sight.cells.unsaved[0]:
        tiles = sight.cells.tiles[: sight.cells.lattice["tiles"]]
        yield "tiles", Patch.of(tiles, take_marked(sight.cells.unsaved))
    track = sight.footprints.track
    if track["saved"] < track["count"]:
        ids, track["saved"] = np.arange(track["saved"], track["count"]), track["count"]
        yield "footprints", Patch.of(sight.footprints.points[: track["count"]], ids)
