"""Growing a navigation map with default settings, in memory: the kernel, and its memory."""

import multiprocessing
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.harness import Row, show
from benchmarks.mazes import maze, walls_of, wander
from benchmarks.walks import Rover
from trodden.protocol.messages import Observations
from trodden.protocol.navigation import NavigationSpec, Walls
from trodden_service.kinds.navigation import NavigationModel

TIMED_ROWS = 500_000


def _observe(model, batches, cursor=None):
    for positions in batches:
        _, cursor = model.observe(Observations(positions=positions), cursor)
        model.take_changes()
    return cursor


def _rate(model, path, cursor=None):
    start = time.perf_counter()
    _observe(model, np.array_split(path, max(1, len(path) // 10_000)), cursor)
    return len(path) / (time.perf_counter() - start)


def _grown_to(nodes):
    """An agent roams a square until the map has this many nodes, and goes on while it is timed."""
    NavigationModel.warm_up()
    model, cursor = NavigationModel(NavigationSpec(dim=2, radius=1), {}), None
    rover = Rover(side=1.2 * nodes**0.5, step=0.1)
    while model.size().nodes < nodes:
        cursor = _observe(model, [rover.walk(max(1000, nodes // 10))], cursor)
    held = psutil.Process().memory_info().rss / model.size().nodes
    return _rate(model, rover.walk(TIMED_ROWS), cursor), held


def _in_a_maze(rooms, rows, dim, told):
    blocked = maze(rooms, seed=7)
    turned = np.linalg.qr(np.random.default_rng(7).normal(size=(dim, dim)))[0][: len(rooms)]
    path = wander(blocked, rows, seed=7)
    spec = NavigationSpec(dim=dim, radius=1, visibility="walls" if told else "trodden")
    model = NavigationModel(spec, {})
    if told:
        model.set_walls(Walls(**walls_of(blocked)))
    return _rate(model, path if dim == len(rooms) else path @ turned), model.size().nodes


def run() -> Iterator[Row]:
    for nodes in (1000, 100_000, 1_000_000):
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            rate, held = fresh.apply(_grown_to, [nodes])
        yield Row(f"Growth kernel, {nodes:,} nodes", "observations/s", rate)
    yield Row("Memory of the whole process, 1,000,000 nodes", "bytes a node", held)

    NavigationModel.warm_up()
    for rooms, form in (((85, 85), "segments"), ((7, 6, 6), "triangles")):
        walls = len(walls_of(maze(rooms, seed=7))[form])
        rate, _ = _in_a_maze(rooms, TIMED_ROWS, len(rooms), told=True)
        yield Row(f"Growth kernel, among {walls:,} {form}", "observations/s", rate)
    for rooms, dim in (((6, 6), 2), ((3, 3, 3), 3)):
        (rate, nodes), (_, needed) = (_in_a_maze(rooms, TIMED_ROWS, dim, told) for told in (0, 1))
        yield Row(f"Growth kernel, trodden {dim}-D maze", "observations/s", rate)
        yield Row(
            f"Nodes in that {dim}-D maze, over those with its walls known", "×", nodes / needed
        )
    for dim in (8, 64):
        rate, _ = _in_a_maze((6, 6), 30_000, dim, told=False)
        yield Row(f"Growth kernel, a trodden plane in {dim}-D", "observations/s", rate)


if __name__ == "__main__":
    show(run())
