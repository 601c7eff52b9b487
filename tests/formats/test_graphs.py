import json

import networkx as nx
import numpy as np
import pytest

from trodden.errors import InvalidInput
from trodden_service.core.state import EDGE, node_dtype
from trodden_service.formats.graphs import export_graph

SPEC = {"kind": "navigation", "dim": 2, "note": "<b>&"}
NODES = np.array([((0, 0), 5), ((3, 0), 1), ((3, 4.1), 2)], node_dtype(2))
TWO_WAY = np.array([(0, 1, 3, False, False), (2, 0, 5, True, False)], EDGE)
MIXED = np.array([(0, 1, 3, False, False), (2, 0, 5, True, True)], EDGE)


def loaded(format, edges):
    content, _ = export_graph(format, NODES, edges, SPEC)
    if format == "node-link":
        return nx.node_link_graph(json.loads(content), edges="edges")
    return nx.parse_graphml(content, node_type=int)


@pytest.mark.parametrize("format", ["node-link", "graphml"])
def test_networkx_reads_the_edges_and_their_directions(format):
    graph = loaded(format, TWO_WAY)
    assert type(graph) is nx.Graph
    assert graph.edges[0, 2] == {"length": 5, "long": True, "one_way": False}
    assert set(loaded(format, MIXED).edges) == {(0, 1), (1, 0), (2, 0)}
    assert loaded(format, np.tile(TWO_WAY, 2)).number_of_edges() == 4


def test_nodes_and_the_spec_are_kept():
    assert loaded("node-link", TWO_WAY).nodes[2] == {"position": [3, 4.1], "visits": 2}
    assert loaded("graphml", TWO_WAY).nodes[2] == {"x": 3, "y": 4.1, "visits": 2}
    assert json.loads(loaded("graphml", TWO_WAY).graph["spec"]) == SPEC


@pytest.mark.parametrize(
    ("format", "nodes", "cause"),
    [
        ("dot", NODES, "choose from node-link, graphml, nav2"),
        ("nav2", np.zeros(3, node_dtype(3)), "2-D navigation map"),
        ("nav2", np.zeros(65_533, node_dtype(2)), "65,536 ids"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(format, nodes, cause):
    with pytest.raises(InvalidInput, match=cause):
        export_graph(format, nodes, TWO_WAY, SPEC | {"dim": nodes["position"].shape[1]})
