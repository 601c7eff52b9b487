"""How long the command line and the server take to start."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import trodden
from benchmarks.harness import Row, seconds, show
from benchmarks.servers import Server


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


if __name__ == "__main__":
    show(run())
