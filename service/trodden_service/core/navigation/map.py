"""A navigation map: it owns the arrays, makes room in them, and hands them to the kernels."""

import math
from collections.abc import Callable

import numpy as np

from trodden_service.core.arrays import Flags, Floats, Ints, Records
from trodden_service.core.navigation import cells, footprints
from trodden_service.core.navigation.cover import corner_cells, join_neighbours, perceive_cells
from trodden_service.core.navigation.graph import Graph, graph_with_room, new_graph
from trodden_service.core.navigation.kdtree import new_tree, tree_with_room
from trodden_service.core.navigation.nearest import nearest_nodes
from trodden_service.core.navigation.records import DICE, NONE, Record, layout, mark_row, record
from trodden_service.core.navigation.sight import CELLS, FOOTPRINTS, Sight
from trodden_service.core.navigation.space import Space
from trodden_service.core.navigation.trail import TRAIL_POINTS, Stream, new_stream
from trodden_service.core.navigation.walking import PIECE, measure_steps, tread_edges, walk
from trodden_service.core.navigation.walls import Walls
from trodden_service.core.navigation.world import (
    CANDIDATES,
    WINDOW,
    World,
    find_cut_edges,
    nearest_visible_to_each,
    reprice,
)
from trodden_service.core.navigation.zones import Zones, no_zones
from trodden_service.core.ranking import NEIGHBOUR

# The most that one piece of a step can add, and how many pieces the kernel last asked room for.
BUDGET = layout(nodes="i8", edges="i8", tiles="i8", footprints="i8", spare="i8", wanted="i8")

CORNER_SPACING = 0.2  # in radii


