"""Routes and plans over a map that keeps changing. Nothing here is stored."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records, with_room
from trodden_service.core.navigation.access import DOORS
from trodden_service.core.navigation.fields import NO_TOLLS, Field, sweep
from trodden_service.core.navigation.goal_nodes import find_goal_nodes
from trodden_service.core.navigation.landmarks import Landmarks
from trodden_service.core.navigation.map import NavigationMap
from trodden_service.core.navigation.marks import Backlog, take_marked
from trodden_service.core.navigation.moves import list_moves, locate
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.routes import ROUTE, Desk, find_routes, new_desk
from trodden_service.core.navigation.steering import Course, steer

PLANS_KEPT = 32


class Way(NamedTuple):
    length: float
    waypoints: Floats
    nodes: Ints
    unverified: list[int]


class Sinks(NamedTuple):
    nodes: Ints
    costs: Floats  # what is still to pay from each


class Plan(NamedTuple):
    field: Field
    sinks: Sinks
    backlog: Backlog


def empty_field(rows: int, tolls: Floats = NO_TOLLS) -> Field:
    return Field(np.full((rows, 1), np.inf), 0, np.full(rows, NONE, np.int32), tolls, 0.0)


def _ways_on(desk: Desk, routes: Records) -> Iterator[Way | None]:
    points_start = nodes_start = 0
    for length, points_end, nodes_end, off_start, off_end in routes.tolist():
        if length == np.inf:
            yield None
            continue
        waypoints = desk.line.points[points_start:points_end].copy()
        unverified = sorted({*[0] * off_start, *[len(waypoints) - 2] * off_end})
        yield Way(length, waypoints, desk.nodes[nodes_start:nodes_end].copy(), unverified)
        points_start, nodes_start = points_end, nodes_end


class Planner:
    def __init__(self, chart: NavigationMap) -> None:
        self._map = chart
        self._desk: Desk | None = None
        self._desk_fits = (0, 0)
        self._landmarks = Landmarks()
        self._plans: dict[str, Plan] = {}  # the most recently used is last

    @property
    def desk(self) -> Desk:
        graph = self._map.world.graph
        if self._desk is None or self._desk_fits != (len(graph.nodes), len(graph.edges)):
            self._desk, self._desk_fits = new_desk(graph), (len(graph.nodes), len(graph.edges))
        return self._desk

    def _note_changes(self) -> None:
        reshaped = self._map.world.graph.reshaped
        if reshaped[0]:
            changed = take_marked(reshaped)
            self._landmarks.backlog.add(changed)
            for plan in self._plans.values():
                plan.backlog.add(changed)

    def routes(self, starts: Floats, ends: Floats, straight: bool) -> Iterator[Way | None]:
        world, desk = self._map.world, self.desk
        self._note_changes()
        table = self._landmarks.table_for(world.graph, desk.search.heap, len(starts))
        if table is not desk.search.landmarks:
            self._desk = desk = desk.replace(search=desk.search.replace(landmarks=table))
        while len(starts):
            routes = np.empty(len(starts), ROUTE)
            done = find_routes(world, desk, starts, ends, straight, routes)
            yield from _ways_on(desk, routes[:done])
            starts, ends = starts[done:], ends[done:]

    def goal_sinks(self, centre: Floats, radius: float) -> Sinks:
        """The nodes in a goal or, if there are none, those that it is entered from."""
        self._note_changes()
        desk = self.desk
        count = find_goal_nodes(self._map.world, desk, centre, radius)
        if count:
            return Sinks(np.sort(desk.nodes[:count]), np.zeros(count))
        doors = desk.end.doors[: desk.end.state["doors"]]
        return Sinks(doors["node"].copy(), np.maximum(doors["cost"] - radius, 0))

    def goal_approach(self) -> Floats:
        """The corners of any bent way into the goal whose sinks were just found."""
        end = self.desk.end
        is_bent = end.state["points"] > 1 and end.state["edge"] == NONE
        return end.points[: end.state["points"] if is_bent else 0].copy()

    def plan(self, name: str, sinks: Sinks) -> Field:
        """The cheapest way from every node to these sinks, mending the last plan of that name."""
        self._note_changes()
        graph, plan = self._map.world.graph, self._plans.pop(name, None)
        rows = len(graph.nodes)
        if plan is None or not all(map(np.array_equal, plan.sinks, sinks)):
            plan = Plan(self.new_field(sinks), sinks, Backlog())
        elif plan.backlog:
            costs = with_room(plan.field.costs, rows, np.inf)
            toward = with_room(plan.field.toward, rows, NONE)
            plan = plan._replace(field=plan.field._replace(costs=costs, toward=toward))
            sweep(graph, self.desk.search.heap, plan.field, plan.backlog.take(), *sinks)
        self._plans[name] = plan
        if len(self._plans) > PLANS_KEPT:
            del self._plans[next(iter(self._plans))]
        return plan.field

    def new_field(self, sinks: Sinks, tolls: Floats = NO_TOLLS) -> Field:
        self._note_changes()
        field = empty_field(self._map.node_count, tolls)
        sweep(self._map.world.graph, self.desk.search.heap, field, sinks.nodes[:0], *sinks)
        return field

    def locate(self, positions: Floats) -> Ints:
        nodes = np.empty(len(positions), np.int64)
        locate(self._map.world, self.desk.start, positions, nodes)
        return nodes

    def count_moves(self, nodes: Ints) -> Ints:
        """The running total of the open halves that leave these nodes."""
        ends = np.empty(len(nodes), np.int64)
        list_moves(self._map.world.graph, nodes, nodes[:0], ends)
        return ends

    def moves(self, nodes: Ints, ends: Ints) -> Ints:
        """Those halves, given what `count_moves` returned."""
        halves = np.empty(ends[-1] if len(ends) else 0, np.int64)
        list_moves(self._map.world.graph, nodes, halves, ends)
        return halves

    def steer(self, field: Field, course: Course, positions: Floats, doors: int = DOORS) -> Floats:
        """The point to head for from each position, or NaN where there is no way."""
        targets = np.empty(positions.shape)
        steer(self._map.world, self.desk, field, course, doors, positions, targets)
        return targets
