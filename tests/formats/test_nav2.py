import json

import numpy as np
import pytest

from trodden.errors import InvalidInput
from trodden_service.core.state import EDGE, node_dtype
from trodden_service.formats.graphs import export_graph
from trodden_service.formats.nav2 import read_nav2


def point(id, *coordinates):
    return {"properties": {"id": id}, "geometry": {"type": "Point", "coordinates": coordinates}}


def lane(start, end):
    return {"properties": {"startid": start, "endid": end}, "geometry": {"type": "LineString"}}


def read(folder, *features):
    (folder / "graph.geojson").write_text(json.dumps({"features": features}))
    return read_nav2(folder / "graph.geojson")


def test_opposite_lanes_merge_and_a_lone_one_is_one_way(tmp_path):
    lanes = lane(7, 3), lane(3, 7), lane(3, 7), lane(9, 7), lane(9, 9)
    network = read(tmp_path, *lanes, point(7, 1, 0), point(3, 0, 0, 5), point(9, 2, 2))
    assert network.positions.tolist() == [[0, 0], [1, 0], [2, 2]]
    assert network.edges.tolist() == [[0, 1], [2, 1]]
    assert network.one_way.tolist() == [False, True]


@pytest.mark.parametrize(
    ("features", "cause"),
    [
        ([point(1, 0, 0), lane(1, 2)], "features.1: startid and endid"),
        ([point(1, 0, 0), point(1, 1, 1)], "features.1: a point needs an id of its own"),
        ([point(1, 0, float("nan"))], "features.0.geometry.Point.coordinates.1"),
        ([], "no Point features"),
    ],
)
def test_a_faulty_graph_is_refused(tmp_path, features, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(tmp_path, *features)


def test_an_exported_graph_has_unique_ids_and_reads_back(tmp_path):
    nodes = np.array([((0, 0), 1), ((3, 0), 1), ((3, 4), 1)], node_dtype(2))
    edges = np.array([(0, 1, 3, False, False), (2, 0, 5, False, True)], EDGE)
    content, _ = export_graph("nav2", nodes, edges, {"kind": "navigation", "dim": 2})
    features = json.loads(content)["features"]
    assert [feature["properties"]["id"] for feature in features] == list(range(6))
    network = read(tmp_path, *features)
    assert (network.positions == nodes["position"]).all()
    assert network.edges.tolist() == [[0, 1], [2, 0]]
    assert network.one_way.tolist() == [False, True]
