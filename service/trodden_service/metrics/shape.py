"""Measure a graph's components, clustering and paths."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from trodden_service.core.arrays import Floats, Ints
from trodden_service.metrics.sweeps import Adjacency, Ids, count_triangles, flood

# Budgets, in edges visited
EXACT_WORK = 100_000_000
SAMPLED_WORK = 20_000_000
FEWEST_SOURCES, MOST_SOURCES = 16, 128


class Paths(NamedTuple):
    component_sizes: Ints
    pairs_at: Floats  # how many pairs of nodes are 0, 1, 2... hops apart
    diameter: int
    error: float | None = None  # the standard error of the mean, if the paths were sampled


class Graph:
    """Nodes and edges, taken as simple and undirected."""

    def __init__(self, count: int, sources: Ints | Ids, targets: Ints | Ids) -> None:
        ends = np.stack([sources, targets], dtype=np.int32).compress(sources != targets, axis=1)
        arcs = np.ones(ends.size, bool), (ends.ravel(), ends[::-1].ravel())
        matrix = csr_array(arcs, shape=(count, count))
        self.adjacency = Adjacency(matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32))
        self.degrees = np.diff(matrix.indptr).astype(np.int64)
        self.count, self.edges = count, matrix.nnz // 2

    def components(self) -> tuple[Ids, Ints]:
        """The nodes in breadth-first order, one component after another, and the size of each."""
        order, reached, _ = flood(self.adjacency, np.arange(self.count, dtype=np.int32))
        return order, reached[reached > 0]

    def local_clustering(self) -> Floats:
        """The share of each node's pairs of neighbours that are joined."""
        neighbour_pairs = np.maximum(self.degrees * (self.degrees - 1) / 2, 1)
        return np.asarray(count_triangles(self.adjacency) / neighbour_pairs)

    def paths(self) -> Paths:
        order, sizes = self.components()
        if self.count * max(self.edges, self.count) <= EXACT_WORK:
            return self._all_paths(order, sizes)
        return self._sampled_paths(order, sizes)

    def _all_paths(self, order: Ids, sizes: Ints) -> Paths:
        rings = [self._sweep(source)[0] for source in order]
        pairs_at = _total(rings) / 2
        return Paths(sizes, pairs_at, len(pairs_at) - 1)

    def _sampled_paths(self, order: Ids, sizes: Ints) -> Paths:
        """Draw sources in proportion to the pairs they are in, so that each counts alike."""
        if not self.edges:
            return Paths(sizes, np.zeros(1), 0)
        partners = np.repeat(sizes - 1, sizes)
        count = source_count(self.edges)
        sources = np.random.default_rng(0).choice(order, count, p=partners / partners.sum())
        sweeps = [self._sweep(source) for source in sources]
        shares = [rings / rings.sum() for rings, _ in sweeps]
        means = [share @ np.arange(len(share)) for share in shares]
        # A search from the most remote node that was seen usually finds the true diameter.
        _, remote = max(sweeps, key=lambda sweep: len(sweep[0]))
        return Paths(
            sizes,
            pairs_at=_total(shares) / count * partners.sum() / 2,
            diameter=len(self._sweep(remote)[0]) - 1,
            error=float(np.std(means, ddof=1) / np.sqrt(count)),
        )

    def _sweep(self, source: int) -> tuple[Floats, int]:
        """How many other nodes lie at each number of hops, and the farthest of them."""
        order, _, rings = flood(self.adjacency, np.array([source], np.int32))
        rings[0] = 0
        return rings.astype(float), order[-1]


def source_count(edges: int) -> int:
    return min(max(SAMPLED_WORK // edges, FEWEST_SOURCES), MOST_SOURCES)


def _total(histograms: list[Floats]) -> Floats:
    total = np.zeros(max(map(len, histograms), default=1))
    for histogram in histograms:
        total[: len(histogram)] += histogram
    return total
