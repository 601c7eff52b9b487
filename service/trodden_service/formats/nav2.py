"""Nav2 route graphs: GeoJSON whose points are nodes, and whose lines are directed edges."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import orjson
from pydantic import BaseModel, Field

from trodden.errors import InvalidInput
from trodden.protocol.fields import Number
from trodden.protocol.navigation import Network
from trodden_service.core.arrays import Records
from trodden_service.formats.reading import read_text, reading
from trodden_service.formats.records import both_ways, rows

IDS = 2**16  # Nav2's route messages hold ids as uint16
CHARACTERS = 64_000_000


class _Point(BaseModel):
    type: Literal["Point"]
    coordinates: list[Number] = Field(min_length=2)


class _Line(BaseModel):
    type: Literal["LineString", "MultiLineString"]


class _Ids(BaseModel):
    id: int | None = None
    startid: int | None = None
    endid: int | None = None


class _Feature(BaseModel):
    properties: _Ids
    geometry: Annotated[_Point | _Line, Field(discriminator="type")]


class _Collection(BaseModel):
    features: list[_Feature] = Field(fail_fast=True)


def read_nav2(path: Path) -> Network:
    """Nodes are numbered in the order of their ids. Two opposite edges become one two-way edge.

    As in Nav2, an edge runs straight from node to node, however its line is drawn.
    """
    with reading(path):
        features = _Collection.model_validate_json(read_text(path, CHARACTERS)).features
        points = _points(features)
        ids = sorted(points)
        lanes = _lanes(features, {node: row for row, node in enumerate(ids)})
        edges = sorted(lane for lane in lanes if lane[0] < lane[1] or lane[::-1] not in lanes)
        return Network(
            positions=np.array([points[node] for node in ids]),
            edges=np.array(edges, np.int64).reshape(-1, 2),
            one_way=np.array([edge[::-1] not in lanes for edge in edges], bool),
        )


def _points(features: list[_Feature]) -> dict[int, list[float]]:
    points = {}
    for index, feature in enumerate(features):
        if isinstance(feature.geometry, _Point):
            node = feature.properties.id
            if node is None or node in points:
                raise ValueError(f"features.{index}: a point needs an id of its own, not {node}")
            points[node] = feature.geometry.coordinates[:2]
    if not points:
        raise ValueError("there are no Point features, so the graph has no nodes")
    return points


def _lanes(features: list[_Feature], row_of: dict[int, int]) -> set[tuple[int, int]]:
    lanes = set()
    for index, feature in enumerate(features):
        if isinstance(feature.geometry, _Line):
            start, end = feature.properties.startid, feature.properties.endid
            if start not in row_of or end not in row_of:
                raise ValueError(
                    f"features.{index}: startid and endid must be the ids of points, "
                    f"and they are {start} and {end}"
                )
            if start != end:
                lanes.add((row_of[start], row_of[end]))
    return lanes


def write_nav2(nodes: Records, edges: Records, spec: dict[str, Any]) -> bytes:
    """Nodes keep their ids, and the edges' ids follow on."""
    if (spec["kind"], spec["dim"]) != ("navigation", 2):
        raise InvalidInput(
            "a Nav2 route graph needs a 2-D navigation map, "
            f"and this is a {spec['dim']}-D {spec['kind']} map"
        )
    lanes = both_ways(edges)
    if len(nodes) + len(lanes) > IDS:
        raise InvalidInput(
            f"Nav2 has {IDS:,} ids, too few for {len(nodes):,} nodes and {len(lanes):,} directed "
            "edges: make the map with a larger radius"
        )
    points = nodes["position"].tolist()
    features = [_feature("Point", point, id=node, frame="map") for node, point in enumerate(points)]
    features += [
        _feature("LineString", [points[start], points[end]], id=lane, startid=start, endid=end)
        for lane, (start, end, *_) in enumerate(rows(lanes), start=len(nodes))
    ]
    return orjson.dumps({"type": "FeatureCollection", "features": features})


def _feature(shape: str, coordinates: object, **properties: object) -> dict[str, Any]:
    geometry = {"type": shape, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties, "geometry": geometry}
