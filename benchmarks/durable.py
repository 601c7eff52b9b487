"""Durable writes and single queries through a real server, beside two stores of points."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import trodden
from benchmarks.harness import Row, race, seconds, show
from benchmarks.point_stores import Gist, RTree
from benchmarks.servers import Postgres, Server, wait_for_fold
from benchmarks.specimens import Specimen
from benchmarks.walks import Rover
from benchmarks.ways import Json

BATCH = 10_000
CLIENTS = 32
ROUNDS = 10
GIST, R_TREE = "PostgreSQL GiST", "SQLite R*Tree"

Call = Callable[[np.ndarray], object]


def _each(call: Call, items: Sequence[np.ndarray]) -> None:
    for item in items:
        call(item)


def queries(field: trodden.Map, gist: Gist, points: np.ndarray) -> Iterator[Row]:
    assert [gist.nearest(point) for point in points] == field.nearest(points).nodes[:, 0].tolist()
    field.set_goal("dock", points[0])
    calls = {
        "nearest": field.nearest,
        "action": partial(field.act, goal="dock"),
        GIST: gist.nearest,
    }
    times = race({name: partial(_each, call, points) for name, call in calls.items()}, ROUNDS)
    field.delete_goal("dock")
    for name in ("nearest", "action"):
        rates = len(points) / times[name], GIST, len(points) / times[GIST]
        yield Row(f"One {name} query, WebSocket", "queries/s", *rates)


def ingest(case: str, calls: dict[str, Call], rover: Rover, rows: int) -> Iterator[Row]:
    """All take the same rows, in turns. Every turn counts, and so do the checkpoints."""
    times = dict.fromkeys(calls, 0.0)
    for _ in range(ROUNDS):
        batches = np.split(rover.walk(3 * BATCH), 3 * BATCH // rows)
        for name, call in calls.items():
            times[name] += seconds(partial(_each, call, batches), repeats=1)
    ours, *peers = ((name, ROUNDS * 3 * BATCH / taken) for name, taken in times.items())
    for peer in peers:
        yield Row(f"Durable batches of {rows:,}, {case}", "rows/s", ours[1], *peer)


def crowd(calls: list[Call], side: float) -> tuple[float, float]:
    """Each in a thread of its own, one row at a time: rows a second, and the p99 in ms."""

    def write(seed: int) -> np.ndarray:
        times = []
        for position in Rover(side, seed=seed + 1).walk(500):
            calls[seed](position)
            times.append(time.perf_counter())
        return np.diff(times)

    with ThreadPoolExecutor(len(calls)) as threads:
        start = time.perf_counter()
        waits = np.concatenate(list(threads.map(write, range(len(calls)))))
    return len(waits) / (time.perf_counter() - start), float(np.percentile(waits, 99)) * 1000


def run() -> Iterator[Row]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(Server(folder / "served.db"))
        field, rover = Specimen(2, 100_000).grow(stack.enter_context(trodden.connect(server.url)))
        nodes = field.picture().positions
        peer_url = stack.enter_context(Postgres()).new_database()
        gists = [stack.enter_context(closing(Gist(peer_url))) for _ in range(CLIENTS)]
        gists[0].load(nodes)
        tree = stack.enter_context(closing(RTree(folder / "tree.db", nodes)))
        wait_for_fold(server.db)
        yield from queries(field, gists[0], rover.walk(1000))

        first = rover.walk(BATCH)
        assert gists[0].observe(first) == tree.observe(first)
        ours = partial(field.observe, stream="rover")
        in_json = partial(trodden.World(Json(server.url)).map("field").observe, stream="rover")
        peers = {GIST: gists[0].observe, R_TREE: tree.observe}
        for case, call, rows in (
            ("HTTP msgpack", ours, BATCH),
            ("HTTP JSON", in_json, BATCH),
            ("WebSocket", ours, 1000),
        ):
            yield from ingest(case, {"Trodden": call, **peers}, rover, rows)

        wait_for_fold(server.db)
        streams = [partial(field.observe, stream=f"agent-{n}") for n in range(CLIENTS)]
        rows, p99 = crowd(streams, nodes.max())
        theirs = crowd([gist.observe for gist in gists], nodes.max())
        case = f"{CLIENTS} clients, one durable row a call"
        yield Row(case, "rows/s", rows, GIST, theirs[0])
        yield Row(f"{case}, p99", "ms", p99, GIST, theirs[1])


if __name__ == "__main__":
    show(run())
