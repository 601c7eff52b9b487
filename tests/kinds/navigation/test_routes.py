import numpy as np
import pytest
from scipy.ndimage import label
from scipy.spatial.distance import cdist

from benchmarks.mazes import maze, wander
from tests.kinds.navigation.oracles import graph_of, legs_of, path_through, touches_voxels
from trodden_service.formats.movingai import read_scenarios
from trodden_service.formats.nav2 import read_nav2
from trodden_service.formats.occupancy import read_grid


def covering(new_map, grid, radius):
    chart = new_map(visibility="walls", radius=radius)
    chart.set_walls(grid=grid)
    chart.cover()
    return chart


def test_lengths_on_the_graph_equal_igraphs_while_it_grows_and_drifts(new_map):
    random, path = np.random.default_rng(0), wander(maze((6, 6), loops=0.4), 40_000)
    chart = new_map(drift={"winner": 0.01, "neighbours": 0.002})
    # Single routes go by straight lines, and many at once by landmarks, new or mended.
    for number, rows in enumerate(np.split(path, 40)):
        chart.observe(rows, stream="agent")
        graph, positions = chart.to_igraph(), graph_of(chart)[1]
        starts, ends = random.integers(len(positions), size=(2, 150 if number % 3 else 1))
        routes = chart.routes(positions[starts], positions[ends], straighten=False)
        expected = np.array(graph.distances(weights="length"))[starts, ends]
        np.testing.assert_allclose([route.length for route in routes], expected)
        np.testing.assert_array_equal(routes[0].waypoints[-1], positions[ends[0]])
        assert routes[0].nodes[[0, -1]].tolist() == [starts[0], ends[0]]


def test_a_node_behind_a_wall_is_not_the_way_in(new_map):
    chart = new_map(visibility="walls")
    chart.set_walls(segments=[[[-9, 0], [10, 0]]])
    chart.observe(path_through([0, 0.1], [11, 0.1], [11, -1.5], [0, -1.5]))
    assert chart.route([0, -0.1], [0, 0.1]).length > 20


def test_a_position_off_trodden_ground_gets_a_marked_leg_if_it_is_near(new_map):
    chart = new_map()
    chart.observe(path_through([0, 0], [9, 0], [9, 9]))
    assert chart.route([0, 0], [9, 9]).unverified == []
    route = chart.route([2, 0.8], [9.7, 8])
    assert route.unverified == [0, len(route.waypoints) - 2]
    assert route.waypoints[[0, -1]].tolist() == [[2, 0.8], [9.7, 8]]
    assert chart.route([2, 6], [9, 9]) is None
    chart.observe([2, 0.8])
    assert chart.route([2, 0.8], [9, 9]).unverified == [0]


def test_a_route_to_where_one_is_has_both_ends(new_map):
    chart = new_map()
    assert chart.route([0, 0], [0, 0]) is None
    chart.observe(path_through([0, 0], [3, 0]))
    route = chart.route([0.4, 0], [0.4, 0])
    assert (route.length, route.waypoints.tolist()) == (0, [[0.4, 0], [0.4, 0]])


def test_a_cover_joins_exactly_the_cells_that_are_joined(new_map):
    random = np.random.default_rng(0)
    blocked = random.random((60, 50)) < 0.38
    chart, (regions, count) = covering(new_map, {"blocked": blocked}, 4), label(~blocked)
    starts, ends = random.choice(np.argwhere(~blocked), (2, 300))
    routes = chart.routes(starts[:, ::-1] + 0.5, ends[:, ::-1] + 0.5)
    assert chart.stats()["components"] == count
    joined = regions[tuple(starts.T)] == regions[tuple(ends.T)]
    assert [route is not None for route in routes] == joined.tolist()
    assert not touches_voxels(blocked.T, legs_of(filter(None, routes)), side=1)


@pytest.mark.parametrize("name", ["arena", "den312d", "den520d", "Aftershock", "32room_000"])
def test_moving_ai_scenarios(new_map, data, name):
    grid = read_grid(data / "movingai" / f"{name}.map")
    starts, ends, optimal = read_scenarios(data / "movingai" / f"{name}.map.scen")
    routes = covering(new_map, grid, 4).routes(starts, ends)
    ratios = np.array([route.length for route in routes])[optimal > 0] / optimal[optimal > 0]
    assert ratios.mean() <= 0.99
    assert np.quantile(ratios, 0.99) <= 1.10
    assert not touches_voxels(grid.blocked.T, legs_of(routes[:: len(routes) // 80]), side=1)


@pytest.mark.parametrize("name", ["depot", "warehouse"])
def test_routes_beat_the_hand_drawn_graphs(new_map, data, name):
    network = read_nav2(data / "graphs" / f"{name}_graph.geojson")
    drawn = new_map(reversible=False)
    drawn.set_network(network.positions, network.edges, network.one_way)
    along_graph = np.array(drawn.to_igraph().distances(weights="length"))
    starts, ends = np.nonzero(np.isfinite(along_graph) & (cdist(*[network.positions] * 2) > 0))
    pairs = network.positions[starts], network.positions[ends]

    ours = covering(new_map, read_grid(data / "rosmaps" / f"{name}.yaml"), 0.5).routes(*pairs)
    assert np.mean([route.length for route in ours]) < along_graph[starts, ends].mean()
    lanes = [route.length for route in drawn.routes(*pairs)]
    np.testing.assert_allclose(lanes, along_graph[starts, ends])
