"""The kinds som and dsom: a fixed lattice of nodes, with a Q-table on each."""

import math
import secrets
import struct
from typing import Any

import numpy as np

from trodden.errors import InvalidInput
from trodden.protocol.lattice import DsomSpec, SomSpec
from trodden.protocol.messages import (
    ActionQuery,
    Actions,
    Nearest,
    NearestQuery,
    Observations,
    Policy,
    QValues,
    ValueQuery,
)
from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.lattice import layout
from trodden_service.core.lattice.interpolation import Interpolator
from trodden_service.core.lattice.layout import Rule, Steps, geometric
from trodden_service.core.lattice.learning import Scratch, learn
from trodden_service.core.lattice.matching import nearest_nodes
from trodden_service.core.lattice.policies import Chooser, choose
from trodden_service.core.lattice.quality import errors
from trodden_service.core.lattice.tables import Tables, new_lattice
from trodden_service.core.state import Changes, State
from trodden_service.kinds import checks
from trodden_service.kinds.base import Model, NodeValues

_CURSOR = struct.Struct("<q?")  # the last row's BMU, and whether it was terminal
_HISTOGRAM_BINS = 20


class LatticeModel(Model):
    def __init__(self, spec: SomSpec | DsomSpec, state: State) -> None:
        self.spec = spec
        self.rule = _rule(spec)
        self.lattice = new_lattice(spec.shape, spec.low, spec.high, spec.actions or 0, spec.seed)
        self._neighbours = layout.lattice_neighbours(self.lattice.shape)
        self._tables = Tables(self.lattice, self._neighbours)
        self._scratch = Scratch.of(self.lattice)
        self._interpolator = Interpolator(self.lattice, self._neighbours)
        if state:
            self._tables.load(state)

    @classmethod
    def warm_up(cls) -> None:
        model, positions = cls(SomSpec(dim=1, low=[0], high=[1], actions=1), {}), np.zeros((1, 1))
        model.observe(Observations(positions=positions), None)
        model.actions(ActionQuery(positions=positions, explore=True))
        model.q_values(ValueQuery(positions=positions, interpolation="ci-som"))
        model.nearest(NearestQuery(positions=positions, k=2))

    @classmethod
    def check_state(cls, spec: SomSpec | DsomSpec, state: State) -> None:
        checks.check_clock(state["clock"])
        if not all(np.isfinite(state.get(name, 0)).all() for name in ("q", "sample")):
            raise InvalidInput("the lattice has values that are not finite")

    def check_cursor(self, cursor: bytes) -> None:
        checks.require(
            -1 <= _CURSOR.unpack(cursor)[0] < len(self.lattice.visits), "a stream's node"
        )

    def row_work(self, call: str) -> int:
        return len(self.lattice.visits) * self.spec.dim

    def state(self) -> State:
        return self._tables.state()

    def take_changes(self) -> Changes:
        return self._tables.take_changes()

    def observe(self, batch: Observations, cursor: bytes | None) -> tuple[Ints, bytes]:
        previous, ended = _CURSOR.unpack(cursor) if cursor else (-1, False)
        nodes = np.empty(len(batch.positions), np.int64)
        if not len(nodes):
            return nodes, _CURSOR.pack(previous, ended)
        steps = self._steps(batch, previous, ended)
        learn(self.lattice, self.rule, self._scratch, steps, previous, nodes)
        self._interpolator = Interpolator(self.lattice, self._neighbours)
        return nodes, _CURSOR.pack(nodes[-1], steps.terminated[-1])

    def nearest(self, query: NearestQuery) -> Nearest:
        checks.refuse_visible(query, self.kind)
        nodes, distances = nearest_nodes(self.lattice, query.positions, query.k)
        return Nearest(nodes=nodes, distances=distances)

    def q_values(self, query: ValueQuery) -> QValues:
        return QValues(q=self._interpolated(query))

    def actions(self, query: ActionQuery) -> Actions:
        q, lattice = self._interpolated(query), self.lattice
        if not query.explore:
            if query.policy in (None, "greedy"):
                return Actions(actions=q.argmax(axis=1))
            # Draw from a throwaway clock, so that looking at a policy does not change training.
            lattice = lattice._replace(clock=lattice.clock.copy())
            lattice.clock["draws"] = secrets.randbits(62)
        actions = np.empty(len(q), np.int64)
        choose(lattice, self.rule, self.chooser(query.policy), q, actions)
        return Actions(actions=actions)

    def chooser(self, policy: Policy | None = None) -> Chooser:
        """A policy's settings, or by default the spec's own exploration."""
        own = self.spec.exploration
        if policy is None:
            return self.chooser(own.policy)._replace(uniform_until=own.uniform_until)
        epsilon = {"uniform": 1.0, "epsilon-greedy": own.epsilon}.get(policy, 0.0)
        return Chooser(epsilon, own.temperature if policy == "boltzmann" else 0.0)

    def graph(self) -> tuple[Records, Records]:
        return self._tables.nodes(), self._tables.edges()

    def node_values(self, goal: str | None) -> NodeValues:
        checks.refuse_goal(goal, self.kind)
        q = self.lattice.q
        if not self.spec.actions:
            return NodeValues(np.full(len(q), np.nan))
        return NodeValues(q.max(axis=1), q.argmax(axis=1))

    def own_stats(self) -> dict[str, Any]:
        quantisation, topographic = errors(self.lattice, self._tables.sample())
        lengths = self._tables.edges()["length"]
        counts, bins = np.histogram(lengths, _HISTOGRAM_BINS, (0, lengths.max(initial=1e-12)))
        return {
            "episodes_started": int(self.lattice.clock["episodes"][0]),
            "out_of_bounds": int(self.lattice.clock["out_of_bounds"][0]),
            "quantisation_error": quantisation,
            "topographic_error": topographic,
            "hits": self.lattice.visits.tolist(),
            "neighbour_distances": {"bins": bins.tolist(), "counts": counts.tolist()},
        }

    def _steps(self, batch: Observations, previous: int, ended: bool) -> Steps:
        rows = len(batch.positions)
        first, terminated = checks.episode_flags(batch, ended)
        if not self.spec.actions or (batch.actions is None and batch.rewards is None):
            return Steps(batch.positions, first, np.full(rows, -1), np.zeros(rows), terminated)
        if batch.actions is None or batch.rewards is None:
            raise InvalidInput("Q-learning needs both actions and rewards, but only one was given")
        joined = ~first
        joined[0] &= 0 <= previous < len(self.lattice.visits)
        checks.check_actions(batch.actions, joined, self.spec.actions)
        actions = np.where(joined, batch.actions, -1)
        return Steps(batch.positions, first, actions, batch.rewards, terminated)

    def _interpolated(self, query: ValueQuery) -> Floats:
        if not self.spec.actions:
            raise InvalidInput(f"this {self.kind} map has no Q-values: its spec has no actions")
        checks.check_value_query(query, self.spec.actions, self.kind)
        schemes = {
            "bmu": self._interpolator.bmu,
            "i-som": self._interpolator.i_som,
            "ci-som": self._interpolator.ci_som,
            "shepard": self._interpolator.shepard,
        }
        return schemes[query.interpolation or "bmu"](query.positions)


class SomModel(LatticeModel):
    kind = "som"


class DsomModel(LatticeModel):
    kind = "dsom"


def _rule(spec: SomSpec | DsomSpec) -> Rule:
    if isinstance(spec, SomSpec):
        assert spec.sigma
        form, rate, width = layout.SOM, spec.rate, spec.sigma
    else:
        assert spec.elasticity
        form = layout.ROUGIER_DSOM if spec.form == "rougier" else layout.DSOM
        rate, width = (spec.rate, spec.rate), (spec.elasticity, spec.elasticity)
    assert spec.schedule
    return Rule(
        form=form,
        rate=geometric(*rate),
        width=geometric(*width),
        q_rate=geometric(*spec.q_learning.rate),
        discount=spec.q_learning.discount,
        episodes=float(spec.schedule.episodes or math.inf),
        observations=float(spec.schedule.observations or math.inf),
        seed=spec.seed,
    )
