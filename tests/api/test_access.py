import json
import re
import traceback

import pytest
import urllib3
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import trodden
from benchmarks.servers import Nginx
from trodden.protocol.calls import CALLS
from trodden_service.api.access import Gate
from trodden_service.api.server import serve
from trodden_service.api.settings import read_settings

SPEC = {"kind": "navigation", "dim": 2, "radius": 1}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def stream(server, name):
    return f"ws://127.0.0.1:{server.port}/v1/maps/{name}/stream"


@pytest.fixture
def depot(locked, tokens, name):
    with trodden.connect(locked.url, token=tokens["write"]) as world:
        made = world.create_map(name, **SPEC)
        made.observe([[0, 0], [1, 0]])
        yield made


@pytest.mark.parametrize(
    "headers", [{}, bearer("wrong"), bearer("é"), {"Authorization": "Basic x"}]
)
def test_every_way_in_needs_the_token(locked, depot, name, headers):
    ways = [
        (call.method, call.path.format(name=name, goal="a", zone="a")) for call in CALLS.values()
    ]
    for method, path in [*ways, ("GET", "/metrics"), ("GET", "/not-yet-written")]:
        reply = urllib3.request(method, locked.url + path, headers=headers)
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), path
    with (
        pytest.raises(InvalidStatus, match="401"),
        connect(stream(locked, name), additional_headers=headers),
    ):
        pass
    assert depot.stats()["observations"] == 2


@pytest.mark.parametrize("websocket", [False, True])
def test_the_read_only_token_reads_and_changes_nothing(locked, tokens, depot, name, websocket):
    before = depot.export("node-link")
    with trodden.connect(locked.url, token=tokens["read"], websocket=websocket) as world:
        seen = world.map(name)
        assert seen.nearest([[0, 0]]).nodes.tolist() == [[0]]
        for change in (
            lambda: seen.observe([[5, 5]]),
            lambda: seen.act([[0, 0]], explore=True),
            lambda: seen.set_goal("dock", [0, 0]),
            seen.delete,
        ):
            with pytest.raises(trodden.Forbidden, match="read-only"):
                change()
    assert depot.export("node-link") == before


def test_a_reader_cannot_send_rows_ahead_of_a_query(locked, tokens, depot, name):
    ahead = [{"positions": [[5, 5]], "stream": "a", "seq": 0}]
    with connect(stream(locked, name), additional_headers=bearer(tokens["read"])) as socket:
        for frame in ({"call": "stats", "ahead": ahead}, {"call": "delete"}):
            socket.send(json.dumps(frame))
            assert json.loads(socket.recv())["status"] == 403
    assert depot.stats()["observations"] == 2


def test_the_pages_without_data_need_no_token_and_no_other_site(locked):
    page = urllib3.request("GET", f"{locked.url}/docs").data.decode()
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(links) >= 2
    assert "://" not in page
    for path in ("/healthz", "/openapi.json", *links):
        assert urllib3.request("GET", locked.url + path).status == 200


def test_no_token_shows_in_a_log_an_error_or_a_repr(locked, tokens, depot, name, monkeypatch):
    token = tokens["write"]
    reply = urllib3.request("GET", f"{locked.url}/v1/maps?token={token}", headers=bearer(token[1:]))
    assert reply.status == 401
    shown = [reply.data.decode(), repr(depot), locked.log]
    monkeypatch.setenv("TRODDEN_TOKEN", token)
    shown.append(repr(read_settings()))
    monkeypatch.setenv("TRODDEN_TOKEN", f"{token}\nmore")
    for use in (read_settings, lambda: trodden.connect(locked.url).maps()):
        with pytest.raises(trodden.InvalidInput, match="printable") as refusal:
            use()
        shown += traceback.format_exception(refusal.value)
    assert "Refused with 401" in locked.log
    assert "5ecret" not in "".join(shown)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "LocalHost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.example:8000"}, 403),
        ({"Host": "127.0.0.1.example", "Origin": "http://127.0.0.1.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_with_no_token_only_this_site_is_served(server, headers, status):
    assert urllib3.request("GET", f"{server.url}/v1/maps", headers=headers).status == status


def test_with_no_token_another_site_cannot_open_a_websocket(server, name):
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(stream(server, name), origin="https://other.example"),
    ):
        pass


def test_a_host_can_be_allowed(monkeypatch):
    monkeypatch.setenv("TRODDEN_ALLOWED_HOSTS", "Maps.example, lab.example:8443")
    gate = Gate(None, read_settings(), None)
    for host in (b"maps.example:81", b"lab.example:8443"):
        assert gate.admit({b"host": host})
    with pytest.raises(trodden.Forbidden):
        gate.admit({b"host": b"lab.example:81"})


def test_both_ways_of_access_work_behind_nginx(server, locked, tokens, name):
    for behind, token in ((server, None), (locked, tokens["write"])):
        with Nginx([behind] * 3) as proxy, trodden.connect(proxy.url, token=token) as world:
            made = world.create_map(name, **SPEC)
            assert made.observe([[0, 0]]).nodes.tolist() == [0]
            made.delete()
            foreign = urllib3.request("GET", f"{proxy.url}/v1/maps", headers={"Host": "a.example"})
            assert foreign.status == (401 if token else 403)


@pytest.mark.parametrize(
    ("environment", "host", "cause"),
    [
        ({"TRODDEN_TOKEN": ""}, "0.0.0.0", "set TRODDEN_TOKEN"),
        ({"TRODDEN_READ_TOKEN": "a"}, "127.0.0.1", "needs a TRODDEN_TOKEN"),
        ({"TRODDEN_READ_TOKEN": "a", "TRODDEN_TOKEN": "a"}, "127.0.0.1", "differs"),
        ({"TRODDEN_LOG_LEVEL": "loud"}, "127.0.0.1", "TRODDEN_LOG_LEVEL"),
    ],
)
def test_an_unsafe_start_is_refused(tmp_path, monkeypatch, environment, host, cause):
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(trodden.InvalidInput, match=cause):
        serve(str(tmp_path / "maps.db"), host, 0, on_ready=pytest.fail)
    assert not list(tmp_path.iterdir())
