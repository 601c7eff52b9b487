"""The three sources of values and actions: a plan, Q-learning, and reported rewards."""

from abc import ABC, abstractmethod

import numpy as np

from trodden.protocol.navigation import Goal, Training
from trodden_service.core.arrays import Floats, Ints, Records, with_room
from trodden_service.core.navigation.dice import DICE
from trodden_service.core.navigation.fields import Field
from trodden_service.core.navigation.learning import EPISODE, LEARNER, run_episodes
from trodden_service.core.navigation.map import NavigationMap
from trodden_service.core.navigation.moves import cost_moves
from trodden_service.core.navigation.planner import Planner, empty_field
from trodden_service.core.navigation.records import NONE, record
from trodden_service.core.navigation.rewards import Rewards
from trodden_service.core.navigation.space import wrapped
from trodden_service.core.navigation.steering import Course


class Solver(ABC):
    """A view of the map as it is now. It is made for a query, and is void once the map changes."""

    course: Course

    def __init__(self, chart: NavigationMap, planner: Planner) -> None:
        self.chart, self.planner = chart, planner

    @abstractmethod
    def values(self, halves: Ints) -> Floats:
        """What each of these moves is worth."""

    @abstractmethod
    def node_values(self) -> Floats: ...

    @abstractmethod
    def targets(self, positions: Floats) -> Floats:
        """The point to head for from each position, or NaN where there is no way."""


class FieldSolver(Solver):
    """Values fall with the cost of the way. Actions go by that cost, which never underflows."""

    field: Field

    @abstractmethod
    def worth(self, costs: Floats) -> Floats: ...

    def values(self, halves: Ints) -> Floats:
        costs = np.empty(len(halves))
        cost_moves(self.chart.world.graph, self.field, halves, costs)
        return self.worth(costs)

    def node_values(self) -> Floats:
        costs = self.field.costs[: self.chart.node_count, 0]
        return np.where(costs < np.inf, self.worth(costs), np.nan)

    def targets(self, positions: Floats) -> Floats:
        return self.planner.steer(self.field, self.course, positions)


class RewardSolver(FieldSolver):
    def __init__(self, chart: NavigationMap, planner: Planner, rewards: Rewards) -> None:
        super().__init__(chart, planner)
        self._task = rewards.task(chart.node_count, chart.radius)
        self.field = planner.new_field(self._task.sinks, self._task.tolls)
        self.course = Course(self._task.finishes, np.zeros((0, chart.dim)))

    def worth(self, costs: Floats) -> Floats:
        return self._task.best - self._task.price * costs


class GoalSolver(Solver):
    def __init__(self, chart: NavigationMap, planner: Planner, goal: Goal) -> None:
        super().__init__(chart, planner)
        self.goal = goal
        centre = wrapped(chart.world.space, np.array([goal.position], np.float64))
        self.sinks = planner.goal_sinks(centre[0], goal.radius or chart.radius)
        approach = planner.goal_approach()  # of which a sink sees only the outer end
        self.course = Course(approach[-1:] if len(approach) else centre, approach)

    @abstractmethod
    def train(self, training: Training, episodes_so_far: int) -> Records: ...

    def _run(self, training: Training, episodes_so_far: int, q: Floats, plan: Ints) -> Records:
        at_goal = np.zeros(self.chart.node_count, np.bool_)
        at_goal[self.sinks.nodes] = True
        starts = self.sinks.nodes if at_goal.all() else np.flatnonzero(~at_goal)
        learner = record(
            LEARNER,
            **self.goal.model_dump(
                include={"reward", "alpha", "gamma", "epsilon", "discount_reward"}
            ),
            radius=self.chart.radius,
            seed=self.chart.world.rules["seed"],
            episodes=episodes_so_far,
            max_decisions=training.max_decisions,
        )
        episodes = np.zeros(training.episodes, EPISODE)
        run_episodes(
            self.chart.world.graph, learner, record(DICE), q, plan, at_goal, starts, episodes
        )
        return episodes


class PlanSolver(GoalSolver, FieldSolver):
    def __init__(self, chart: NavigationMap, planner: Planner, goal: Goal, name: str) -> None:
        super().__init__(chart, planner, goal)
        self.field = planner.plan(name, self.sinks)
        # The last leg to a goal that holds no node is off the graph, so take it when in sight.
        is_off_graph = not len(self.course.approach) and self.sinks.costs.any()
        if is_off_graph and chart.world.rules["reversible"]:
            self.course = self.course.replace(approach=self.course.finishes)

    def worth(self, costs: Floats) -> Floats:
        return self.goal.reward * self.goal.gamma ** (costs / self.chart.radius)

    def train(self, training: Training, episodes_so_far: int) -> Records:
        """A plan has nothing to learn, so its curve shows how it does."""
        return self._run(training, episodes_so_far, np.zeros(0), self.field.toward.astype(np.int64))


class LearnedSolver(GoalSolver):
    def __init__(self, chart: NavigationMap, planner: Planner, goal: Goal, table: Floats) -> None:
        super().__init__(chart, planner, goal)
        self.table = with_room(table, chart.edge_count)  # [edge, half]
        self._field = empty_field(chart.node_count)  # filled in only where a query stands

    def values(self, halves: Ints) -> Floats:
        return self.table.ravel()[halves]

    def node_values(self) -> Floats:
        best, _ = self._best_moves(np.arange(self.chart.node_count))
        best[self.sinks.nodes] = self.goal.reward
        return best

    def targets(self, positions: Floats) -> Floats:
        nodes = self.planner.locate(positions)
        best, successors = self._best_moves(nodes)
        field, known = self._field, nodes[best > 0]
        field.costs[known], field.toward[known] = 0, successors[best > 0]
        field.costs[self.sinks.nodes], field.toward[self.sinks.nodes] = 0, self.sinks.nodes
        targets = self.planner.steer(field, self.course, positions, doors=1)
        field.costs[known], field.toward[known] = np.inf, NONE
        return targets

    def _best_moves(self, nodes: Ints) -> tuple[Floats, Ints]:
        ends = self.planner.count_moves(nodes)
        halves = self.planner.moves(nodes, ends)
        values, counts = self.values(halves), np.diff(ends, prepend=0)
        order = np.lexsort((values, np.repeat(np.arange(len(nodes)), counts)))
        chosen = order[ends[counts > 0] - 1]
        best, successors = np.zeros(len(nodes)), np.full(len(nodes), NONE)
        best[counts > 0], successors[counts > 0] = values[chosen], self.chart.heads(halves[chosen])
        return best, successors

    def train(self, training: Training, episodes_so_far: int) -> Records:
        return self._run(training, episodes_so_far, self.table.ravel(), np.zeros(0, np.int64))
