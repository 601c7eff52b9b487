"""Each call on a navigation map, through each way in."""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import urllib3

import trodden
from benchmarks.harness import figure, seconds
from benchmarks.mazes import VOXEL, maze, wander
from benchmarks.servers import Server
from trodden.protocol import wire

ROOMS = 5, 51, 160  # along a side, for about 1,000, 100,000 and 1,000,000 nodes
BATCH = 1000
SINGLES = 200


class JsonMap:
    """The calls as any HTTP library would make them."""

    def __init__(self, url):
        self._url, self._pool = url, urllib3.PoolManager()

    def _post(self, call, **body):
        headers = {"Content-Type": "application/json"}
        reply = self._pool.request(
            "POST", f"{self._url}/{call}", body=wire.to_json(body), headers=headers
        )
        assert reply.status == 200, reply.data
        return wire.from_json(reply.data)

    def observe(self, positions, stream):
        return self._post("observations", positions=positions, stream=stream)

    def nearest(self, positions):
        return self._post("nearest", positions=positions)

    def q_values(self, positions, goal):
        return self._post("q-values", positions=positions, goal=goal)

    def act(self, positions, goal):
        return self._post("actions", positions=positions, goal=goal)

    def routes(self, starts, ends):
        return self._post("routes", starts=starts, ends=ends)


def _build(world, blocked):
    chart = world.create_map("maze", dim=2, radius=1, visibility="walls")
    chart.set_walls(grid={"blocked": blocked.T, "resolution": VOXEL})
    nodes = chart.cover().nodes
    chart.set_goal("dock", [2, 2])
    return chart, nodes


def _rates(chart, points, path):
    """For each call, rows a second: one to a call, and in a batch."""
    streams = count()
    chart.routes(points[:200], points[200:400])  # enough for the map to make its landmarks
    calls = {
        "nearest": lambda rows: chart.nearest(points[rows]),
        "q_values": lambda rows: chart.q_values(points[rows], "dock"),
        "act": lambda rows: chart.act(points[rows], "dock"),
        "routes": lambda rows: chart.routes(points[rows], points[::-1][rows].copy()),
        "observe": lambda rows: chart.observe(path[rows], stream=f"agent-{next(streams)}"),
    }
    for name, call in calls.items():
        singles, batch = (20, 50) if name == "routes" else (SINGLES, BATCH)

        def one_by_one(call=call, singles=singles):
            for row in range(singles):
                call(slice(row, row + 1))

        in_a_batch = batch / seconds(partial(call, slice(batch)))
        yield name, singles / seconds(one_by_one), in_a_batch


def _measure(folder, rooms):
    blocked = maze((rooms, rooms), room_voxels=15, seed=5, loops=0.4)
    points = (np.random.default_rng(5).choice(np.argwhere(~blocked), BATCH) + 0.5) * VOXEL
    path = wander(blocked, BATCH, seed=5)
    with trodden.connect(folder / "maps.db") as world:
        chart, nodes = _build(world, blocked)
        rates = [list(_rates(chart, points, path))]
    with Server(folder / "maps.db") as server:
        for websocket in (True, False):
            with trodden.connect(server.url, websocket=websocket) as world:
                rates.append(list(_rates(world.map("maze"), points, path)))
        rates.append(list(_rates(JsonMap(f"{server.url}/v1/maps/maze"), points, path)))
        start, end = (",".join(map(str, point)) for point in points[:2])
        route = ["route", "maze", "--start", start, "--end", end, "--url", server.url]
        line = [sys.executable, "-m", "trodden_service.cli", *route]
        command = seconds(partial(subprocess.run, line, check=True, capture_output=True), 2)
    for results in zip(*rates, strict=True):
        cells = [f"{figure(single)} / {figure(batched)}" for _, single, batched in results]
        call = results[0][0]
        yield [f"`{call}`", f"{nodes:,}", *cells, f"{command:.2f} s" if call == "routes" else ""]


def main() -> None:
    print("| Call | Nodes | Embedded | WebSocket | HTTP, msgpack | HTTP, JSON | Command |")
    print("|---" * 7 + "|")
    for rooms in ROOMS:
        with tempfile.TemporaryDirectory() as folder:
            for cells in _measure(Path(folder), rooms):
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
