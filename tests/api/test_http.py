"""The server as curl sees it."""

import json

import pytest
import urllib3

from trodden.protocol import wire


@pytest.fixture
def curl(server, name):
    def send(method, path="", body=None, content_type="application/x-www-form-urlencoded"):
        data = body if isinstance(body, str | bytes | None) else json.dumps(body)
        url = f"{server.url}/v1/maps/{name}{path}"
        return urllib3.request(method, url, body=data, headers={"Content-Type": content_type})

    assert send("PUT", body={"kind": "navigation", "dim": 2, "radius": 0.5}).status == 200
    yield send
    send("DELETE")


def test_json_is_all_it_takes(curl):
    reply = curl("POST", "/observations", {"positions": [[0, 0]], "stream": "a", "seq": 0}).json()
    assert (reply["nodes"], reply["next_seq"]) == ([0], 1)
    reply = curl("POST", "/nearest", {"positions": [[3, 4]], "k": 2}).json()
    assert (reply["nodes"], reply["distances"]) == ([[0, -1]], [[5, None]])
    assert curl("GET", "/graph").json()["nodes"][0]["position"] == [0, 0]
    assert curl("GET", "/stats").json()["observations"] == 1


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"positions": [[NaN, 0]]}', 422, "NaN"),
        ('{"positions": [[Infinity, 0]]}', 422, "Infinity"),
        ('{"positions": [[1e999, 0]]}', 422, "infinity"),
        ('{"positions": [["nan", 0]]}', 422, "must be a number"),
        ('{"positions": [[0, 0]', 422, "not valid JSON"),
        ('{"position": [[0, 0]]}', 422, "positions: Field required"),
        ('{"positions": [[0, 0]], "stream": "a", "seq": 1}', 409, "gap"),
        (wire.to_msgpack({"positions": [[0, 0]]})[:-1], 422, "not valid msgpack"),
        (b"\x81\xa9positions\xc7\x09\x01\x02\xff\xff\xff\xff\x02\x00\x00\x00", 422, "msgpack"),
    ],
)
def test_a_bad_body_gets_a_4xx_that_names_the_cause(curl, body, status, cause):
    reply = curl(
        "POST", "/observations", body, wire.MSGPACK if isinstance(body, bytes) else wire.JSON
    )
    assert reply.status == status
    assert cause in reply.json()["detail"]
    assert curl("GET", "/stats").json()["observations"] == 0


def test_every_example_in_the_openapi_document_works(server, curl):
    paths = urllib3.request("GET", f"{server.url}/openapi.json").json()["paths"]
    examples = {
        operation["operationId"]: (method.upper(), path, content["example"])
        for path, operations in paths.items()
        for method, operation in operations.items()
        if (content := operation.get("requestBody", {}).get("content", {}).get(wire.JSON))
    }
    examples["set_goal"][2]["solver"] = "q-learning"
    order = dict.fromkeys(["create", "set_network", "observe", "set_goal", *examples])
    for call in sorted(order, key=lambda call: call in ("set_walls", "freeze")):
        method, path, example = examples[call]
        if call == "set_walls":
            curl("PUT", "/frozen", {"frozen": False})
            curl("DELETE")
            curl("PUT", body=examples["create"][2] | {"visibility": "walls"})
        reply = curl(method, path.format(name="", goal="dock", zone="spill")[9:], example)
        assert reply.status == 200, (call, reply.data)
