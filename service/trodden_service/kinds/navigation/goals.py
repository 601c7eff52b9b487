"""The calls about goals, and the choice of a solver for a query."""

import numpy as np

from trodden.errors import Conflict, InvalidInput, NotFound, TooLarge
from trodden.protocol import limits
from trodden.protocol.messages import ValueQuery
from trodden.protocol.navigation import Goal, Goals, LearningCurve, Training
from trodden_service.core.navigation.planner import PLANS_KEPT
from trodden_service.kinds.navigation.calls import Calls
from trodden_service.kinds.navigation.holdings import Q_TABLE
from trodden_service.kinds.navigation.solvers import (
    GoalSolver,
    LearnedSolver,
    PlanSolver,
    RewardSolver,
    Solver,
)


class GoalCalls(Calls):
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
        self._held.changed()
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
        self._held.changed()

    def _solver_for(self, query: ValueQuery) -> Solver:
        if query.interpolation not in (None, "bmu"):
            raise InvalidInput(f"a navigation map has no {query.interpolation} interpolation")
        if query.goal is None and self._held.notes.goals and self._held.rewards.count == 0:
            raise InvalidInput(f"no rewards were reported, so name a goal: {self._goal_names()}")
        return self._solver(query.goal)

    def _solver(self, name: str | None) -> Solver:
        held = self._held
        if name not in held.solvers:
            if len(held.solvers) == PLANS_KEPT:
                held.solvers.clear()
            if name is None:
                held.solvers[name] = RewardSolver(held.chart, held.planner, held.rewards)
            else:
                held.solvers[name] = self._goal_solver(name)
        return held.solvers[name]
