"""Write a map's graph in the formats that other tools read."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any

import numpy as np
import orjson

from trodden.errors import InvalidInput
from trodden_service.core.arrays import Records
from trodden_service.formats.nav2 import write_nav2
from trodden_service.formats.records import both_ways, json_array, rows

Spec = dict[str, Any]


def export_graph(format: str, nodes: Records, edges: Records, spec: Spec) -> tuple[bytes, str]:
    """The file's content and its media type."""
    if format not in _WRITERS:
        raise InvalidInput(f"unknown graph format {format!r}: choose from {', '.join(_WRITERS)}")
    write, media_type = _WRITERS[format]
    return write(nodes, edges, spec), media_type


def _as_listed(edges: Records) -> tuple[Records, bool]:
    """A graph with any one-way edge is directed, and lists its other edges once each way."""
    directed = bool(edges["one_way"].any())
    return both_ways(edges) if directed else edges, directed


def _has_repeats(edges: Records, directed: bool) -> bool:
    sources, targets = edges["source"], edges["target"]
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    return not np.diff(np.sort(sources << 32 | targets)).all()


def _write_node_link(nodes: Records, edges: Records, spec: Spec) -> bytes:
    edges, directed = _as_listed(edges)
    document = {
        "directed": directed,
        "multigraph": _has_repeats(edges, directed),
        "graph": spec,
        "nodes": json_array(
            {"id": node, "position": position, "visits": visits}
            for node, (position, visits) in enumerate(rows(nodes))
        ),
        "edges": json_array(
            {"source": source, "target": target, "length": length, "long": long, "one_way": one_way}
            for source, target, length, long, one_way in rows(edges)
        ),
    }
    return orjson.dumps(document)


def _write_graphml(nodes: Records, edges: Records, spec: Spec) -> bytes:
    return "\n".join(_graphml_lines(nodes, edges, spec)).encode()


def _graphml_lines(nodes: Records, edges: Records, spec: Spec) -> Iterator[str]:
    """Text, and not a tree of elements, which would take gigabytes for a large map."""
    edges, directed = _as_listed(edges)
    dim = nodes["position"].shape[1]
    axes = list("xyz"[:dim]) if dim <= 3 else [f"x{axis}" for axis in range(dim)]
    keys = {
        "graph": {"spec": "string"},
        "node": {**dict.fromkeys(axes, "double"), "visits": "long"},
        "edge": {"length": "double", "long": "boolean", "one_way": "boolean"},
    }
    data = {
        owner: "".join(f'<data key="{name}">{{}}</data>' for name in names)
        for owner, names in keys.items()
    }
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, names in keys.items():
        for name, kind in names.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
    yield f'<graph edgedefault="{"directed" if directed else "undirected"}">'
    yield data["graph"].format(escape(orjson.dumps(spec).decode()))
    for node, (position, visits) in enumerate(rows(nodes)):
        yield f'<node id="{node}">{data["node"].format(*position, visits)}</node>'
    for source, target, length, long, one_way in rows(edges):
        values = data["edge"].format(length, str(long).lower(), str(one_way).lower())
        yield f'<edge source="{source}" target="{target}">{values}</edge>'
    yield "</graph>\n</graphml>\n"


_WRITERS: dict[str, tuple[Callable[[Records, Records, Spec], bytes], str]] = {
    "node-link": (_write_node_link, "application/json"),
    "graphml": (_write_graphml, "application/graphml+xml"),
    "nav2": (write_nav2, "application/geo+json"),
}
