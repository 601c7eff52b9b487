"""A navigation map's answers to the protocol's calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits
from trodden.protocol.messages import (
    ActionQuery,
    Actions,
    Nearest,
    NearestQuery,
    QValues,
    ValueQuery,
)
from trodden.protocol.navigation import NavigationSpec, Route, RouteQuery, Routes, Size
from trodden.protocol.ragged import Ragged
from trodden_service.core.arrays import Records
from trodden_service.core.navigation import saving
from trodden_service.core.state import Changes, State
from trodden_service.kinds.base import Model, NodeValues
from trodden_service.kinds.navigation import checks
from trodden_service.kinds.navigation.goals import GoalCalls
from trodden_service.kinds.navigation.growing import GrowingCalls
from trodden_service.kinds.navigation.zones import ZoneCalls


class NavigationModel(GrowingCalls, GoalCalls, ZoneCalls, Model):
    kind = "navigation"

    @classmethod
    def warm_up(cls) -> None:
        for part in cls.warm_up_parts():
            part()

    @classmethod
    def warm_up_parts(cls) -> list[Callable[[], None]]:
        from trodden_service.kinds.navigation.warm_up import PARTS

        return PARTS

    @classmethod
    def check_state(cls, spec: NavigationSpec, state: State) -> None:
        checks.check_state(spec, state)

    def check_cursor(self, cursor: bytes) -> None:
        checks.check_cursor(cursor, self._spec.dim, self._held.chart.node_count)

    def state(self) -> State:
        return self._held.state()

    def take_changes(self) -> Changes:
        return self._held.take_changes()

    def size(self) -> Size:
        return self._held.size()

    def graph(self) -> tuple[Records, Records]:
        chart = self._held.chart
        nodes = saving.node_rows(chart.world.graph, slice(chart.node_count))
        return nodes, saving.edge_rows(chart.world.graph, slice(chart.edge_count))

    def own_stats(self) -> dict[str, Any]:
        return {"closed_edges": int(np.isinf(self._held.chart.edges["cost"]).sum())}

    def nearest(self, query: NearestQuery) -> Nearest:
        points = self._geometry.points(query.positions)
        nodes, distances = self._held.chart.nearest(points, query.k, query.visible)
        return Nearest(nodes=nodes, distances=distances)

    def routes(self, query: RouteQuery) -> Routes:
        if len(query.starts) > limits.ROUTES:
            raise TooLarge(f"one request may ask for at most {limits.ROUTES:,} routes")
        starts = self._geometry.points(query.starts, "starts")
        ends = self._geometry.points(query.ends, "ends")
        routes, values = list[Route | None](), 0
        for row, way in enumerate(self._held.planner.routes(starts, ends, query.straighten)):
            if way and self._spec.period:
                way.waypoints[0], way.waypoints[-1] = query.starts[row], query.ends[row]
            values += way.waypoints.size + way.nodes.size if way else 0
            if values > limits.RESULT_VALUES:
                raise TooLarge(
                    f"these routes hold over {limits.RESULT_VALUES:,} numbers: ask in parts"
                )
            routes.append(way and Route(*way))
        return Routes(routes=routes)

    def q_values(self, query: ValueQuery) -> QValues:
        solver, planner = self._solver_for(query), self._held.planner
        nodes = planner.locate(self._geometry.points(query.positions))
        ends = planner.count_moves(nodes)
        if len(ends) and ends[-1] > limits.RESULT_VALUES:
            raise TooLarge(
                f"these positions have over {limits.RESULT_VALUES:,} values: ask in parts"
            )
        halves = planner.moves(nodes, ends)
        values = solver.values(halves)
        leads_on = np.isfinite(values)
        values, targets = values[leads_on], self._held.chart.heads(halves[leads_on])
        if len(values) < len(halves):
            ends = np.concatenate([[0], leads_on.cumsum()])[ends]
        return QValues(Ragged(values, ends), Ragged(targets, ends))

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
        if not any(no_way):
            return Actions(targets)
        points = zip(targets.tolist(), no_way, strict=True)
        return Actions([None if is_lost else point for point, is_lost in points])

    def node_values(self, goal: str | None) -> NodeValues:
        return NodeValues(self._solver(goal).node_values())
