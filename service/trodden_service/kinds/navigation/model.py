"""A navigation map's answers to the protocol's calls."""

from itertools import count, pairwise
from typing import Any

import numpy as np

from trodden.errors import Conflict, InvalidInput, NotFound, TooLarge
from trodden.protocol import limits
from trodden.protocol.messages import (
    ActionQuery,
    Actions,
    Nearest,
    NearestQuery,
    Observations,
    QValues,
    ValueQuery,
)
from trodden.protocol.navigation import (
    Closed,
    Gate,
    Goal,
    Goals,
    LearningCurve,
    NavigationSpec,
    Network,
    Route,
    RouteQuery,
    Routes,
    Size,
    Stuck,
    Training,
    Walls,
    Zone,
    Zones,
)
from trodden_service.core.arrays import Ints, Records
from trodden_service.core.navigation import saving
from trodden_service.core.navigation.space import distance_between, shifts
from trodden_service.core.navigation.trail import cursor_of, new_stream
from trodden_service.core.navigation.walking import PIECE
from trodden_service.core.state import Changes, State
from trodden_service.kinds.base import Model, NodeValues
from trodden_service.kinds.navigation import checks
from trodden_service.kinds.navigation.geometry import Geometry
from trodden_service.kinds.navigation.holdings import Q_TABLE, Holdings
from trodden_service.kinds.navigation.network import network_state
from trodden_service.kinds.navigation.solvers import (
    GoalSolver,
    LearnedSolver,
    PlanSolver,
    RewardSolver,
    Solver,
)

# The gate that a stuck agent puts up, in radii
GATE_AHEAD = 0.05
GATE_RADIUS = 0.5


