"""A som map against MiniSom and numbasom: online updates, and batched BMU queries.

Trodden is measured through the embedded client, so its updates include the commit to disk. Each
library runs its whole schedule over the rows, from a wide neighbourhood down to a narrow one.
"""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np
from minisom import MiniSom
from numbasom import SOM
from numbasom.core import _find_closest

import trodden
from benchmarks.harness import BLAS_SPINS, Row, against_the_best, race, show

CASES = ((10, 2, 500_000), (50, 4, 60_000), (50, 64, 20_000))  # side, dim, rows
MINISOM_ROWS = 2000


@numba.njit
def numbasom_bmus(lattice, data):
    """numbasom's own search, spared the Python loop that it normally runs in."""
    nodes = np.empty(len(data), np.int64)
    for row in range(len(data)):
        (down, across), _ = _find_closest(row, data[row], lattice)
        nodes[row] = down * lattice.shape[1] + across
    return nodes


def minisom_bmus(som, data):
    """MiniSom's batched search, in chunks that stay in the cache."""
    chunks = np.array_split(data, max(len(data) * som.get_weights()[..., 0].size // 2**18, 1))
    return np.concatenate([som._distance_from_weights(chunk).argmin(axis=1) for chunk in chunks])


def updates(name, maps, side, data):
    rows, dim = data.shape
    minisom = MiniSom(side, side, dim, sigma=side / 3)
    fresh = iter(maps)
    runners = {
        "MiniSom": lambda: minisom.train(data, MINISOM_ROWS),
        "numbasom": lambda: SOM((side, side)).train(data, rows),
        "Trodden": lambda: next(fresh).observe(data),
    }
    with contextlib.redirect_stdout(io.StringIO()):
        times = race(runners, rounds=len(maps))
    times["MiniSom"] *= rows / MINISOM_ROWS
    return against_the_best(f"SOM online updates, {name}", "rows/s", rows, times)


def queries(name, som, side, data):
    nodes = som.graph()["nodes"]
    lattice = np.array([node["position"] for node in nodes]).reshape(side, side, -1)
    minisom = MiniSom(*lattice.shape)
    minisom.get_weights()[:] = lattice
    searches = {
        "MiniSom": lambda: minisom_bmus(minisom, data),
        "numbasom": lambda: numbasom_bmus(lattice, data),
    }
    for search in searches.values():
        np.testing.assert_array_equal(search(), som.nearest(data).nodes[:, 0])
    times = race(searches | {"Trodden": lambda: som.nearest(data)}, rounds=3, rest=BLAS_SPINS)
    return against_the_best(f"SOM BMU queries, {name}", "rows/s", len(data), times)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, trodden.connect(Path(folder, "maps.db")) as world:
        for side, dim, rows in CASES:
            name = f"{side}×{side}, {dim} dimensions"
            data = np.random.default_rng(0).random((rows, dim))
            spec = {"kind": "som", "dim": dim, "shape": [side, side]}
            spec |= {"low": [0] * dim, "high": [1] * dim, "schedule": {"observations": rows}}
            maps = [world.create_map(f"som-{dim}-{repeat}", **spec) for repeat in range(4)]
            yield updates(name, maps, side, data)
            yield queries(name, maps[0], side, data)


if __name__ == "__main__":
    show(run())
