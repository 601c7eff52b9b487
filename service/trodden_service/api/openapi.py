"""The OpenAPI document, made from the table of calls."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from trodden.protocol import wire
from trodden.protocol.calls import CALLS, Call, adapter
from trodden.protocol.fields import Message, Name
from trodden.protocol.maps import Document

_EXAMPLE_NAMES = {"name": "depot", "goal": "dock", "zone": "spill"}


class Error(Message):
    """The cause of a refusal or a failure."""

    detail: str


@cache
def document() -> dict[str, Any]:
    types = {Error, *(kind for call in CALLS.values() for kind in (call.body, call.reply))}
    found, definitions = TypeAdapter.json_schemas(
        [(kind, "validation", adapter(kind)) for kind in types],
        ref_template="#/components/schemas/{model}",
    )
    schemas = {kind: schema for (kind, _), schema in found.items()}
    paths: dict[str, dict[str, Any]] = {}
    for call in CALLS.values():
        paths.setdefault(call.path, {})[call.method.lower()] = _operation(call, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Trodden", "version": version("trodden")},
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}, {}],
    }


def _operation(call: Call, schemas: dict[Any, Any]) -> dict[str, Any]:
    operation: dict[str, Any] = {
        "operationId": call.name,
        "summary": call.summary,
        "parameters": [_path_parameter(name) for name in re.findall(r"{(\w+)}", call.path)],
        "responses": {
            "200": {"description": "Done, and durable", "content": _content(call.reply, schemas)},
            "default": {"description": "Refused or failed", "content": _content(Error, schemas)},
        },
    }
    if call.body and call.method == "GET":
        fields = adapter(call.body).json_schema()["properties"].items()
        operation["parameters"] += [{"name": k, "in": "query", "schema": v} for k, v in fields]
    elif call.body:
        content = _content(call.body, schemas)
        if call.name in _EXAMPLES:
            content[wire.JSON]["example"] = _EXAMPLES[call.name]
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _path_parameter(name: str) -> dict[str, Any]:
    schema, example = adapter(Name).json_schema(), _EXAMPLE_NAMES[name]
    return {"name": name, "in": "path", "required": True, "schema": schema, "example": example}


def _content(kind: Any, schemas: dict[Any, Any]) -> dict[str, Any]:
    return {"*/*": {}} if kind is Document else {wire.JSON: {"schema": schemas[kind]}}


_HERE = {"positions": [[0.1, 0.0]]}
_EXAMPLES: dict[str, Any] = {
    "create": {"kind": "navigation", "dim": 2, "radius": 0.5},
    "observe": {"positions": [[0, 0], [0.4, 0.1], [0.8, 0.1]], "stream": "robot-1", "seq": 0},
    "nearest": {**_HERE, "k": 2},
    "set_goal": {"position": [0.8, 0.1], "radius": 0.5},
    "actions": {**_HERE, "goal": "dock"},
    "q_values": {**_HERE, "goal": "dock"},
    "routes": {"starts": [[0.0, 0.0]], "ends": [[0.8, 0.1]]},
    "train": {"episodes": 200},
    "set_walls": {"segments": [[[1.0, -1.0], [1.0, 1.0]]]},
    "set_network": {"positions": [[0.0, 0.0], [3.0, 0.0]], "edges": [[0, 1]]},
    "set_zone": {"ball": {"center": [0.4, 0.1], "radius": 0.2}, "price": 5.0},
    "stuck": {"position": [0.4, 0.1], "target": [0.8, 0.1]},
    "freeze": {"frozen": True},
}
