"""Watch memory and disk on a fully explored map: `python -m benchmarks.soak [MINUTES]`."""

import sys
import tempfile
import time
from pathlib import Path

import psutil

import trodden
from benchmarks.servers import Server
from benchmarks.walks import Rover


def work(url: str, rover: Rover) -> None:
    """A visit by a new client, with a stream of its own and most sorts of call."""
    with trodden.connect(url) as world:
        field = world.map("field")
        field.observe(rover.walk(1000))
        with field.writer() as writer:
            for position in rover.walk(20):
                writer.append(position, reward=-1)
                field.act(position, "dock")
        field.route(position, [1, 1])


def soak(minutes: float) -> None:
    rover = Rover(side=50)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "maps.db")) as server:
        field = trodden.connect(server.url).create_map("field", dim=2, radius=1)
        field.observe(rover.walk(1_000_000))
        field.set_goal("dock", [25, 25])
        print("| Minute | Observations | Nodes | Memory, MB | Files, MB |\n|---|---|---|---|---|")
        for tenth in range(1, 11):
            until = time.monotonic() + 6 * minutes
            while time.monotonic() < until:
                work(server.url, rover)
                time.sleep(0.1)
            stats = field.stats()
            memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
            files = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
            counts = f"{minutes * tenth / 10:g} | {stats['observations']:,} | {stats['nodes']:,}"
            print(f"| {counts} | {memory:.0f} | {files:.0f} |", flush=True)


if __name__ == "__main__":
    soak(float(sys.argv[1]) if sys.argv[1:] else 10)
