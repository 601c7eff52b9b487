"""Nav2 route graphs: GeoJSON whose points are nodes, and whose lines are directed edges."""

from typing import Any

import orjson

from trodden.errors import InvalidInput
from trodden_service.core.arrays import Records
from trodden_service.formats.records import both_ways, rows

IDS = 2**16  # Nav2's route messages hold ids as uint16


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
