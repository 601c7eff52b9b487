"""The two plans that a map holds: the latest, which explores, and the best, which is served."""

import numpy as np

from trodden_service.core.arrays import Records
from trodden_service.core.control.plan import Plan
from trodden_service.core.control.policy import Policy
from trodden_service.core.state import EDGE, Changes, Patch, State, node_dtype


class Repertoire:
    """Plans are stored, since the transitions that the best one came from may be forgotten."""

    def __init__(self, dim: int, discount: float, state: State) -> None:
        self.served = _load("served", state, discount)
        self.latest = _load("latest", state, discount) or self.served
        generations = state.get("generations", np.zeros(2, np.int64))
        self.served_generation, self.latest_generation = map(int, generations)
        self.nodes = state.get("nodes", np.zeros(0, node_dtype(dim)))
        self.edges = state.get("edges", np.zeros(0, EDGE))
        self._stored = self.state() if state else {}
        self._changed = not state

    def add(self, policy: Policy, serve: bool) -> None:
        self.latest = policy
        self.latest_generation += 1
        if serve:
            self.served, self.served_generation = policy, self.latest_generation
            self.nodes, self.edges = _nodes(policy.plan), _edges(policy.plan)
        self._changed = True

    def is_sound(self, dim: int, actions: int) -> bool:
        plans = [policy.plan for policy in (self.served, self.latest) if policy]
        served_nodes = len(self.served.plan.points) if self.served else 0
        return len(self.nodes) == served_nodes and all(
            plan.is_sound(dim, actions) for plan in plans
        )

    def state(self) -> State:
        generations = np.array([self.served_generation, self.latest_generation])
        state = {"nodes": self.nodes, "edges": self.edges, "generations": generations}
        held = {
            "served": self.served,
            "latest": None if self.latest is self.served else self.latest,
        }
        for role, policy in held.items():
            if policy:
                state |= {
                    f"{role}_{field}": array for field, array in policy.plan._asdict().items()
                }
        return state

    def take_changes(self) -> Changes:
        if not self._changed:
            return {}
        before, self._stored, self._changed = self._stored, self.state(), False
        changes: Changes = dict.fromkeys(before.keys() - self._stored.keys())
        for name, array in self._stored.items():
            if array is not before.get(name):
                changes[name] = Patch.whole(array)
        return changes


def _load(role: str, state: State, discount: float) -> Policy | None:
    if f"{role}_q" not in state:
        return None
    return Policy(Plan(*(state[f"{role}_{field}"] for field in Plan._fields)), discount)


def _nodes(plan: Plan) -> Records:
    nodes = np.zeros(len(plan.positions), node_dtype(len(plan.centre)))
    nodes["position"], nodes["visits"] = plan.positions, plan.visits
    return nodes


def _edges(plan: Plan) -> Records:
    """From each node to where each action takes it."""
    count = len(plan.positions)
    pairs = np.unique(np.arange(count)[:, np.newaxis] * count + plan.successors)
    sources, targets = np.divmod(pairs[pairs // count != pairs % count], count)
    edges = np.zeros(len(sources), EDGE)
    edges["source"], edges["target"], edges["one_way"] = sources, targets, True
    edges["length"] = np.linalg.norm(plan.positions[sources] - plan.positions[targets], axis=1)
    return edges
