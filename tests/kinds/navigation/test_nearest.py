from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tests.kinds.navigation.oracles import graph_of, path_through
from trodden_service.core.navigation import nearest


def brute_force(points, queries, k, scale=1.0, period=np.inf):
    gaps = np.abs(queries[:, None] - points) % period
    distances = np.linalg.norm(np.minimum(gaps, period - gaps) * scale, axis=2)
    nodes = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return nodes, np.take_along_axis(distances, nodes, axis=1)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    dim=st.sampled_from([1, 2, 3, 5, 8, 64]),
    k=st.sampled_from([1, 2, 5, 32, 33, 200]),
    seed=st.integers(0, 1000),
    warped=st.booleans(),
    offset=st.sampled_from([0.0, 5e6]),
)
def test_nearest_nodes_equal_brute_force_while_nodes_drift(new_map, dim, k, seed, warped, offset):
    random = np.random.default_rng(seed)
    scale = random.uniform(0.5, 2, dim) if warped else np.ones(dim)
    period = np.where(warped & (random.random(dim) < 0.5), 20.0, np.inf)
    chart = new_map(
        dim=dim,
        visibility="open",
        drift={"winner": 0.2, "neighbours": 0.05},
        scale=scale.tolist(),
        period=[None if np.isinf(length) else length for length in period],
    )
    points = offset + random.uniform(0, 20, (400, dim))
    chart.observe(np.vstack([points, points + 0.1]), first=np.ones(800, bool))
    _, positions = graph_of(chart)
    queries, k = offset + random.uniform(-30, 50, (40, dim)), min(k, len(positions))

    nodes, distances = brute_force(positions, queries, k, scale, period)
    found = chart.nearest(queries, k)
    np.testing.assert_array_equal(found.nodes, nodes)
    np.testing.assert_allclose(found.distances, distances, atol=1e-7)


@pytest.mark.parametrize("k", [1, 4, 50])
def test_ties_go_to_the_lower_id_in_a_large_batch(new_map, k):
    points = np.random.default_rng(0).permutation(np.argwhere(np.ones((16, 16)))).astype(float)
    chart = new_map(visibility="open")
    chart.set_network(points, [])
    queries = np.tile(points + 0.5, (80, 1))
    expected = np.tile(brute_force(points, points + 0.5, k)[0], (80, 1))
    np.testing.assert_array_equal(chart.nearest(queries, k).nodes, expected)


@pytest.mark.parametrize(("fills", "scans"), [(2, False), (64, True)])
def test_only_nodes_that_fill_many_dimensions_are_scanned(new_map, monkeypatch, fills, scans):
    scanner = Mock(wraps=nearest.Scanner)
    monkeypatch.setattr(nearest, "Scanner", scanner)
    random = np.random.default_rng(0)
    points = random.random((20_300, fills)) @ random.normal(size=(fills, 64))
    chart = new_map(dim=64, visibility="open")
    chart.set_network(points[300:], [])
    expected = cdist(points[:300], points[300:]).argmin(axis=1)
    np.testing.assert_array_equal(chart.nearest(points[:300]).nodes[:, 0], expected)
    assert scanner.called == scans


@pytest.mark.parametrize("k", [1, 6, 40])
def test_the_nearest_in_sight_are_found_among_many_that_are_hidden(new_map, k):
    points = np.random.default_rng(k).permutation(np.argwhere(np.ones((40, 40)))) + 0.5
    points = points[(points[:, 0] > 20) | (points[:, 0] < 8)]
    chart = new_map(visibility="walls")
    chart.set_walls(segments=[[[20, -99], [20, 99]]])
    chart.set_network(points, [])
    queries = np.column_stack([np.full(40, 19.5), np.arange(40.0)])
    in_sight = np.flatnonzero(points[:, 0] < 20)
    expected = in_sight[brute_force(points[in_sight], queries, k)[0]]
    np.testing.assert_array_equal(chart.nearest(queries, k, visible=True).nodes, expected)


def test_a_long_straight_walk_is_indexed_exactly(new_map):
    chart = new_map()
    chart.observe(path_through([0, 0], [3000, 40], step=0.5))
    queries = np.random.default_rng(0).uniform([0, -5], [3000, 45], (200, 2))
    expected, _ = brute_force(graph_of(chart)[1], queries, 3)
    np.testing.assert_array_equal(chart.nearest(queries, 3).nodes, expected)


def test_missing_neighbours_are_padded(new_map):
    chart = new_map()
    assert chart.nearest([0, 0]).nodes.tolist() == [-1]
    chart.observe([3, 4])
    found = chart.nearest([0, 0], k=2)
    assert (found.nodes.tolist(), found.distances.tolist()) == ([0, -1], [5, np.inf])


def test_visible_skips_the_nodes_behind_a_wall(new_map):
    chart = new_map(visibility="walls")
    chart.set_walls(segments=[[[0, -99], [0, 99]]])
    chart.observe(path_through([0.1, -40], [0.1, 40]))
    far = chart.observe([-30, 0]).nodes
    assert chart.nearest([-0.1, 0]).nodes[0] != far
    assert chart.nearest([-0.1, 0], k=2, visible=True).nodes.tolist() == [far, -1]
