"""Batched nearest-node queries, beside scipy's cKDTree and a BLAS scan, all on every core."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial import cKDTree

import trodden
from benchmarks.harness import BLAS_SPINS, Row, against_the_best, race, seconds, show
from benchmarks.specimens import DIMS, SIZES, Specimen
from benchmarks.walks import recordings

MOST_QUERIES, FEWEST_QUERIES = 200_000, 200
TURN_SECONDS = 0.1  # for the faster peer
ROWS_AT_ONCE = 250_000


def _scan(points, norms, queries):
    blocks = np.array_split(queries, max(1, len(queries) * len(points) // 2**22))
    return np.concatenate([np.argmin(norms - 2 * block @ points.T, axis=1) for block in blocks])


def _compare(case, chart, queries):
    points = chart.picture(values=False).positions
    tree, centre = cKDTree(points), points.mean(axis=0)
    centred = points - centre
    norms = np.einsum("ij,ij->i", centred, centred)
    searches = {
        "cKDTree": lambda some: tree.query(some, workers=-1)[1],
        "BLAS scan": lambda some: _scan(centred, norms, some - centre),
    }
    trials = {name: seconds(partial(search, queries[:50]), 1) for name, search in searches.items()}
    # A peer that is far behind the other would only make the run long.
    searches = {name: searches[name] for name in trials if trials[name] < 8 * min(trials.values())}
    count = FEWEST_QUERIES
    while (
        count < len(queries)
        and min(seconds(partial(search, queries[:count]), 1) for search in searches.values())
        < TURN_SECONDS
    ):
        count *= 4
    queries = queries[:count]
    found = chart.nearest(queries)
    for search in searches.values():  # by distance, as two nodes may be equally near
        distances = np.linalg.norm(points[search(queries)] - queries, axis=1)
        np.testing.assert_allclose(distances, found.distances[:, 0], atol=1e-6)
    runners = {name: partial(search, queries) for name, search in searches.items()}
    times = race(runners | {"Trodden": partial(chart.nearest, queries)}, 4, rest=BLAS_SPINS)
    case = f"{case}, {points.shape[1]}-D, {len(points):,} nodes"
    return against_the_best(case, "queries/s", len(queries), times)


def _on_points(case, points, queries):
    spec = {"visibility": "open", "radius": 1e-6, "long_links": {"model": "none"}}
    with TemporaryDirectory() as folder:
        # Closing folds the journal, which would otherwise take a core while the clock runs.
        with trodden.connect(Path(folder, "maps.db")) as world:
            chart = world.create_map("points", dim=points.shape[1], **spec)
            for part in np.array_split(points, -(-len(points) // ROWS_AT_ONCE)):
                chart.observe(part, first=np.ones(len(part), bool))
        with trodden.connect(Path(folder, "maps.db")) as world:
            return _compare(case, world.map("points"), queries)


def run() -> Iterator[Row]:
    rng = np.random.default_rng(2027)
    for dim, nodes in product(DIMS, SIZES):
        yield _on_points("Uniform", rng.random((nodes, dim)), rng.random((MOST_QUERIES, dim)))
    for specimen in map(Specimen._make, product(DIMS, SIZES)):
        queries = rng.permutation(specimen.rover(seed=1).walk(MOST_QUERIES))
        with specimen.copies(1) as (file,), trodden.connect(file) as world:
            yield _compare("Walked", world.map("field"), queries)
    for name, path in recordings().items():
        yield _on_points(name, path[::2], rng.permutation(path[1::2]))


if __name__ == "__main__":
    show(run())
