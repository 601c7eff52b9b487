"""A lattice as storage sees it: starting one, loading one, and the rows that have changed."""

from collections.abc import Sequence

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.lattice.layout import CLOCK, SAMPLE_ROWS, Lattice, aligned_rows
from trodden_service.core.state import EDGE, Changes, Patch, State, node_dtype

_FLAT = 1e-30  # an axis narrower than this is a constant, and is left unscaled


def new_lattice(
    shape: Sequence[int], low: Sequence[float], high: Sequence[float], actions: int, seed: int
) -> Lattice:
    """Scatter the nodes uniformly over the box."""
    nodes, sides = int(np.prod(shape)), np.subtract(high, low)
    lattice = Lattice(
        shape=np.array(shape),
        low=np.array(low),
        high=np.array(high),
        scale=1 / np.where(sides < _FLAT, 1, sides),
        weights=aligned_rows(len(low), nodes),
        q=np.zeros((nodes, actions)),
        visits=np.zeros(nodes, np.int64),
        clock=np.zeros(1, CLOCK),
        sample=np.zeros((SAMPLE_ROWS, len(low))),
        changed_nodes=np.array([0, nodes]),
        changed_sample=np.zeros(SAMPLE_ROWS, bool),
    )
    lattice.positions[:] = np.random.default_rng(seed).uniform(low, high, (nodes, len(low)))
    return lattice


class Tables:
    def __init__(self, lattice: Lattice, neighbours: Ints) -> None:
        self._lattice = lattice
        following = neighbours[..., 1]
        self._sources, axes = np.nonzero(following != np.arange(len(following))[:, None])
        self._targets = following[self._sources, axes]
        self._longest_stride = int((self._targets - self._sources).max(initial=0))

    def load(self, state: State) -> None:
        lattice = self._lattice
        lattice.positions[:] = state["nodes"]["position"]
        lattice.visits[:] = state["nodes"]["visits"]
        lattice.clock[:] = state["clock"]
        self.sample()[:] = state["sample"]
        if lattice.q.size:
            lattice.q[:] = state["q"]
        self._forget_changes()

    def state(self) -> State:
        state = {"nodes": self.nodes(), "edges": self.edges(), "sample": self.sample()}
        state["clock"] = self._lattice.clock
        if self._lattice.q.size:
            state["q"] = self._lattice.q
        return state

    def take_changes(self) -> Changes:
        lattice = self._lattice
        changes: Changes = {"clock": Patch.whole(lattice.clock)}
        start, stop = lattice.changed_nodes
        if start < stop:
            ids = np.arange(start, stop)
            # Edges are in order of source, and those that end in the span start just before it.
            first, last = np.searchsorted(self._sources, (start - self._longest_stride, stop))
            edges = self.edges(slice(first, last))
            changes["nodes"] = Patch(len(lattice.visits), ids, self.nodes(slice(start, stop)))
            changes["edges"] = Patch(len(self._sources), np.arange(first, last), edges)
            changes["sample"] = Patch.of(self.sample(), np.flatnonzero(lattice.changed_sample))
            if lattice.q.size:
                changes["q"] = Patch.of(lattice.q, ids)
        self._forget_changes()
        return changes

    def nodes(self, rows: slice = slice(None)) -> Records:
        positions, visits = self._lattice.positions[rows], self._lattice.visits[rows]
        nodes = np.empty(len(visits), node_dtype(positions.shape[1]))
        nodes["position"], nodes["visits"] = positions, visits
        return nodes

    def edges(self, rows: slice = slice(None)) -> Records:
        sources, targets, weights = self._sources[rows], self._targets[rows], self._lattice.weights
        edges = np.zeros(len(sources), EDGE)
        edges["source"], edges["target"] = sources, targets
        offsets = (weights.take(targets, axis=1) - weights.take(sources, axis=1)).T
        edges["length"] = np.linalg.norm(offsets * self._lattice.scale, axis=1)
        return edges

    def sample(self) -> Floats:
        return self._lattice.sample[: self._lattice.clock["observations"][0]]

    def _forget_changes(self) -> None:
        self._lattice.changed_nodes[:] = len(self._lattice.visits), 0
        self._lattice.changed_sample[:] = False
