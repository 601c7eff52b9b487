"""Real servers on loopback, for the benchmarks and the tests."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self


class Server:
    """A `trodden serve` process. It keeps its port when it is started again."""

    def __init__(self, db: str | Path, *, wait: bool = True, **environment: str) -> None:
        self.db = str(db)
        self.port = 0
        self._environment = os.environ | environment
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self.start(wait=wait)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._log.close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text()

    def start(self, *, wait: bool = True) -> None:
        self._logged = len(self.log)
        command = ["-m", "trodden_service.cli", "serve", "--db", self.db, "--port", str(self.port)]
        self.process = subprocess.Popen(
            [sys.executable, *command], stdout=self._log, stderr=self._log, env=self._environment
        )
        if wait:
            self.wait()

    def wait(self) -> None:
        while not (ready := re.search(r"Serving .*:(\d+)\s", self.log[self._logged :])):
            if self.process.poll() is not None:
                raise RuntimeError(f"the server did not start:\n{self.log}")
            time.sleep(0.02)
        self.port = int(ready[1])

    def stop(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
