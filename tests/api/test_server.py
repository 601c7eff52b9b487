import json
import re
import socket
from pathlib import Path

import trodden
import trodden_service
from benchmarks.servers import Server
from trodden.protocol import limits
from trodden_service.api.settings import Settings

PAGE = Path(__file__).parents[2] / "docs" / "server.md"


def test_sigterm_finishes_the_call_under_way_and_exits_cleanly(tmp_path):
    body = json.dumps({"positions": [[0, 0], [1, 0]]}).encode()
    head = f"Host: localhost\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
    with Server(tmp_path / "maps.db") as server, trodden.connect(server.url) as world:
        world.create_map("depot", dim=2, radius=1).observe([[5, 5]])  # leaves a WebSocket open
        address = "127.0.0.1", server.port
        with (
            socket.create_connection(address, 60) as idle,
            socket.create_connection(address, 60) as line,
        ):
            idle.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            line.sendall(f"POST /v1/maps/depot/observations HTTP/1.1\r\n{head}".encode())
            assert b"100 Continue" in line.recv(4096)
            server.process.terminate()
            while idle.recv(4096):  # until the drain has begun
                pass
            line.sendall(body)
            assert b"200 OK" in line.recv(4096)
        assert server.process.wait(60) == 0
        assert not re.search("WARNING|ERROR", server.log)
    with trodden.connect(tmp_path / "maps.db") as reopened:
        assert reopened.map("depot").stats()["observations"] == 3


def test_every_setting_is_documented(cli):
    options = re.findall(r"--\w+", cli("serve", "--help").out)
    sources = Path(trodden_service.__file__).parent.rglob("*.py")
    variables = re.findall(r"TRODDEN_[A-Z_]+", "".join(path.read_text() for path in sources))
    variables += [f"TRODDEN_{name.upper()}" for name in Settings.model_fields]
    page = PAGE.read_text()
    assert {name for name in options + variables if f"`{name}`" not in page} == {"--help"}


def test_every_limit_is_documented_with_its_value():
    units = {"": 1, " MiB": 2**20, " GiB": 2**30}
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,e]+)( [MG]iB)? \|", PAGE.read_text(), re.MULTILINE)
    stated = {name: float(number.replace(",", "")) * units[unit] for name, number, unit in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
