"""Durable writes, single queries and reopening, through a real server."""

import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import urllib3

import trodden
from benchmarks.harness import Row, seconds, show
from benchmarks.point_stores import Gist, RTree
from benchmarks.servers import Postgres, Server
from trodden.protocol import wire

BATCH = 10_000
CLIENTS = 32


class Rover:
    """Wanders in a square and bounces off its sides, a quarter of a radius at each step."""

    def __init__(self, side: float, seed: int = 0) -> None:
        self._side, self._rng = side, np.random.default_rng(seed)
        self._place, self._heading = self._rng.uniform(0, side, 2), 0.0

    def walk(self, steps: int) -> np.ndarray:
        headings = self._heading + np.cumsum(self._rng.normal(0, 0.05, steps))
        moves = 0.25 * np.column_stack((np.cos(headings), np.sin(headings)))
        path = self._place + np.cumsum(moves, axis=0)
        self._place, self._heading = path[-1], headings[-1]
        return np.abs((path + self._side) % (2 * self._side) - self._side)


def grown(world: trodden.World, nodes: int) -> tuple[trodden.Map, Rover]:
    """A map with default settings, walked until it has this many nodes."""
    field, rover = world.create_map("field", dim=2, radius=1), Rover(1.1 * nodes**0.5)
    while field.observe(rover.walk(BATCH), stream="rover").nodes.max() < nodes:
        pass
    return field, rover


def rate(call: Callable[[np.ndarray], object], items: Sequence[np.ndarray]) -> float:
    """Rows a second."""
    rows = sum(item.size // 2 for item in items)
    return rows / seconds(lambda: [call(item) for item in items], repeats=1)


def crowd(calls: list[Callable[[np.ndarray], object]], side: float) -> tuple[float, float]:
    """Each in a thread of its own, one row at a time: rows a second, and the p99 in ms."""

    def write(seed: int) -> np.ndarray:
        times = []
        for position in Rover(side, seed + 1).walk(500):
            calls[seed](position)
            times.append(time.perf_counter())
        return np.diff(times)

    with ThreadPoolExecutor(len(calls)) as threads:
        start = time.perf_counter()
        waits = np.concatenate(list(threads.map(write, range(len(calls)))))
    return len(waits) / (time.perf_counter() - start), float(np.percentile(waits, 99)) * 1000


def queries(field: trodden.Map, gist: Gist, points: np.ndarray) -> Iterator[Row]:
    assert [gist.nearest(point) for point in points] == field.nearest(points).nodes[:, 0].tolist()
    field.set_goal("dock", points[0])
    field.act(points[0], "dock")
    theirs = "PostgreSQL GiST", rate(gist.nearest, points)
    yield Row("One nearest query, WebSocket", "queries/s", rate(field.nearest, points), *theirs)
    acting = rate(partial(field.act, goal="dock"), points)
    yield Row("One action query, WebSocket", "queries/s", acting, *theirs)
    with field.writer() as writer:
        steps = rate(lambda point: (writer.append(point), field.act(point, "dock")), points)
    yield Row("Record and act at each step, WebSocket", "steps/s", steps)
    field.delete_goal("dock")


def ingest(url: str, field: trodden.Map, rover: Rover, gist: Gist, tree: RTree) -> Iterator[Row]:
    def post_json(positions: np.ndarray) -> None:
        body = wire.to_json({"positions": positions, "stream": "rover"})
        assert urllib3.request("POST", f"{url}/v1/maps/field/observations", body=body).status == 200

    batches = [rover.walk(BATCH) for _ in range(50)]
    assert gist.observe(batches[0]) == tree.observe(batches[0])
    ours = rate(partial(field.observe, stream="rover"), batches)
    case = f"Durable batches of {BATCH:,} at 100,000 nodes, HTTP"
    theirs = "PostgreSQL GiST", rate(gist.observe, batches[1:8])
    yield Row(f"{case} msgpack", "rows/s", ours, *theirs)
    yield Row(f"{case} msgpack", "rows/s", ours, "SQLite R*Tree", rate(tree.observe, batches[1:15]))
    yield Row(
        f"{case} JSON", "rows/s", rate(post_json, [rover.walk(BATCH) for _ in range(20)]), *theirs
    )
    small = [rover.walk(1000) for _ in range(300)]
    ours = rate(partial(field.observe, stream="rover"), small)
    theirs = "PostgreSQL GiST", rate(gist.observe, small[:50])
    yield Row("Durable batches of 1,000 at 100,000 nodes, WebSocket", "rows/s", ours, *theirs)


def wait_for_fold(server: Server) -> None:
    """After a bulk load, the server spends some seconds folding its journal into the tables."""
    with closing(sqlite3.connect(f"file:{server.db}?mode=ro", uri=True)) as db:
        while db.execute("SELECT count(*) FROM journal").fetchall()[0][0]:
            time.sleep(0.2)


def served(folder: Path) -> Iterator[Row]:
    with ExitStack() as stack:
        server = stack.enter_context(Server(folder / "served.db"))
        field, rover = grown(stack.enter_context(trodden.connect(server.url)), 100_000)
        nodes = field.picture().positions
        peer_url = stack.enter_context(Postgres()).new_database()
        gists = [stack.enter_context(closing(Gist(peer_url))) for _ in range(CLIENTS)]
        gists[0].load(nodes)
        tree = stack.enter_context(closing(RTree(folder / "tree.db", nodes)))
        wait_for_fold(server)
        yield from queries(field, gists[0], rover.walk(10_000))
        yield from ingest(server.url, field, rover, gists[0], tree)
        streams = [partial(field.observe, stream=f"agent-{n}") for n in range(CLIENTS)]
        busy = crowd(streams, 0.99 * nodes.max())
        wait_for_fold(server)
        ours, theirs = (crowd(c, nodes.max()) for c in (streams, [gist.observe for gist in gists]))
        case = f"{CLIENTS} clients, one durable row a call"
        for when, (rows, p99) in (("", ours), (", straight after those batches", busy)):
            yield Row(case + when, "rows/s", rows, "PostgreSQL GiST", theirs[0])
            yield Row(f"{case}{when}, p99", "ms", p99, "PostgreSQL GiST", theirs[1])


def reopened(path: Path) -> Iterator[Row]:
    with trodden.connect(path) as world:
        expected = grown(world, 1_000_000)[0].nearest([500, 500]).nodes
    start = time.perf_counter()
    with Server(path) as server, trodden.connect(server.url) as world:
        field = world.map("field")
        assert field.nearest([500, 500]).nodes == expected
        yield Row("Start a server and answer from 1M nodes", "s", time.perf_counter() - start)
        memory = psutil.Process(server.process.pid).memory_info().rss
        yield Row("That server's whole memory, for each node", "bytes", memory / 1e6)
        yield Row("Statistics of 1M nodes, HTTP", "s", seconds(field.stats, repeats=1))
        yield Row("The same while the map is unchanged", "s", seconds(field.stats))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from served(Path(folder))
        yield from reopened(Path(folder, "large.db"))


if __name__ == "__main__":
    show(run())
