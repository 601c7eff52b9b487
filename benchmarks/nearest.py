"""Batched nearest-node queries, beside scipy's cKDTree on all cores and a BLAS scan."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

import trodden
from benchmarks.harness import Row, seconds, show

QUERIES = {2: 200_000, 3: 200_000, 8: 2000, 64: 500}


def _scan(points, norms, queries):
    blocks = np.array_split(queries, max(1, len(queries) * len(points) // 2**24))
    return np.concatenate([np.argmin(norms - 2 * block @ points.T, axis=1) for block in blocks])


def _measure(database, dim, nodes):
    random = np.random.default_rng(11)
    points, queries = random.random((nodes, dim)), random.random((QUERIES[dim], dim))
    # Closing folds the journal, which would otherwise take a core while the clock runs.
    with trodden.connect(database) as world:
        world.create_map("points", dim=dim, radius=1e-3, visibility="open").set_network(points, [])
    with trodden.connect(database) as world:
        return _compare(world.map("points"), points, queries)


def _compare(chart, points, queries):
    nodes, dim = points.shape
    peers = {}
    if dim <= 8 or nodes <= 1000:  # in 64 dimensions a large tree is far slower than the scan
        tree = cKDTree(points)
        peers["cKDTree"] = lambda: tree.query(queries, workers=-1)[1]
    if dim >= 8:
        norms = np.einsum("ij,ij->i", points, points)
        peers["BLAS scan"] = lambda: _scan(points, norms, queries)
    answer = chart.nearest(queries).nodes[:, 0]
    assert all((peer() == answer).all() for peer in peers.values())
    repeats = 1 if nodes * dim > 5e6 else 5
    times = {name: seconds(peer, repeats) for name, peer in peers.items()}
    best, ours = min(times, key=times.get), seconds(lambda: chart.nearest(queries), 5)
    case = f"Nearest, embedded batch, {nodes:,} nodes in {dim}-D"
    return Row(case, "queries/s", len(queries) / ours, best, len(queries) / times[best])


def run() -> Iterator[Row]:
    for dim in QUERIES:
        for nodes in (1000, 100_000, 1_000_000 if dim < 64 else 500_000):  # the most in one call
            with tempfile.TemporaryDirectory() as folder:
                yield _measure(Path(folder, "maps.db"), dim, nodes)


if __name__ == "__main__":
    show(run())
