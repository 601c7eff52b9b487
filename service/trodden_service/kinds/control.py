"""The kind control: remember transitions, plan on them now and then, and serve the best plan."""

from collections.abc import Callable
from typing import Any

import numpy as np

from trodden.errors import InvalidInput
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
from trodden_service.core.control.exploration import PLANS, mood_of_episode, stray
from trodden_service.core.control.plan import CAUTIOUS
from trodden_service.core.control.planner import make_plan
from trodden_service.core.control.policy import DEPTH, Policy
from trodden_service.core.control.rehearsal import Stage
from trodden_service.core.control.repertoire import Repertoire
from trodden_service.core.control.transitions import TURNOVER, Transitions, transition_dtype
from trodden_service.core.state import Changes, Patch, State
from trodden_service.kinds import checks
from trodden_service.kinds.base import Job, Model, NodeValues

_CLOCK = np.dtype([(name, "<i8") for name in ("starts", "endings", "draws", "planned")])
_GROWTH = 0.2  # of the transitions, between one plan and the next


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

    def check_cursor(self, cursor: bytes) -> None:
        last = np.frombuffer(cursor)
        checks.require(len(last) in (0, self.spec.dim) and checks.is_moderate(last), "a stream")

    def row_work(self, call: str) -> int:
        """Each action is rolled out, and each step of that weighs every action at many nodes."""
        dim, actions = self.spec.dim, self.spec.actions
        return 10 * DEPTH * actions * (actions + 4 * dim) if call in ("actions", "q_values") else 0

    @classmethod
    def check_state(cls, spec: ControlSpec, state: State) -> None:
        transitions = Transitions(spec.dim, state)
        plans = Repertoire(spec.dim, spec.discount, state)
        checks.check_clock(state["clock"])
        checks.require(checks.is_moderate(*transitions.state().values()), "a transition")
        checks.require(transitions.is_sound(spec.actions), "the store of transitions")
        checks.require(plans.is_sound(spec.dim, spec.actions), "a plan")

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
        first, terminated = checks.episode_flags(batch, ended=not cursor)
        starts = np.count_nonzero(first)
        if starts < len(first):
            previous = np.frombuffer(cursor) if cursor else positions[0]
            self._transitions.add(self._joined(batch, previous, terminated, ~first))
        if starts:
            self._transitions.add_starts(positions[first])
            self._clock["starts"] += starts
        if endings := np.count_nonzero(terminated):
            self._clock["endings"] += endings
        nodes, _ = self._nearest(positions, 1)
        return nodes[:, 0], b"" if terminated[-1] else positions[-1].tobytes()

    def nearest(self, query: NearestQuery) -> Nearest:
        checks.refuse_visible(query, self.kind)
        nodes, distances = self._nearest(query.positions, query.k)
        return Nearest(nodes=nodes, distances=distances, generation=self.generation)

    def q_values(self, query: ValueQuery) -> QValues:
        q = self._q(self._plans.served, CAUTIOUS, query)
        return QValues(q=q, generation=self.generation)

    def actions(self, query: ActionQuery) -> Actions:
        if query.policy not in (None, "greedy") or (query.policy and query.explore):
            raise InvalidInput("a control map explores in its own way: send explore, not a policy")
        chosen = self._explore(query) if query.explore else self.q_values(query).q.argmax(axis=1)
        return Actions(actions=chosen, generation=self.generation)

    def graph(self) -> tuple[Records, Records]:
        return self._plans.nodes.copy(), self._plans.edges.copy()

    def node_values(self, goal: str | None) -> NodeValues:
        checks.refuse_goal(goal, self.kind)
        served = self._plans.served
        q = served.plan.q[CAUTIOUS] if served else np.zeros((0, self.spec.actions))
        return NodeValues(q.max(axis=1), q.argmax(axis=1))

    def own_stats(self) -> dict[str, Any]:
        served = self._plans.served
        return {
            "scale": served.plan.scale.tolist() if served else None,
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
            rng = np.random.default_rng([spec.seed, PLANS, count])
            made = make_plan(rows, spec.actions, spec.max_nodes, spec.discount, rng)
            latest = Policy(made, spec.discount)
            serve = served is None or not Stage(latest, rows, rng).prefers(served, starts)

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
        checks.check_actions(batch.actions, joined, self.spec.actions)
        rows = np.zeros(len(joined), transition_dtype(self.spec.dim))
        rows["origin"][0], rows["origin"][1:] = previous, batch.positions[:-1]
        rows["action"], rows["reward"] = batch.actions, batch.rewards
        rows["arrival"], rows["terminated"] = batch.positions, terminated
        return rows[joined]

    def _nearest(self, positions: Floats, k: int) -> tuple[Ints, Floats]:
        if self._plans.served is None:
            return np.full((len(positions), k), -1), np.full((len(positions), k), np.inf)
        return self._plans.served.nearest(positions, k)

    def _explore(self, query: ActionQuery) -> Ints:
        """Follow the latest plan, so that its faults come to light, and stray from it at times."""
        starts, endings, draws, _ = self._clock.item()
        latest, mood = self._plans.latest, mood_of_episode(starts, endings > 0)
        chosen: Ints = self._q(latest, mood, query).argmax(axis=1)
        epsilon, mood = (self.spec.epsilon, mood) if latest else (1.0, CAUTIOUS)
        stray(chosen, self.spec.actions, epsilon, mood, self.spec.seed, draws)
        self._clock["draws"] = draws + 1
        return chosen

    def _q(self, policy: Policy | None, mood: int, query: ValueQuery) -> Floats:
        checks.check_value_query(query, self.spec.actions, self.kind)
        if query.interpolation in ("i-som", "ci-som"):
            raise InvalidInput(
                f"{query.interpolation} needs a lattice; a control map takes bmu or shepard, "
                "and by default looks ahead through its model"
            )
        if policy is None:
            return np.zeros((len(query.positions), self.spec.actions))
        if query.interpolation == "bmu":
            return np.take(policy.plan.q[mood], policy.nearest(query.positions)[0][:, 0], axis=0)
        return policy.q_values(query.positions, mood, 0 if query.interpolation else DEPTH)
