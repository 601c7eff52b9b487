import json
import os
import uuid
from pathlib import Path
from typing import NamedTuple

import pytest

import trodden
from benchmarks.servers import Missing, Postgres, Server
from trodden_service.cli import main


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real server for all the tests. Give maps on it the `name` fixture's name."""
    with Server(tmp_path_factory.mktemp("server") / "maps.db") as running:
        yield running


@pytest.fixture
def name():
    """A name that no other test's map has."""
    return f"map-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def embedded(tmp_path):
    with trodden.connect(tmp_path / "embedded.db") as world:
        yield world


@pytest.fixture(params=["embedded", "http", "websocket"])
def world(request):
    """The same interface by each way in. The server's maps are deleted afterwards."""
    if request.param == "embedded":
        yield request.getfixturevalue("embedded")
        return
    url = request.getfixturevalue("server").url
    with trodden.connect(url, websocket=request.param == "websocket") as remote:
        yield remote
        for listing in remote.maps():
            leftover = remote.map(listing.name)
            leftover.freeze(False)
            leftover.delete()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Skip a test that needs a program which is not installed, except in CI."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance(Missing) and not os.environ.get("CI"):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], str(call.excinfo.value))
    return report


@pytest.fixture(scope="session")
def postgres():
    with Postgres(fsync=False) as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """The name of an empty database, of each sort."""
    if request.param == "sqlite":
        return str(tmp_path / "maps.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def data():
    """The folder of public maps and trajectories."""
    if "TRODDEN_DATA" not in os.environ:
        pytest.skip("TRODDEN_DATA is not set")
    return Path(os.environ["TRODDEN_DATA"])


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command in this process, as in `cli("stats", "depot", "--db", path, "--json").json`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
