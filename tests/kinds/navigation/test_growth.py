import networkx as nx
import numpy as np
import pytest
from scipy.spatial import cKDTree

from benchmarks.mazes import maze, wander
from tests.kinds.navigation.oracles import (
    NO_LINKS,
    edge_segments,
    graph_of,
    path_through,
    samples_along,
)
from trodden.errors import Conflict, TooLarge


def edges_after(chart, point):
    chart.observe(point)
    return sorted(graph_of(chart)[0].edges)


def components(chart):
    return nx.number_connected_components(graph_of(chart)[0])


def test_figure_1_by_hand(new_map):
    chart = new_map(visibility="open", long_links=NO_LINKS)
    assert edges_after(chart, [0, 0]) == []
    assert edges_after(chart, [0.9, 0]) == []
    assert edges_after(chart, [1.5, 0]) == [(0, 1)]
    assert edges_after(chart, [0.7, 1]) == [(0, 2), (1, 2)]  # A, B and C
    assert edges_after(chart, [0.7, -0.1]) == [(0, 1), (0, 2), (1, 2)]  # F


def test_the_winner_and_its_neighbours_drift_by_step_4(new_map):
    chart = new_map(visibility="open", drift={"winner": 0.5, "neighbours": 0.1})
    chart.observe([0, 0])
    chart.observe([1.5, 0])  # pulls its neighbour to (0.15, 0)
    chart.observe([1.5, 0.8])
    np.testing.assert_allclose(graph_of(chart)[1], [[0.285, 0.08], [1.5, 0.4]])


def test_gathered_drift_comes_to_what_each_step_would(new_map):
    chart = new_map(visibility="open")
    chart.observe(np.vstack([[0, 0], np.tile([0.5, 0], (999, 1))]))
    assert graph_of(chart)[1][0, 0] == pytest.approx(0.5 * (1 - 0.9998**999), rel=0.01)


@pytest.mark.parametrize("visibility", ["trodden", "open"])
@pytest.mark.parametrize("step", [0.1, 7])
def test_a_straight_walk_is_a_chain_however_long_its_steps(new_map, visibility, step):
    chart = new_map(visibility=visibility, long_links=NO_LINKS)
    chart.observe(path_through([0, 0], [50, 20], step=step))
    graph, positions = graph_of(chart)
    assert sorted(graph.edges) == [(node, node + 1) for node in range(len(graph) - 1)]
    assert np.linalg.norm(np.diff(positions, axis=0), axis=1).max() <= 1.5


@pytest.mark.parametrize("visibility", ["trodden", "open"])
class TestNothingJoins:
    here, there = path_through([0, 0], [9, 0]), path_through([15, 0], [24, 0])

    @pytest.fixture
    def chart(self, new_map, visibility):
        return new_map(visibility=visibility, long_links={"probability": 1})

    def test_two_episodes(self, new_map, visibility):
        chart = new_map(visibility=visibility, long_links={"probability": 1}, max_step=100)
        chart.observe([[0, 0], [9, 0], [15, 0], [24, 0]], first=[True, False, True, False])
        assert components(chart) == 2

    def test_two_streams(self, chart):
        for row in range(0, len(self.here), 10):
            chart.observe(self.here[row : row + 10], stream="one")
            chart.observe(self.there[row : row + 10], stream="other")
        assert components(chart) == 2

    def test_the_sides_of_a_teleport(self, chart):
        chart.observe(np.vstack([self.here, self.there]))
        assert components(chart) == 2

    def test_a_glitch_to_the_path(self, chart):
        chart.observe(np.vstack([self.here[:40], [4, 8], self.here[40:]]))
        assert sorted(map(len, nx.connected_components(graph_of(chart)[0])))[:-1] == [1]

    def test_two_positions_far_apart(self, chart):
        chart.observe([[0, 0], [1e11, 0]])
        assert (len(graph_of(chart)[0]), components(chart)) == (2, 2)


def test_a_stream_that_keeps_taking_long_steps_has_changed_pace(new_map):
    chart = new_map()
    chart.observe(np.vstack([path_through([0, 0], [3, 0]), [[x, 0] for x in range(6, 60, 3)]]))
    assert chart.route([9, 0], [57, 0]).length == pytest.approx(48)


def test_a_wait_does_not_turn_the_usual_step_into_a_teleport(new_map):
    chart, jitter = new_map(), np.random.default_rng(0).normal([9, 0], 0.005, (500, 2))
    chart.observe(np.vstack([[[0, 0], [3, 0], [6, 0]], jitter, [[12, 0], [15, 0]]]))
    assert components(chart) == 1


def test_a_heading_wraps_into_a_ring(new_map):
    chart = new_map(dim=1, radius=0.5, period=[2 * np.pi], scale=[2], long_links=NO_LINKS)
    turning = np.arange(0, 7, 0.02)
    chart.observe(np.arctan2(np.sin(turning), np.cos(turning))[:, None])
    graph, _ = graph_of(chart)
    assert {degree for _, degree in graph.degree} == {2}
    assert graph.size("length") == pytest.approx(4 * np.pi)
    assert chart.route([-0.5], [0.5]).length == pytest.approx(2)


@pytest.mark.parametrize("dim", [4, 64])
def test_edges_keep_to_trodden_ground_in_many_dimensions(new_map, dim):
    turned = np.linalg.qr(np.random.default_rng(0).normal(size=(dim, 2)))[0].T
    path = wander(maze((2, 2)), 2500) @ turned
    chart = new_map(dim=dim)
    chart.observe(path)
    assert components(chart) == 1
    assert cKDTree(path).query(samples_along(edge_segments(chart), 0.2))[0].max() <= 0.25 + 0.05


def test_the_seed_decides_the_long_links(new_map):
    path, graphs = wander(maze((1, 1), room_voxels=40), 20_000), []
    for seed in (1, 1, 2):
        chart = new_map(visibility="open", seed=seed)
        chart.observe(path)
        graphs.append(chart.graph()["edges"])
    assert graphs[0] == graphs[1] != graphs[2]


def test_a_walls_map_needs_its_walls_first(new_map):
    with pytest.raises(Conflict, match="upload"):
        new_map(visibility="walls").observe([0, 0])


@pytest.mark.parametrize(
    ("spec", "positions", "cause"),
    [
        ({"radius": 1e-9}, [[0, 0], [0, 1e6]], "row 1 .* radii from the origin"),
        ({"max_step": 1e9}, [[0, 0], [1e8, 0]], "row 1 spans"),
        ({"max_step": 1e9}, [[0, 0], [9000, 0]] * 200, "radii of path"),
    ],
)
def test_endless_work_is_refused(new_map, spec, positions, cause):
    chart = new_map(**spec)
    with pytest.raises(TooLarge, match=cause):
        chart.observe(positions)
    assert chart.stats()["nodes"] == 0