class NavigationMap:
    def __init__(self, rules: Record, space: Space, graph: Graph, sight: Sight) -> None:
        self.dim = int(space["dim"])
        self.radius = float(rules["radius"])
        index = new_tree(space, graph.positions[: graph.size["nodes"]])
        found = np.zeros(2 * CANDIDATES, NEIGHBOUR)
        zones, dice = no_zones(self.dim), record(DICE)
        queue = np.empty(2**15 if rules["patient"] else 2**9, np.int32)
        window = np.zeros(WINDOW**3 if rules["patient"] else 0, np.int8)
        scratch = found, queue, window, np.zeros(self.dim)
        self.world = World(rules, space, graph, index, sight, zones, dice, *scratch)
        self._budget = _budget_for(rules, sight)
        self._make_room()

    @property
    def node_count(self) -> int:
        return int(self.world.graph.size["nodes"])

    @property
    def edge_count(self) -> int:
        return int(self.world.graph.size["edges"])

    @property
    def positions(self) -> Floats:
        return self.world.graph.positions[: self.node_count]

    @property
    def edges(self) -> Records:
        return self.world.graph.edges[: self.edge_count]

    def heads(self, halves: Ints) -> Ints:
        return np.asarray(self.edges["ends"][halves >> 1, 1 - (halves & 1)], np.int64)

    def has_edge(self, source: int, target: int) -> bool:
        ends = self.edges["ends"]
        return bool((ends[(ends == source)[:, ::-1]] == target).any())

    def pin(self, node: int) -> None:
        self.world.graph.nodes["pinned"][node] = True
        mark_row(self.world.graph.unsaved_nodes, node)

    def measure_steps(
        self, stream: Stream, positions: Floats, first: Flags
    ) -> tuple[Floats, float]:
        """Each row's step and their total. This changes only the stream."""
        steps = np.empty(len(positions))
        return steps, measure_steps(
            self.world.rules, self.world.space, stream, positions, first, steps
        )

    def walk(self, stream: Stream, positions: Floats, steps: Floats) -> Ints:
        nodes, scratch = np.empty(len(positions), np.int64), np.empty((2, self.dim))
        self._to_the_end(
            lambda rest: walk(
                self.world, self._budget, stream, positions[rest], steps[rest], nodes[rest], scratch
            ),
            len(positions),
        )
        return nodes

    def cover(self) -> None:
        """Put nodes at the corners of the grid's walls, and then over the rest of it."""
        rules, blocked = self.world.rules, self.world.sight.walls.blocked
        usual, count = rules.copy(), self.node_count
        visits = self.world.graph.nodes["visits"][:count].copy()
        pulls = self.world.graph.pulls[:count].copy()
        rules["drift"] = rules["neighbour_drift"] = rules["patient"] = 0
        rules["radius"] = CORNER_SPACING * self.radius
        self._perceive_cells(corner_cells(blocked))
        rules["radius"] = self.radius
        self._perceive_cells(np.flatnonzero(~blocked))
        # No agent was there, so nothing counts as a visit.
        for name in ("drift", "neighbour_drift", "patient"):
            rules[name] = usual[name]
        graph = self.world.graph
        graph.nodes["visits"], graph.pulls[:] = 0, 0
        graph.nodes["visits"][:count], graph.pulls[:count] = visits, pulls

    def _perceive_cells(self, numbers: Ints) -> None:
        owners = np.full(self.world.sight.walls.blocked.size, NONE)
        stream = new_stream(self.dim)
        self._to_the_end(
            lambda rest: perceive_cells(self.world, self._budget, stream, numbers[rest], owners),
            len(numbers),
        )

    def tread_all_edges(self) -> None:
        edges = np.arange(self.edge_count)
        self._to_the_end(
            lambda rest: tread_edges(self.world, self._budget, edges[rest]), len(edges)
        )

    def mend(self) -> None:
        """Join the nodes that see each other and have no short way, as after a wall comes down."""
        nodes = np.arange(self.node_count)
        self._to_the_end(
            lambda rest: join_neighbours(self.world, self._budget, nodes[rest]), len(nodes)
        )

    def nearest(self, points: Floats, k: int, visible: bool) -> tuple[Ints, Floats]:
        world = self.world
        if not visible:
            return nearest_nodes(world.index, world.space, self.positions, points, k)
        nodes, distances = np.empty((len(points), k), np.int64), np.empty((len(points), k))
        nearest_visible_to_each(world, points, nodes, distances)
        return nodes, distances

    def replace_walls(self, walls: Walls) -> Flags:
        """Remove the edges that the new walls cut, and return which edges were kept."""
        self.world = self.world.replace(sight=self.world.sight.replace(walls=walls))
        cut = np.empty(self.edge_count, np.bool_)
        find_cut_edges(self.world, cut)
        if cut.any():
            graph, count = self.world.graph, self.node_count
            smaller = new_graph(graph.positions, graph.pulls, graph.nodes[:count], self.edges[~cut])
            self.world = self.world.replace(
                graph=smaller.replace(unsaved_nodes=graph.unsaved_nodes)
            )
            self._make_room()
        return ~cut

    def replace_zones(self, zones: Zones, added: Zones) -> None:
        self.world = self.world.replace(zones=zones)
        reprice(self.world.graph, self.world.space, zones, added)

    def _to_the_end(self, work: Callable[[slice], int], rows: int) -> None:
        done = work(slice(None))
        while done < rows:
            self._make_room()
            done += work(slice(done, None))

    def _make_room(self) -> None:
        world, budget, sight = self.world, self._budget, self.world.sight
        pieces = max(int(budget["wanted"]), 8)
        graph = graph_with_room(
            world.graph,
            self.node_count + budget["nodes"] * pieces + budget["spare"],
            self.edge_count + budget["edges"] * pieces + budget["spare"],
        )
        tiles = sight.cells.lattice["tiles"] + budget["tiles"] * pieces
        prints = sight.footprints.track["count"] + budget["footprints"] * pieces
        sight = sight.replace(
            cells=cells.cells_with_room(sight.cells, tiles),
            footprints=footprints.footprints_with_room(sight.footprints, prints),
        )
        index = tree_with_room(world.index, len(graph.nodes))
        self.world = world.replace(graph=graph, index=index, sight=sight)


def _budget_for(rules: Record, sight: Sight) -> Record:
    dim, tolerance = int(sight.space["dim"]), float(rules["tolerance"])
    piece = PIECE * float(rules["radius"])
    # Over time each piece leaves at most two points of trail, and the spare covers those in hand.
    budget = record(BUDGET, nodes=3, edges=7, spare=2 * TRAIL_POINTS)
    if rules["ground"] == CELLS:
        # A tile is four or more cells wide, and a period can make cells half as wide.
        crossed = dim * (piece / cells.cell_side(dim, tolerance) / 2 + 1)
        budget["tiles"] = math.ceil(crossed) * 2**dim
    elif rules["ground"] == FOOTPRINTS:
        budget["footprints"] = math.ceil(piece / (footprints.SPACING * tolerance)) + 1
    return budget
