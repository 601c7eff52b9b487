import json
from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden_service.core.state import EDGE, node_dtype
from trodden_service.metrics import graph_stats
from trodden_service.metrics.power_law import fit_power_law


def stats_of(count, links):
    edges = np.array([(source, target, 1, long, False) for source, target, long in links], EDGE)
    return graph_stats(np.zeros(count, node_dtype(2)), edges)


def simple_graph(count, links):
    graph = nx.empty_graph(count)
    graph.add_edges_from((source, target) for source, target, _ in links if source != target)
    return graph


def hops_between_pairs(graph):
    lengths = nx.all_pairs_shortest_path_length(graph)
    return [hops for start, ends in lengths for end, hops in ends.items() if start < end]


@st.composite
def graphs(draw):
    count = draw(st.integers(1, 20))
    node = st.integers(0, count - 1)
    return count, draw(st.lists(st.tuples(node, node, st.booleans()), max_size=50))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(graphs())
def test_statistics_equal_networkx(drawn):
    count, links = drawn
    stats = stats_of(count, links)
    graph = simple_graph(count, links)
    assert not stats["sampled"]
    assert stats["components"] == nx.number_connected_components(graph)
    assert stats["largest_component"] == max(map(len, nx.connected_components(graph)))
    assert stats["degree_histogram"] == nx.degree_histogram(graph)
    assert stats["clustering"] == pytest.approx(nx.average_clustering(graph))
    assert (stats["transitivity"] or 0) == pytest.approx(nx.transitivity(graph))
    busiest = sorted(graph.degree, key=lambda pair: -pair[1])[:10]
    assert [(hub["id"], hub["degree"]) for hub in stats["hubs"]] == busiest
    assert +Counter(dict(enumerate(stats["hop_histogram"]))) == Counter(hops_between_pairs(graph))
    local = simple_graph(count, [link for link in links if not link[2]])
    for suffix, hops in [("", hops_between_pairs(graph)), ("_local", hops_between_pairs(local))]:
        assert stats[f"mean_hops{suffix}"] == (pytest.approx(np.mean(hops)) if hops else None)
        assert stats[f"diameter{suffix}"] == max(hops, default=None)


def test_an_empty_map_has_counts_and_nothing_else():
    stats = json.loads(json.dumps(stats_of(0, []), allow_nan=False))
    assert (stats["nodes"], stats["components"], stats["hubs"]) == (0, 0, [])
    assert {stats[name] for name in ("mean_hops", "clustering", "small_world")} == {None}


def test_a_large_map_is_sampled_and_lies_within_its_stated_error():
    side, strays = 120, 30_000
    grid = igraph.Graph.Lattice([side, side], circular=False)
    links = [(source, target, False) for source, target in grid.get_edgelist()]
    stats = stats_of(side**2 + strays, links)
    assert stats["sampled"]
    assert 0 < stats["mean_hops_error"] < 2
    assert abs(stats["mean_hops"] - 2 * side / 3) < 3 * stats["mean_hops_error"]
    assert stats["diameter"] == 2 * (side - 1)
    assert stats["components"] == 1 + strays
    assert stats == stats_of(side**2 + strays, links)


def test_a_few_shortcuts_make_a_small_world():
    def sigma(graph):
        return stats_of(400, [(*edge, False) for edge in graph.edges])["small_world"]

    assert sigma(nx.gnm_random_graph(400, 4000, seed=0)) == pytest.approx(1, abs=0.2)
    assert sigma(nx.watts_strogatz_graph(400, 8, 0.1, seed=0)) > 10


@pytest.mark.parametrize("exponent", [2.1, 3.0])
def test_the_power_law_equals_igraphs(exponent):
    degrees = np.random.default_rng(0).zipf(exponent, 3000)
    ours = fit_power_law(np.bincount(degrees))
    theirs = igraph.power_law_fit(degrees.tolist(), p_precision=0.4)
    assert ours["min_degree"] == theirs.xmin
    assert ours["exponent"] == pytest.approx(theirs.alpha, abs=1e-3)
    assert ours["ks_distance"] == pytest.approx(theirs.D, abs=1e-3)
