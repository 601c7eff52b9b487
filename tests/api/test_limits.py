"""Past a limit comes a quick refusal, and the server carries on."""

import json
import socket
import tracemalloc

import numpy as np
import pytest
import urllib3
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

import trodden
from trodden.protocol import limits, wire
from trodden.protocol.calls import CALLS, Request
from trodden_service.api import decoding
from trodden_service.engine.checks import parsed

PLANE = {"kind": "navigation", "dim": 2, "radius": 1}
SQUARE = {"kind": "som", "dim": 2, "low": [0, 0], "high": [1, 1]}


def raw_exchange(server, *parts):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as line:
        for part in parts:
            line.sendall(part)
        return line.recv(4096)


def test_a_large_body_is_refused_before_it_is_sent(server):
    head = f"POST /v1/maps/a/nearest HTTP/1.1\r\nContent-Length: {limits.BODY_BYTES + 1}\r\n"
    assert raw_exchange(server, f"{head}Host: localhost\r\n\r\n".encode()).split()[1] == b"413"


def test_a_body_of_unstated_length_is_refused_before_its_end(server):
    head = b"POST /v1/maps/a/nearest HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked"
    chunks = [b"100000\r\n" + b" " * 2**20 + b"\r\n"] * (limits.BODY_BYTES // 2**20 + 1)
    assert raw_exchange(server, head, b"\r\n\r\n", *chunks).split()[1] == b"413"
    metrics = urllib3.request("GET", f"{server.url}/metrics").data.decode()
    assert 'trodden_held{what="body bytes"} 0.0' in metrics


def test_a_large_frame_is_refused_from_its_header(server):
    with connect(f"ws://127.0.0.1:{server.port}/v1/maps/a/stream", ping_interval=None) as stream:
        stream.socket.sendall(b"\x82\xff" + (limits.FRAME_BYTES + 1).to_bytes(8) + b"mask")
        with pytest.raises(ConnectionClosedError, match="1009"):
            stream.recv(60)


@pytest.mark.parametrize(
    ("encode", "decode"),
    [(wire.to_json, decoding.from_json), (wire.to_msgpack, decoding.from_msgpack)],
)
@pytest.mark.parametrize(
    ("limit", "body"),
    [
        ("BODY_LISTS", [[]] * 70_000),
        ("BODY_LISTS", [np.zeros(0)] * 70_000),
        ("BODY_VALUES", [[0] * 100] * 700),
        ("BODY_FIELDS", [{"a": 0}] * 70_000),
    ],
)
def test_many_tiny_things_are_counted(monkeypatch, encode, decode, limit, body):
    monkeypatch.setattr(limits, limit, 71_000)
    assert len(decode(encode(body))) == len(body)
    monkeypatch.setattr(limits, limit, 69_000)
    with pytest.raises(trodden.TooLarge, match="69,000"):
        decode(encode(body))


@pytest.mark.parametrize(
    ("decode", "data"),
    [
        (decoding.from_json, b"[" * 100_000 + b"]" * 100_000),
        (decoding.from_msgpack, b"\x91" * 2000 + b"\0"),
        (decoding.from_msgpack, b"\x91" * 9 + wire.to_msgpack(bytes(100_000))),
        (decoding.from_msgpack, b"\xdd\x00\x0f\x00\x00" * 200_000),
    ],
    ids=["json", "small", "large", "lengths that lie"],
)
def test_deep_nesting_is_refused(decode, data):
    with pytest.raises(trodden.InvalidInput, match="not valid"):
        decode(data)


@pytest.mark.parametrize(
    ("call", "body"),
    [
        ("nearest", {"positions": [[0, 0]] * 5000 + [[0, "x" * 5000]]}),
        ("set_goal", {"position": np.zeros((2**32 - 1, 0))}),
        ("create", SQUARE | {"low": [None] * 100_000}),
        ("actions", {"positions": [[0, 0]], "agents": [None] * 100_000}),
    ],
)
def test_a_wrong_body_takes_little_memory_to_refuse(call, body):
    tracemalloc.start()
    try:
        with pytest.raises(trodden.InvalidInput):
            parsed(Request(CALLS[call], "depot", "dock", body))
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("spec", "call", "body", "cause"),
    [
        (PLANE | {"max_step": 1e15}, "observations", {"positions": [[0, 0], [9e11, 0]]}, "radii"),
        (PLANE | {"radius": 1e-14}, "observations", {"positions": [[1, 1]]}, "radii"),
        (PLANE | {"radius": 1e-15}, "", None, "tolerance"),
        (PLANE, "observations", {"positions": [[1e300, 0]]}, "limit"),
        (PLANE, "nearest", {"positions": [[0, 0]], "k": 10**9}, "1024"),
        (PLANE, "nearest", {"positions": [[0, 0]] * 30_000, "k": 1000}, "limit"),
        (SQUARE | {"shape": [10**6, 10**6]}, "", None, "limit"),
        (
            SQUARE | {"shape": [200, 200], "dim": 20, "low": [0] * 20, "high": [1] * 20},
            "observations",
            {"positions": [[0] * 20] * 130_000},
            "operations",
        ),
        (
            {"kind": "control", "dim": 1, "actions": 128},
            "actions",
            {"positions": [[0]] * 100_000},
            "operations",
        ),
    ],
)
def test_a_small_request_for_huge_work_is_refused(server, name, spec, call, body, cause):
    url = f"{server.url}/v1/maps/{name}"
    reply = urllib3.request("PUT", url, json=spec, timeout=60)
    if call:
        reply = urllib3.request("POST", f"{url}/{call}", body=json.dumps(body), timeout=60)
        assert urllib3.request("GET", f"{url}/stats", timeout=60).json()["observations"] == 0
        urllib3.request("DELETE", url)
    assert urllib3.request("GET", url).status == 404
    assert reply.status in (413, 422)
    assert cause in reply.json()["detail"]
