"""The calls that agents make at every step, on every kind of map, through each way in."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import trodden
from benchmarks.harness import brief, race, seconds, show_table
from benchmarks.specimens import DIMS, SIZES, Specimen
from benchmarks.walks import Rover, recordings
from benchmarks.ways import WAYS, each_way
from trodden.protocol import limits, wire

BATCH = 1000
TURN_SECONDS = 0.03  # of a slow call there are fewer, so that a turn takes about this long

Call = Callable[[trodden.Map, np.ndarray], object]
Maps = dict[str, trodden.Map]  # the same map, by each way in
Cells = Iterator[list[str]]


def _rates(maps: Maps, call: Call, points: np.ndarray, is_query: bool) -> list[str]:
    """Rows a second, one to a call and in a batch. Every way must give the same answer."""
    alone = seconds(partial(call, maps["Embedded"], points[0]), repeats=2)
    each_row = seconds(partial(call, maps["Embedded"], points[:20]), repeats=2) / 20
    singles = points[: np.clip(int(TURN_SECONDS / alone), 1, 100)]
    batch = points[: max(20, int(TURN_SECONDS / each_row))]
    rounds = 3 if alone < TURN_SECONDS else 1
    if is_query:
        assert len({wire.to_json(call(each, points[:20])) for each in maps.values()}) == 1

    def one_by_one(target: trodden.Map) -> None:
        for point in singles:
            call(target, point)

    apart = race({way: partial(one_by_one, each) for way, each in maps.items()}, rounds)
    together = race({way: partial(call, each, batch) for way, each in maps.items()}, rounds)
    return [f"{brief(len(singles) / apart[w])} / {brief(len(batch) / together[w])}" for w in WAYS]


def _table(label: str, maps: Maps, calls: dict[str, Call], points: np.ndarray) -> Cells:
    for name, call in calls.items():
        yield [label, f"`{name}`", *_rates(maps, call, points, is_query=name != "observe")]
        label = ""


def navigating(label: str, maps: Maps, paths: list[np.ndarray]) -> Cells:
    """Queries stand beside random nodes. Each way in observes one of the paths."""
    positions = maps["Embedded"].picture(values=False).positions
    points = np.random.default_rng(1).choice(positions, BATCH)
    points += np.random.default_rng(2).normal(0, 0.02 / points.shape[1] ** 0.5, points.shape)
    ends = np.random.default_rng(3).choice(positions, BATCH)
    for way in WAYS[:2]:  # the others share the second's server
        maps[way].set_goal("dock", ends[0])
        maps[way].routes(points[:130], ends[:130])  # enough for the map to make its landmarks
    readers = dict(zip(maps.values(), map(_reader, paths), strict=True))

    def routes(field: trodden.Map, starts: np.ndarray) -> object:
        starts = np.atleast_2d(starts)
        return field.routes(starts, ends[: len(starts)])

    def observe(field: trodden.Map, rows: np.ndarray) -> object:
        return field.observe(readers[field](len(np.atleast_2d(rows))), stream=str(id(field)))

    calls = {
        "nearest": trodden.Map.nearest,
        "q_values": partial(trodden.Map.q_values, goal="dock"),
        "act": partial(trodden.Map.act, goal="dock"),
        "routes": routes,
        "observe": observe,
    }
    yield from _table(f"{label}, {len(positions):,} nodes", maps, calls, points)


def _reader(path: np.ndarray) -> Callable[[int], np.ndarray]:
    """Gives the next so many rows of a path, which it walks there and back again."""
    endless, done = np.vstack([path, path[::-1]]), 0

    def read(rows: int) -> np.ndarray:
        nonlocal done
        done += rows
        return endless.take(range(done - rows, done), axis=0, mode="wrap")

    return read


def _generated() -> Cells:
    for specimen in map(Specimen._make, product(DIMS, SIZES)):
        with specimen.copies(2) as files, each_way(*files) as worlds:
            maps = {way: world.map("field") for way, world in worlds.items()}
            paths = [specimen.rover(seed).walk(4 * BATCH) for seed, _ in enumerate(WAYS, 1)]
            yield from navigating(f"{specimen.dim}-D", maps, paths)


def _twins(worlds: dict[str, trodden.World], name: str, rows: dict, **spec: object) -> Maps:
    """Make the same map in the embedded database and in the served one."""
    maps = {way: world.create_map(name, **spec) for way, world in worlds.items()}
    for way in WAYS[:2]:
        maps[way].observe(**rows)
        maps[way].settle()
    return maps


def _recorded(worlds: dict[str, trodden.World]) -> Cells:
    for name, path in recordings().items():
        dim = path.shape[1]
        maps = _twins(worlds, f"recorded-{dim}", {"positions": path}, dim=dim, radius=1)
        yield from navigating(f"{name}, {dim}-D", maps, [path] * len(WAYS))


def _experience(positions: np.ndarray) -> dict[str, np.ndarray]:
    positions = np.atleast_2d(positions)
    actions = (positions[:, 0] * 100).astype(int) % 3
    return {"positions": positions, "actions": actions, "rewards": -positions[:, 1]}


def _learning(worlds: dict[str, trodden.World], kind: str, dim: int, side: int = 0) -> Cells:
    """A lattice of this side, or a control map with as many nodes as it chooses."""
    path = Rover(20, dim, seed=dim).walk(BATCH + (20 if side else 10_000))
    spec = {"kind": kind, "dim": dim, "actions": 3}
    calls = {
        "nearest": trodden.Map.nearest,
        "q_values": partial(trodden.Map.q_values, interpolation="ci-som" if side else None),
        "act": trodden.Map.act,
        "observe": lambda target, rows: target.observe(**_experience(rows), stream="agent"),
    }
    if side:
        spec |= {"shape": [side, side], "low": path.min(axis=0), "high": path.max(axis=0)}
    maps = _twins(worlds, f"{kind}-{dim}-{side}", _experience(path[BATCH:]), **spec)
    nodes = side**2 or maps["Embedded"].stats()["nodes"]
    yield from _table(f"`{kind}`, {dim}-D, {nodes:,} nodes", maps, calls, path[:BATCH])
    for way in WAYS[:2]:
        maps[way].settle()
        maps[way].delete()


def run() -> Cells:
    yield from _generated()
    with TemporaryDirectory() as folder, each_way(Path(folder, "a"), Path(folder, "b")) as worlds:
        yield from _recorded(worlds)
        for dim, side in [*product(DIMS, [32]), (2, 317), (64, 317), (2, 1000)]:
            yield from _learning(worlds, "som", dim, side)
        yield from _learning(worlds, "dsom", 2, 32)
        for dim in (dim for dim in DIMS if dim <= limits.CONTROL_DIM):
            yield from _learning(worlds, "control", dim)


if __name__ == "__main__":
    show_table(["Map", "Call", *WAYS], run())
