"""The server runs in this process here, so that a test can hold its calls up."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import count, islice
from unittest.mock import Mock

import pytest
import urllib3
import uvicorn
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import trodden
from trodden.protocol import limits
from trodden.protocol.calls import CALLS, Request
from trodden_service.api.app import create_app
from trodden_service.api.settings import Settings
from trodden_service.engine import handlers
from trodden_service.engine.checks import parsed
from trodden_service.engine.engine import Engine

SPEC = {"kind": "som", "dim": 1, "low": [0], "high": [1]}


@pytest.fixture
def url(tmp_path, monkeypatch):
    small = {"HELD_SLOW_CALLS": 6, "HELD_BYTES": 1000, "SOCKETS": 1, "SILENT_SECONDS": 0.05}
    for limit, value in small.items():
        monkeypatch.setattr(limits, limit, value)
    app = create_app(Engine(str(tmp_path / "maps.db")), Settings())
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="websockets-sansio"))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        thread.submit(server.run, [listener])
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True


def test_slow_calls_queue_only_so_far_and_hold_up_no_others(url, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(
        handlers, "_graph_stats", lambda *_: release.wait(60) and {"nodes": 0, "edges": 0}
    )
    with trodden.connect(url) as world, ThreadPoolExecutor(9) as callers:
        lattice = world.create_map("lattice", **SPEC)
        stats = f"{url}/v1/maps/lattice/stats"
        calls = [
            callers.submit(urllib3.request, "GET", stats, retries=False, timeout=60)
            for _ in range(9)
        ]
        for refused in islice(as_completed(calls, 60), 3):
            assert (refused.result().status, refused.result().headers["Retry-After"]) == (429, "1")
        assert len(lattice.observe([[0.5]]).nodes) == len(world.maps()) == 1
        release.set()
        assert sorted(call.result().status for call in calls) == [200] * 6 + [429] * 3
        assert lattice.stats()["observations"] == 1


def test_the_bytes_held_are_bounded_and_given_back(url):
    def send(size):
        return urllib3.request("POST", f"{url}/v1/maps/a/nearest", body=b" " * size).status

    assert [send(size) for size in (1001, 1000, 1000)] == [429, 422, 422]


def test_a_body_that_stops_arriving_is_given_up(url):
    headers = {"Content-Length": "900"}
    reply = urllib3.request("POST", f"{url}/v1/maps/a/nearest", body=b"{", headers=headers)
    assert "stopped arriving" in reply.json()["detail"]


def test_the_sockets_are_bounded(url):
    address = f"ws{url.removeprefix('http')}/v1/maps/a/stream"
    with connect(address), pytest.raises(InvalidStatus, match="429"), connect(address):
        pass


def test_dear_calls_leave_the_event_loop(tmp_path, monkeypatch):
    engine = Engine(str(tmp_path / "maps.db"))

    def nearest(rows):
        return parsed(Request(CALLS["nearest"], "a", body={"positions": [[0.5]] * rows}))

    engine.call(parsed(Request(CALLS["create"], "a", body=SPEC | {"shape": [100, 100]})))
    engine.call(nearest(1))
    assert engine.quick(nearest(1000)) is None
    # One that was not foreseen to be dear sends those after it to threads.
    clock = count()
    monkeypatch.setattr("trodden_service.engine.engine.time", Mock(monotonic=clock.__next__))
    assert engine.quick(nearest(1))
    assert engine.quick(nearest(1)) is None
    engine.close()
