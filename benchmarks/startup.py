"""How long the command line and the server take to start."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import psutil

import trodden
from benchmarks.harness import Row, seconds, show
from benchmarks.servers import Server
from benchmarks.specimens import Specimen


def _reopening() -> Iterator[Row]:
    with Specimen(2, 1_000_000).copies(1) as (file,):
        started = time.perf_counter()
        with Server(file) as server, trodden.connect(server.url) as world:
            assert world.map("field").nearest([500, 500]).distances[0] < 100
            yield Row("Start, and answer from 1M nodes", "s", time.perf_counter() - started)
            memory = psutil.Process(server.process.pid).memory_info().rss
            yield Row("That server's whole memory, for each node", "bytes", memory / 1e6)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        # Bytecode is kept, as after `pip install`, whatever this shell's settings are.
        environment = {
            "TRODDEN_CACHE": f"{folder}/kernels",
            "PYTHONPYCACHEPREFIX": f"{folder}/bytecode",
            "PYTHONDONTWRITEBYTECODE": "",
        }

        def python(*arguments: str) -> None:
            command = [sys.executable, *arguments]
            subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)

        def first_answer() -> float:
            started = time.perf_counter()
            with Server(f"{folder}/maps.db", **environment) as server:
                with trodden.connect(server.url) as world:
                    world.create_map("depot", dim=2, radius=1).observe([[0, 0]])
                return time.perf_counter() - started

        asking = seconds(lambda: python("-m", "trodden_service.cli", "--help"), repeats=5)
        yield Row("`trodden --help`", "s", asking)
        python("-c", "import trodden_service.api.server, trodden_service.kinds.control")
        yield Row("First start, with compiling, to the first write", "s", first_answer())
        yield Row("Later start, to the first write", "s", min(first_answer() for _ in range(3)))
    yield from _reopening()


if __name__ == "__main__":
    show(run())
