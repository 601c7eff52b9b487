"""Routes, beside igraph, rustworkx and scipy on the same graph."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import igraph
import numpy as np
import rustworkx
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import trodden
from benchmarks.harness import Row, race, seconds, show
from benchmarks.mazes import covered, floor_plan, wander
from benchmarks.specimens import Specimen

ROUTES = 200
PEER_NODES = 2_000_000  # that a peer searches in one turn


def _peers(chart):
    """Each peer's way to one shortest path, on a graph that is already built."""
    picture = chart.picture(values=False)
    ends, count = picture.edges, len(picture.positions)
    lengths = np.linalg.norm(np.subtract(*picture.positions[ends.T]), axis=1).tolist()
    in_igraph = igraph.Graph(count, ends, edge_attrs={"length": lengths})
    in_rustworkx = rustworkx.PyGraph()
    in_rustworkx.add_nodes_from(range(count))
    in_rustworkx.add_edges_from(list(zip(*ends.T.tolist(), lengths, strict=True)))
    matrix = csr_array((lengths, ends.T.astype(np.int32)), (count, count))
    matrix += matrix.T
    peers = {
        "igraph": lambda start, end: in_igraph.distances(start, end, "length")[0][0],
        "rustworkx": lambda start, end: rustworkx.dijkstra_shortest_path_lengths(
            in_rustworkx, start, float, goal=end
        )[end],
        "scipy": lambda start, end: dijkstra(matrix, indices=start)[end],
    }
    return peers, picture.positions


def _compare(label, chart, path):
    peers, positions = _peers(chart)
    pairs = np.random.default_rng(3).integers(len(positions), size=(ROUTES, 2))
    starts, ends = positions[pairs.T]
    lengths = [route.length for route in chart.routes(starts, ends, straighten=False)]
    few = pairs[: max(3, PEER_NODES // len(positions))].tolist()[:ROUTES]

    def by_peer(name):
        np.testing.assert_allclose([peers[name](*pair) for pair in few], lengths[: len(few)])

    def one_by_one(straighten):
        for start, end in zip(starts, ends, strict=True):
            chart.route(start, end, straighten=straighten)

    trials = race({name: partial(by_peer, name) for name in peers}, rounds=1)
    best = min(trials, key=trials.get)
    ours = {
        "on the graph, in a batch": partial(chart.routes, starts, ends, straighten=False),
        "on the graph, one by one": partial(one_by_one, False),
        "straightened, one by one": partial(one_by_one, True),
    }
    times = race(ours | {best: partial(by_peer, best)}, rounds=2 if len(positions) > 5e5 else 5)
    theirs = times.pop(best) / len(few) * 1e6

    changing = times["straightened, with 100 observations before each"] = []
    for start, end, rows in zip(starts, ends, np.split(path, ROUTES), strict=True):
        chart.observe(rows, stream="agent")
        changing.append(seconds(partial(chart.route, start, end), repeats=1))
    for how, taken in times.items():
        case = f"{label}, {len(positions):,} nodes, {how}"
        yield Row(case, "µs", np.sum(taken) / ROUTES * 1e6, best, theirs)


def run() -> Iterator[Row]:
    for nodes in (10_000, 100_000, 1_000_000):
        grid = floor_plan(nodes, seed=27)
        with TemporaryDirectory() as folder:
            # Closing folds the journal, which would otherwise go on while the clock runs.
            with trodden.connect(Path(folder, "maps.db")) as world:
                covered(world, "maze", grid, radius=1)
            with trodden.connect(Path(folder, "maps.db")) as world:
                path = wander(grid["blocked"].T.copy(), 100 * ROUTES)
                yield from _compare("Maze", world.map("maze"), path)
    for nodes in (10_000, 100_000):
        specimen = Specimen(2, nodes)
        with specimen.copies(1) as (file,), trodden.connect(file) as world:
            path = specimen.rover(seed=1).walk(100 * ROUTES)
            yield from _compare("Trodden field", world.map("field"), path)


if __name__ == "__main__":
    show(run())
