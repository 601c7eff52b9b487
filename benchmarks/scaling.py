"""What ten times the input costs, for the operations that are linear by nature."""

import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import trodden
from benchmarks.chores import Chore, chores
from benchmarks.files import read_log, write_log
from benchmarks.harness import figure, seconds, show_table
from benchmarks.mazes import maze, walls_of
from benchmarks.specimens import Specimen

SMALL, LARGE = 100_000, 1_000_000
ROUNDS = 3


def _batches(world: trodden.World, size: int) -> Iterator[tuple[str, Chore]]:
    """So many rows, on maps that are the same for both sizes."""
    path = Specimen(2, 1000).rover(seed=1).walk(size)
    steps = {"actions": np.arange(size) % 3, "rewards": -path[:, 0]}
    room = world.create_map("room", dim=2, radius=1)
    yield "Rows: `observe` on known ground", lambda: room.observe(path)
    room.set_goal("dock", path[0])
    yield "Rows: `nearest`", lambda: room.nearest(path)
    yield "Rows: `q_values`", lambda: room.q_values(path, "dock")
    yield "Rows: `act`", lambda: room.act(path, "dock")
    som = world.create_map("som", "som", dim=2, low=[0, 0], high=path.max(axis=0), actions=3)
    yield "Rows: `observe` on a `som`", lambda: som.observe(path, **steps)
    yield "Rows: its `q_values`", lambda: som.q_values(path, interpolation="ci-som")
    plain, new_ground = (
        world.create_map("plain", dim=2, radius=1),
        Specimen(2, size).rover().walk(size),
    )
    yield "Rows: `observe` on new ground", lambda: plain.observe(new_ground)
    rooms = round((size / 20) ** 0.5)
    walls = walls_of(maze((rooms, rooms), seed=1))
    walled = world.create_map("walled", dim=2, radius=1, visibility="walls")
    yield "Segments: `set_walls`", lambda: walled.set_walls(**walls)


def _operations(file: Path, size: int) -> Iterator[tuple[str, Chore]]:
    log = write_log(file.with_suffix(".csv"), Specimen(2, size).rover().walk(size))
    yield "Rows: reading a CSV", lambda: read_log(log)
    with trodden.connect(file) as world:
        yield "Nodes: opening a map", lambda: world.map("field").nearest([0, 0])
        for case, chore in chores(world, "twin"):
            if "unchanged" not in case and "train" not in case:
                yield f"Nodes: {case}", chore
        yield from _batches(world, size)


@contextmanager
def _tracing() -> Iterator[None]:
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


def _peak_bytes(chore: Chore) -> float:
    """The most that Python, NumPy and Numba hold at once, beyond what they held before."""
    with _tracing():
        chore()
        return tracemalloc.get_traced_memory()[1]


def _measure(size: int, meter: Callable[[Chore], float]) -> dict[str, float]:
    with Specimen(2, size).copies(1) as (file,):
        return {case: meter(chore) for case, chore in _operations(file, size)}


def run() -> Iterator[list[str]]:
    _measure(1000, lambda chore: seconds(chore, 1))  # so that nothing is loaded on the clock
    rounds = [
        [_measure(size, lambda chore: seconds(chore, 1)) for size in (SMALL, LARGE)]
        for _ in range(ROUNDS)
    ]
    peaks = [_measure(size, _peak_bytes) for size in (SMALL, LARGE)]
    for case in peaks[0]:
        small, large = np.median([[times[case] for times in pair] for pair in rounds], axis=0)
        few, many = (peak[case] for peak in peaks)
        time = [figure(1000 * small), figure(1000 * large), f"{large / small:.1f}"]
        yield [case, *time, figure(many / 1e6), f"{many / few:.1f}"]


if __name__ == "__main__":
    times = [f"ms at {SMALL:,}", f"ms at {LARGE:,}", "Time, ×"]
    show_table(["Of which ten times as many", *times, f"MB at {LARGE:,}", "Memory, ×"], run())
