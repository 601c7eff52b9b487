"""Real servers on loopback, for the benchmarks and the tests."""

import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

NGINX_CONF = Path(__file__).parents[1] / "deploy" / "nginx.conf"


class Missing(Exception):
    """A program is not installed."""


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


def wait_for_fold(db: str | Path) -> None:
    """After a bulk load, a server spends some seconds folding its journal into the tables."""
    with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as reader:
        while reader.execute("SELECT count(*) FROM journal").fetchall()[0][0]:
            time.sleep(0.2)


class _Daemon:
    """Another project's server, with a folder and a port of its own."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="trodden-"))
        self._how: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self._how["user"] = "nobody"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def _run(self, *command: str | Path) -> None:
        done = subprocess.run(command, capture_output=True, text=True, **self._how)
        if done.returncode:
            raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


def _program(name: str, *folders: Path) -> Path:
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if found is None:
        raise Missing(f"{name} is not installed")
    return Path(found)


class Postgres(_Daemon):
    """A throwaway cluster. Without `fsync` it survives its own crash, but not the machine's."""

    def __init__(self, *, fsync: bool = True) -> None:
        self._fsync = fsync
        if not find_spec("psycopg"):
            raise Missing("psycopg is not installed")
        self._control = _program("pg_ctl", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1])
        super().__init__()
        self._run(self._control, "init", "-D", "data", "-o", "-N -U trodden -A trust -E UTF8")
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync={self._fsync}"
        self._run(self._control, "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self) -> None:
        """Stop without a checkpoint, so that the next start has to recover."""
        self._run(self._control, "stop", "-D", "data", "-m", "immediate")

    def new_database(self) -> str:
        """The URL of an empty schema, which is far quicker to make than a database."""
        import psycopg

        url, schema = f"postgresql://trodden@127.0.0.1:{self.port}/postgres", f"s{uuid.uuid4().hex}"
        with psycopg.connect(url) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return f"{url}?options=-csearch_path%3D{schema}"


class Nginx(_Daemon):
    """deploy/nginx.conf, with only its addresses changed."""

    def __init__(self, replicas: list[Server]) -> None:
        program = _program("nginx", Path("/usr/sbin"))
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        site = NGINX_CONF.read_text().replace("listen 8000", f"listen 127.0.0.1:{self.port}")
        for number, replica in enumerate(replicas, 1):
            site = site.replace(f"replica-{number}:8000", f"127.0.0.1:{replica.port}")
        uses = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{use}_temp_path {use};" for use in uses)
        whole = f"pid pid; error_log log; events {{}} http {{ access_log off; {paths}\n{site} }}"
        (self.folder / "nginx.conf").write_text(whole)
        self._command = [program, "-p", self.folder, "-c", "nginx.conf", "-e", "log"]
        self._run(*self._command)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._run(*self._command, "-s", "stop")
        shutil.rmtree(self.folder, ignore_errors=True)
