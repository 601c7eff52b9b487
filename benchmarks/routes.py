"""Routes, beside igraph, rustworkx and scipy on the same graph, and the public route benchmarks."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import igraph
import numpy as np
import rustworkx
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import trodden
from benchmarks.harness import Row, data_folder, seconds, show
from benchmarks.mazes import VOXEL, maze, wander
from trodden_service.formats.movingai import read_scenarios
from trodden_service.formats.nav2 import read_nav2
from trodden_service.formats.occupancy import read_grid

ROUTES = 200
PEER_ROUTES = 40


def _covering(world, name, grid, radius):
    chart = world.create_map(name, dim=2, radius=radius, visibility="walls")
    chart.set_walls(grid=grid)
    chart.cover()
    return chart


def _peers(chart):
    """Each peer's way to one shortest path, on a graph that is already built."""
    graph = chart.graph()
    ends = np.array([(edge["source"], edge["target"]) for edge in graph["edges"]])
    lengths, count = [edge["length"] for edge in graph["edges"]], len(graph["nodes"])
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
    return peers, np.array([node["position"] for node in graph["nodes"]])


def _on_a_maze(database, rooms):
    blocked = maze((rooms, rooms), room_voxels=15, seed=3, loops=0.4)
    # Closing folds the journal, which would otherwise go on while the clock runs.
    with trodden.connect(database) as world:
        _covering(world, "maze", {"blocked": blocked.T, "resolution": VOXEL}, 1)
    with trodden.connect(database) as world:
        yield from _compare(world.map("maze"), blocked)


def _compare(chart, blocked):
    peers, positions = _peers(chart)
    pairs = np.random.default_rng(3).integers(len(positions), size=(ROUTES, 2))
    starts, ends = positions[pairs.T]
    lengths = [route.length for route in chart.routes(starts, ends, straighten=False)]
    times = {}
    for name, peer in peers.items():
        start = time.perf_counter()
        theirs = [peer(*pair) for pair in pairs[:PEER_ROUTES].tolist()]
        times[name] = (time.perf_counter() - start) / PEER_ROUTES
        np.testing.assert_allclose(lengths[:PEER_ROUTES], theirs)
    best = min(times, key=times.get)

    def row(how, taken):
        case = f"Route, {len(positions):,} nodes, {how}"
        return Row(case, "µs", taken / ROUTES * 1e6, best, times[best] * 1e6)

    def one_by_one(straighten):
        for start, end in zip(starts, ends, strict=True):
            chart.route(start, end, straighten=straighten)

    yield row(
        "on the graph, in a batch", seconds(lambda: chart.routes(starts, ends, straighten=False))
    )
    yield row("on the graph, one by one", seconds(lambda: one_by_one(False)))
    yield row("straightened, one by one", seconds(lambda: one_by_one(True)))
    taken = 0.0
    for start, end, rows in zip(
        starts, ends, np.split(wander(blocked, 100 * ROUTES), ROUTES), strict=True
    ):
        chart.observe(rows, stream="agent")
        taken += seconds(lambda: chart.route(start, end), repeats=1)  # noqa: B023
    yield row("straightened, with 100 observations before each", taken)


def _on_public_maps(world, data):
    for path in sorted((data / "movingai").glob("*.map")):
        start = time.perf_counter()
        chart = _covering(world, path.stem, read_grid(path), 4)
        yield Row(f"Building {path.stem} at radius 4", "s", time.perf_counter() - start)
        starts, ends, optimal = read_scenarios(path.with_suffix(".map.scen"))
        lengths = np.array([route.length for route in chart.routes(starts, ends)])
        ratios = lengths[optimal > 0] / optimal[optimal > 0]
        yield Row(f"{path.stem}: length over the listed optimum, mean", "×", ratios.mean())
        yield Row(f"{path.stem}: the same, 99th percentile", "×", np.quantile(ratios, 0.99))
    for name in ("depot", "warehouse"):
        network = read_nav2(data / "graphs" / f"{name}_graph.geojson")
        drawn = world.create_map(f"{name}-graph", dim=2, radius=0.5, reversible=False)
        drawn.set_network(network.positions, network.edges, network.one_way)
        along = np.array(drawn.to_igraph().distances(weights="length"))
        joined = np.nonzero(np.isfinite(along) & (along > 0))
        chart = _covering(world, name, read_grid(data / "rosmaps" / f"{name}.yaml"), 0.5)
        ours = np.mean([way.length for way in chart.routes(*network.positions[joined,])])
        yield Row(f"{name}: mean route", "m", ours, "Nav2's route graph", along[joined].mean())


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for rooms in (16, 51):
            yield from _on_a_maze(Path(folder, f"{rooms}.db"), rooms)
        if data := data_folder():
            with trodden.connect(Path(folder, "public.db")) as world:
                yield from _on_public_maps(world, data)


if __name__ == "__main__":
    show(run())
