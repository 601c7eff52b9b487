"""The kind control: remember transitions, plan on them now and then, and serve the best plan."""

from collections.abc import Callable
from typing import Any

import numpy as np

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits
from trodden.protocol.control import PLANNING_BEAT, ControlSpec
from trodden.protocol.messages import (
    ActionQuery,
    Actions,
    Nearest,
    NearestQuery,
    Observations,
    QValues,
    ValueQuery,
)
from trodden_service.core.arrays import Flags, Floats, Ints, Records
from trodden_service.core.control.plan import CAUTIOUS, CURIOUS
from trodden_service.core.control.planner import make_plan
from trodden_service.core.control.policy import DEPTH, Policy
from trodden_service.core.control.repertoire import Repertoire
from trodden_service.core.control.transitions import TURNOVER, Transitions, transition_dtype
from trodden_service.core.state import Changes, Patch, State
from trodden_service.kinds.base import Job, Model, NodeValues

_CLOCK = np.dtype([(name, "<i8") for name in ("starts", "endings", "draws", "planned")])
_GROWTH = 0.2  # of the transitions, between one plan and the next
_DRAWS, _PLANS = 0, 1  # the two series of random numbers


class ControlModel(Model):
    kind = "control"

    def __init__(self, spec: ControlSpec, state: State) -> None:
        self.spec = spec
        self._transitions = Transitions(spec.dim, state)
        self._plans = Repertoire(spec.dim, spec.discount, state)
        self._clock = state.get("clock", np.zeros(1, _CLOCK))
        self._stored_clock = self._clock.tobytes() if state else b""
        self.generation = self._plans.served_generation

    @classmethod
    def warm_up(cls) -> None:
        model = cls(ControlSpec(dim=1, actions=1), {})
        zeros = np.zeros(2)
        model.observe(Observations(positions=zeros[:, None], actions=zeros, rewards=zeros), None)
        for _ in range(2):  # the second plan is rehearsed against the first
            model._planning()()()

    def state(self) -> State:
        return {"clock": self._clock, **self._transitions.state(), **self._plans.state()}

    def take_changes(self) -> Changes:
        changes = self._transitions.take_changes() | self._plans.take_changes()
        if self._clock.tobytes() != self._stored_clock:
            changes["clock"], self._stored_clock = Patch.whole(self._clock), self._clock.tobytes()
        return changes

    def observe(self, batch: Observations, cursor: bytes | None) -> tuple[Ints, bytes]:
        """The cursor is the stream's last position, or empty if its episode ended there."""
        positions = batch.positions
        if not len(positions):
            return np.zeros(0, np.int64), cursor or b""
        terminated = (
            np.zeros(len(positions), bool) if batch.terminated is None else batch.terminated
        )
        first = np.concatenate([[not cursor], terminated[:-1]])
        if batch.first is not None:
            first |= batch.first
        if not first.all():
            previous = np.frombuffer(cursor) if cursor else positions[0]
            self._transitions.add(self._joined(batch, previous, terminated, ~first))
        if first.any():
            self._transitions.add_starts(positions[first])
            self._clock["starts"] += first.sum()
        if terminated.any():
            self._clock["endings"] += terminated.sum()
        return self._nearest(positions, 1)[1][:, 0], b"" if terminated[-1] else positions[
            -1
        ].tobytes()

    def nearest(self, query: NearestQuery) -> Nearest:
        if query.visible:
            raise InvalidInput("a control map knows no walls, so it cannot take visible")
        distances, nodes = self._nearest(query.positions, query.k)
        return Nearest.model_construct(nodes=nodes, distances=distances, generation=self.generation)

    def q_values(self, query: ValueQuery) -> QValues:
        q = self._q(self._plans.served, CAUTIOUS, query)
        return QValues.model_construct(q=q, generation=self.generation)

    def actions(self, query: ActionQuery) -> Actions:
        if query.policy not in (None, "greedy") or (query.policy and query.explore):
            raise InvalidInput("a control map explores in its own way: send explore, not a policy")
        chosen = self._explore(query) if query.explore else self.q_values(query).q.argmax(axis=1)
        return Actions.model_construct(actions=chosen, generation=self.generation)

    def graph(self) -> tuple[Records, Records]:
        return self._plans.nodes.copy(), self._plans.edges.copy()

    def node_values(self, goal: str | None) -> NodeValues:
        _refuse_goal(goal)
        served = self._plans.served
        q = served.plan.q[CAUTIOUS] if served else np.zeros((0, self.spec.actions))
        return NodeValues(q.max(axis=1), q.argmax(axis=1))

    def own_stats(self) -> dict[str, Any]:
        return {
            "transitions": self._transitions.count,
            "transitions_kept": len(self._transitions.kept),
            "transitions_planned": int(self._clock["planned"][0]),
            "plans": self._plans.latest_generation,
            "generation": self.generation,
        }

    def next_job(self) -> Job | None:
        planned = int(self._clock["planned"][0])
        due = planned + min(max(_GROWTH * planned, PLANNING_BEAT), TURNOVER)
        beats = self._transitions.count // PLANNING_BEAT
        return self._planning() if beats * PLANNING_BEAT >= due else None

    def _planning(self) -> Job:
        spec, served, count = self.spec, self._plans.served, self._transitions.count
        rows, starts = self._transitions.kept.copy(), self._transitions.starts

        def plan() -> Callable[[], None]:
            assert spec.max_nodes
            rng = np.random.default_rng([spec.seed, _PLANS, count])
            made = make_plan(rows, spec.actions, spec.max_nodes, spec.discount, rng)
            latest = Policy(made, spec.discount)
            serve = served is None or not latest.is_outplayed_by(served, starts)

            def adopt() -> None:
                self._plans.add(latest, serve)
                self._clock["planned"] = count
                self.generation = self._plans.served_generation

            return adopt

        return plan

    def _joined(
        self, batch: Observations, previous: Floats, terminated: Flags, joined: Flags
    ) -> Records:
        """The transitions that end at the rows marked `joined`."""
        if batch.actions is None or batch.rewards is None:
            raise InvalidInput("a control map learns from actions and rewards, so it needs both")
        wrong = joined & ((batch.actions < 0) | (batch.actions >= self.spec.actions))
        if wrong.any():
            raise InvalidInput(
                f"row {wrong.argmax()} has action {batch.actions[wrong][0]}, "
                f"but this map's actions are 0 to {self.spec.actions - 1}"
            )
        rows = np.zeros(len(joined), transition_dtype(self.spec.dim))
        rows["origin"][0], rows["origin"][1:] = previous, batch.positions[:-1]
        rows["action"], rows["reward"] = batch.actions, batch.rewards
        rows["arrival"], rows["terminated"] = batch.positions, terminated
        return rows[joined]

    def _nearest(self, positions: Floats, k: int) -> tuple[Floats, Ints]:
        if self._plans.served is None:
            return np.full((len(positions), k), np.inf), np.full((len(positions), k), -1)
        return self._plans.served.nearest(positions, k)

    def _explore(self, query: ActionQuery) -> Ints:
        """Follow the latest plan: curiously until an episode has ended, then in every other one."""
        starts, endings, draws, _ = self._clock.item()
        mood = CAUTIOUS if endings and starts % 2 else CURIOUS
        actions: Ints = self._q(self._plans.latest, mood, query).argmax(axis=1)
        rng = np.random.default_rng([self.spec.seed, _DRAWS, draws])
        random = rng.random(len(actions)) < (self.spec.epsilon if self._plans.latest else 1)
        if random.any():
            actions[random] = rng.integers(self.spec.actions, size=random.sum())
        self._clock["draws"] = draws + 1
        return actions

    def _q(self, policy: Policy | None, mood: int, query: ValueQuery) -> Floats:
        _refuse_goal(query.goal)
        if query.interpolation in ("i-som", "ci-som"):
            raise InvalidInput(
                f"{query.interpolation} needs a lattice; a control map takes bmu or shepard, "
                "and by default looks ahead through its model"
            )
        if len(query.positions) * self.spec.actions > limits.RESULT_VALUES:
            raise TooLarge(f"positions × actions is past the limit, {limits.RESULT_VALUES:,}")
        if policy is None:
            return np.zeros((len(query.positions), self.spec.actions))
        if query.interpolation == "bmu":
            return np.take(policy.plan.q[mood], policy.nearest(query.positions)[1][:, 0], axis=0)
        return policy.q_values(query.positions, mood, 0 if query.interpolation else DEPTH)


def _refuse_goal(goal: str | None) -> None:
    if goal is not None:
        raise InvalidInput("only navigation maps have goals, and this is a control map")