class NavigationModel(Model):
    kind = "navigation"

    def __init__(self, spec: NavigationSpec, state: State) -> None:
        self._spec = spec
        self._geometry = Geometry(spec)
        self._held = Holdings(spec, self._geometry, state)
        self._solvers: dict[str | None, Solver] = {}  # void after any change

    @classmethod
    def warm_up(cls) -> None:
        from trodden_service.kinds.navigation.warm_up import use_every_kernel

        use_every_kernel(cls)

    @classmethod
    def check_state(cls, spec: NavigationSpec, state: State) -> None:
        checks.check_state(spec, state)

    def check_cursor(self, cursor: bytes) -> None:
        checks.check_cursor(cursor, self._spec.dim, self._held.chart.node_count)

    def state(self) -> State:
        return self._held.state()

    def take_changes(self) -> Changes:
        return self._held.take_changes()

    def graph(self) -> tuple[Records, Records]:
        chart = self._held.chart
        nodes = saving.node_rows(chart.world.graph, slice(chart.node_count))
        return nodes, saving.edge_rows(chart.world.graph, slice(chart.edge_count))

    def own_stats(self) -> dict[str, Any]:
        edges = self._held.chart.edges
        return {
            "one_way_edges": int(edges["one_way"].sum()),
            "closed_edges": int(np.isinf(edges["cost"]).sum()),
        }

    # Growing

    def observe(self, batch: Observations, cursor: bytes | None) -> tuple[Ints, bytes]:
        held, rows = self._held, len(batch.positions)
        if self._spec.visibility == "walls" and held.walls is None:
            raise Conflict("this map's visibility is walls, and it has none yet: upload them first")
        positions, stream = (
            self._geometry.places(batch.positions),
            new_stream(self._spec.dim, cursor),
        )
        first = np.zeros(rows, np.bool_) if batch.first is None else batch.first
        steps, walked = held.chart.measure_steps(stream, positions, first)
        self._check_growth(rows, walked)

        self._solvers.clear()
        nodes = held.chart.walk(stream, positions, steps)
        held.explorer.observations += rows
        if (
            rows
            and held.chart.node_count
            and (batch.rewards is not None or batch.terminated is not None)
        ):
            rewards = np.zeros(rows) if batch.rewards is None else batch.rewards
            ended = np.zeros(rows, np.bool_) if batch.terminated is None else batch.terminated
            held.ledger.credit(nodes, positions, steps, rewards, ended)
        return nodes, cursor_of(stream)

    def _check_growth(self, points: float, length: float = 0.0) -> None:
        radii = length / self._spec.radius
        # Above three dimensions a step costs more, and it leaves more behind.
        if radii > (most := limits.RADII_WALKED // max(1, self._spec.dim - 2)):
            raise TooLarge(
                f"this request covers {radii:,.0f} radii of path, and the limit is {most:,}: "
                "send it in parts, or use a larger radius"
            )
        if self._held.chart.node_count + points + radii / PIECE > limits.NODES:
            raise TooLarge(f"this could take the map past its limit of {limits.NODES:,} nodes")

    def set_walls(self, walls: Walls) -> Size:
        self._held.replace_walls(walls)
        return self._changed()

    def walls(self) -> Walls | None:
        return self._held.walls

    def cover(self) -> Size:
        grid = self._held.walls and self._held.walls.grid
        if not grid or self._spec.visibility == "trodden":
            raise Conflict("only a map whose visibility is walls, given as a grid, can be covered")
        if self._spec.dim != 2 or not self._spec.reversible:
            raise Conflict("only a reversible map of dimension 2 can be covered")
        per_cell = (grid.resolution / self._spec.radius) ** 2 * np.prod(self._spec.scale or 1)
        self._check_growth(float(np.count_nonzero(~grid.blocked) * min(1, 2 * per_cell)))
        self._held.chart.cover()
        return self._changed()

    def set_network(self, network: Network) -> Size:
        held = self._held
        if held.chart.node_count:
            raise Conflict("a network can only start an empty map, and this one has nodes")
        state = network_state(network, self._geometry, self._spec.dim)
        keeps_ground = self._spec.visibility == "trodden"
        self._check_growth(len(state["nodes"]), keeps_ground * state["edges"]["length"].sum())
        held.load_graph(state)
        if held.walls:
            held.replace_walls(held.walls)
        held.chart.tread_all_edges()
        held.save(*state)
        return self._changed()

    def _changed(self) -> Size:
        self._solvers.clear()
        return Size(nodes=self._held.chart.node_count, edges=self._held.chart.edge_count)

    # Asking

    def nearest(self, query: NearestQuery) -> Nearest:
        points = self._geometry.points(query.positions)
        nodes, distances = self._held.chart.nearest(points, query.k, query.visible)
        return Nearest.model_construct(nodes=nodes, distances=distances)

    def routes(self, query: RouteQuery) -> Routes:
        if len(query.starts) > limits.ROUTES:
            raise TooLarge(f"one request may ask for at most {limits.ROUTES:,} routes")
        starts, ends = (
            self._geometry.points(query.starts, "starts"),
            self._geometry.points(query.ends, "ends"),
        )
        routes: list[Route | None] = []
        for row, way in enumerate(self._held.planner.routes(starts, ends, query.straighten)):
            if way and self._spec.period:
                way.waypoints[0], way.waypoints[-1] = query.starts[row], query.ends[row]
            routes.append(way and Route.model_construct(**way._asdict()))
        return Routes.model_construct(routes=routes)

    def q_values(self, query: ValueQuery) -> QValues:
        solver, planner = self._solver_for(query), self._held.planner
        halves, ends = planner.moves(planner.locate(self._geometry.points(query.positions)))
        values = solver.values(halves)
        leads_on = np.isfinite(values)
        values, targets = values[leads_on], self._held.chart.heads(halves[leads_on])
        cuts = list(pairwise([0, *np.concatenate([[0], leads_on.cumsum()])[ends].tolist()]))
        return QValues.model_construct(
            q=[values[start:end] for start, end in cuts],
            targets=[targets[start:end] for start, end in cuts],
        )

    def actions(self, query: ActionQuery) -> Actions:
        positions = self._geometry.points(query.positions)
        if query.policy:
            raise InvalidInput("policy is for som and dsom maps. Here, ask with explore or a goal")
        if query.agents is not None and len(query.agents) != len(positions):
            raise InvalidInput(
                f"there are {len(query.agents)} agents but {len(positions)} positions"
            )
        if not query.explore:
            targets = self._solver_for(query).targets(positions)
        elif len(positions) > limits.EXPLORERS:
            raise TooLarge(f"at most {limits.EXPLORERS:,} agents may explore in one request")
        elif query.goal is None:
            targets = self._held.explorer.targets(positions, query.agents)
        else:  # make for the goal where a way is known, and look for one elsewhere
            targets = self._solver_for(query).targets(positions)
            lost = np.flatnonzero(np.isnan(targets[:, 0]))
            agents = query.agents and [query.agents[row] for row in lost]
            targets[lost] = self._held.explorer.targets(positions[lost], agents)
        no_way = np.isnan(targets[:, 0]).tolist()
        return Actions.model_construct(
            actions=[
                None if is_lost else target for target, is_lost in zip(targets, no_way, strict=True)
            ]
        )

    def node_values(self, goal: str | None) -> NodeValues:
        return NodeValues(self._solver(goal).node_values())

    def _solver_for(self, query: ValueQuery) -> Solver:
        if query.interpolation not in (None, "bmu"):
            raise InvalidInput(f"a navigation map has no {query.interpolation} interpolation")
        if query.goal is None and self._held.notes.goals and len(self._held.ledger.rows) == 0:
            raise InvalidInput(f"no rewards were reported, so name a goal: {self._goal_names()}")
        return self._solver(query.goal)

    def _solver(self, name: str | None) -> Solver:
        held = self._held
        if name not in self._solvers:
            self._solvers = {
                name: RewardSolver(held.chart, held.planner, held.ledger)
                if name is None
                else self._goal_solver(name)
            }
        return self._solvers[name]

    # Goals

    def goals(self) -> Goals:
        return Goals(goals=dict(self._held.notes.goals))

    def set_goal(self, name: str, goal: Goal) -> Goal:
        goals = self._held.notes.goals
        self._geometry.point(goal.position, "position")
        goal = goal.model_copy(update={"radius": goal.radius or self._spec.radius})
        if name not in goals and len(goals) >= limits.GOALS:
            raise TooLarge(f"a map may have at most {limits.GOALS:,} goals")
        if goals.get(name) != goal:
            goals[name] = goal
            self._forget_learning(name)
        return goal

    def delete_goal(self, name: str) -> None:
        self._goal(name)
        del self._held.notes.goals[name]
        self._forget_learning(name)

    def train(self, name: str, training: Training) -> LearningCurve:
        held, solver = self._held, self._goal_solver(name)
        if held.chart.node_count == 0:
            raise Conflict("the map has no nodes to train on: observe first")
        so_far = held.notes.episodes.get(name, 0)
        episodes = solver.train(training, so_far)
        held.notes.episodes[name] = so_far + training.episodes
        held.save("notes")
        if isinstance(solver, LearnedSolver):
            held.q_tables[name] = solver.table[: held.chart.edge_count]
            held.save(Q_TABLE + name)
        self._changed()
        return LearningCurve(
            reached=episodes["reached"],
            decisions=episodes["decisions"],
            distances=episodes["distance"],
        )

    def _goal(self, name: str) -> Goal:
        if name not in self._held.notes.goals:
            raise NotFound(f"there is no goal named {name!r}. The map has: {self._goal_names()}")
        return self._held.notes.goals[name]

    def _goal_names(self) -> str:
        return ", ".join(list(self._held.notes.goals)[:20]) or "none"

    def _goal_solver(self, name: str) -> GoalSolver:
        held, goal = self._held, self._goal(name)
        if goal.solver == "plan":
            return PlanSolver(held.chart, held.planner, goal, name)
        return LearnedSolver(
            held.chart, held.planner, goal, held.q_tables.get(name, np.zeros((0, 2)))
        )

    def _forget_learning(self, name: str) -> None:
        held = self._held
        held.notes.episodes.pop(name, None)
        held.save("notes")
        if held.q_tables.pop(name, None) is not None:
            held.save(Q_TABLE + name)
        self._changed()

    # A world that changes

    def zones(self) -> Zones:
        return Zones(zones=dict(self._held.notes.zones))

    def set_zone(self, name: str, zone: Zone) -> Zone:
        chart, zones = self._held.chart, self._held.notes.zones
        if name not in zones and len(zones) >= limits.ZONES:
            raise TooLarge(f"a map may have at most {limits.ZONES:,} zones")
        if zone.edge and not chart.has_edge(*zone.edge):
            raise NotFound(f"there is no edge between nodes {zone.edge[0]} and {zone.edge[1]}")
        self._replace_zones(zones | {name: zone}, added=[zone])
        for node in zone.edge or ():
            chart.pin(node)  # so that the gate on the edge stays where it was put
        return zone

    def delete_zone(self, name: str) -> None:
        zones = dict(self._held.notes.zones)
        if zones.pop(name, None) is None:
            raise NotFound(f"there is no zone named {name!r}")
        self._replace_zones(zones, added=[])

    def stuck(self, report: Stuck) -> Closed:
        geometry, radius = self._geometry, self._spec.radius
        position, target = (
            geometry.point(report.position, "position"),
            geometry.point(report.target, "target"),
        )
        length = distance_between(geometry.space, position, target)
        if length == 0:
            raise InvalidInput("an agent cannot be stuck on the way to where it already is")
        way = shifts(geometry.space, position, target)
        centre = position + way * min(0.5, GATE_AHEAD * radius / length)
        zone = Zone(
            gate=Gate(center=centre.tolist(), normal=way.tolist(), radius=GATE_RADIUS * radius)
        )
        zones = self._held.notes.zones
        # The same report again gives the same gate, so a retry is safe.
        name = next(
            name for number in count(1) if zones.get(name := f"stuck-{number}", zone) == zone
        )
        self.set_zone(name, zone)
        return Closed(zone=name)

    def _replace_zones(self, zones: dict[str, Zone], added: list[Zone]) -> None:
        held, geometry = self._held, self._geometry
        held.chart.replace_zones(
            geometry.zones(zones.values(), held.chart), geometry.zones(added, held.chart)
        )
        held.notes.zones = zones
        held.save("notes")
        self._changed()
