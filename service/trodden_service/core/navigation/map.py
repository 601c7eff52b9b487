"""A navigation map: it owns the arrays, makes room in them, and hands them to the kernels."""

from collections.abc import Callable

import numpy as np

from trodden_service.core.arrays import Flags, Floats, Ints, Records
from trodden_service.core.navigation.cover import corner_cells, join_neighbours, perceive_cells
from trodden_service.core.navigation.dice import DICE
from trodden_service.core.navigation.graph import Graph, thread_all
from trodden_service.core.navigation.kdtree import new_tree
from trodden_service.core.navigation.lookout import CANDIDATES, nearest_visible_to_each
from trodden_service.core.navigation.marks import mark_row, take_marked
from trodden_service.core.navigation.nearest import nearest_nodes
from trodden_service.core.navigation.records import NONE, Record, record
from trodden_service.core.navigation.room import budget_for, world_with_room
from trodden_service.core.navigation.sight import Sight
from trodden_service.core.navigation.space import Space
from trodden_service.core.navigation.stream import Stream
from trodden_service.core.navigation.walking import measure_steps, tread_edges, walk
from trodden_service.core.navigation.walls import Walls
from trodden_service.core.navigation.world import WINDOW, World, find_cut_edges, reprice
from trodden_service.core.navigation.zones import Zones, no_zones
from trodden_service.core.ranking import NEIGHBOUR

CORNER_SPACING = 0.2  # in radii


class NavigationMap:
    def __init__(self, rules: Record, space: Space, graph: Graph, sight: Sight) -> None:
        self.dim = int(space["dim"])
        self.radius = float(rules["radius"])
        index = new_tree(space, graph.positions[: graph.size["nodes"]])
        found = np.zeros(2 * CANDIDATES, NEIGHBOUR)
        zones, dice, budget = no_zones(self.dim), record(DICE), budget_for(rules, sight)
        queue = np.empty(2**15 if rules["patient"] else 2**9, np.int32)
        window = np.zeros(WINDOW**3 if rules["patient"] else 0, np.int8)
        scratch = found, queue, window, np.zeros(self.dim)
        world = World(rules, space, graph, index, sight, zones, dice, budget, *scratch)
        self.world = world_with_room(world)
        self.stream = Stream.of(self.dim)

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

    def measure_steps(self, positions: Floats, first: Flags) -> tuple[Floats, float]:
        """Each row's step and their total. This changes only `stream`."""
        steps = np.empty(len(positions))
        return steps, measure_steps(self.world, self.stream, positions, first, steps)

    def walk(self, positions: Floats, steps: Floats) -> Ints:
        nodes = np.empty(len(positions), np.int64)
        self._to_the_end(walk, [self.stream], positions, steps, nodes)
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
        self.stream.resume(None)
        self._to_the_end(perceive_cells, [self.stream, owners], numbers)

    def tread_all_edges(self) -> None:
        self._to_the_end(tread_edges, [], np.arange(self.edge_count))

    def mend(self) -> None:
        """Join the nodes that see each other and have no short way, as after a wall comes down."""
        self._to_the_end(join_neighbours, [], np.arange(self.node_count))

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
            graph, kept = self.world.graph, self.edges[~cut]
            graph.edges[: len(kept)], graph.size["edges"] = kept, len(kept)
            take_marked(graph.unsaved_edges)
            thread_all(graph)
        return ~cut

    def replace_zones(self, zones: Zones, added: Zones) -> None:
        self.world = self.world.replace(zones=zones)
        reprice(self.world.graph, self.world.space, zones, added)

    def _to_the_end(self, work: Callable[..., int], fixed: list[object], *columns: Records) -> None:
        """Each time that a kernel stops, make room and give it the rest of the rows."""
        done = work(self.world, *fixed, *columns)
        while done < len(columns[0]):
            self.world = world_with_room(self.world)
            done += work(self.world, *fixed, *(column[done:] for column in columns))
