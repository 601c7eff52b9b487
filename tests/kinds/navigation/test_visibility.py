import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import cKDTree

from benchmarks.mazes import VOXEL, maze, walls_of, wander
from tests.kinds.navigation.oracles import (
    crosses_a_wall,
    edge_segments,
    follow,
    graph_of,
    legs_of,
    path_through,
    samples_along,
    touches_voxels,
)
from trodden.errors import InvalidInput

STRONG_DRIFT = {"winner": 0.05, "neighbours": 0.01}


@pytest.fixture(scope="module", params=[(4, 4), (3, 2, 2)], ids=["2-D", "3-D"])
def walked(request):
    blocked = maze(request.param, seed=1)
    return blocked, wander(blocked, 60_000, seed=1)


def test_a_maze_that_the_map_is_never_told_of(new_map, walked):
    blocked, path = walked
    chart, told = new_map(dim=blocked.ndim), new_map(dim=blocked.ndim, visibility="walls")
    told.set_walls(**walls_of(blocked))
    told.observe(path)
    nodes = chart.observe(path).nodes
    (graph, positions), edges = graph_of(chart), edge_segments(chart)

    assert nx.is_connected(graph)
    assert blocked.ndim == 3 or any(long for *_, long in graph.edges(data="long"))
    assert not crosses_a_wall(blocked, edges)
    steps = samples_along(np.stack([path[:-1], path[1:]], 1), 0.05)
    assert cKDTree(steps).query(samples_along(edges, 0.05))[0].max() <= 0.25
    assert len(graph) <= 3 * len(graph_of(told)[0])
    assert np.linalg.norm(positions[nodes] - path, axis=1).max() < 1.2  # the radius, and drift


@pytest.mark.parametrize("steps", [4000, 60_000])
def test_routes_between_walked_positions_keep_to_trodden_ground(new_map, walked, steps):
    blocked, path = walked
    chart = new_map(dim=blocked.ndim)
    chart.observe(path[:steps])
    routes = chart.routes(*path[np.random.default_rng(0).integers(steps, size=(2, 200))])
    assert not any(route.unverified for route in routes)
    assert not crosses_a_wall(blocked, legs_of(routes))


def test_asking_at_every_short_step_reaches_any_walked_goal(new_map, walked):
    blocked, path = walked
    chart = new_map(dim=blocked.ndim)
    chart.observe(path[:4000])
    for start, goal in path[np.random.default_rng(0).integers(4000, size=(20, 2))]:
        chart.set_goal("there", goal, radius=0.3)
        taken = follow(chart, start, step=0.1, steps=1500, goal="there")
        assert np.linalg.norm(taken[-1] - goal) <= 0.3
        assert not crosses_a_wall(blocked, np.stack([taken[:-1], taken[1:]], 1))


@pytest.mark.parametrize("as_grid", [False, True])
def test_no_edge_touches_an_uploaded_wall_drift_included(new_map, walked, as_grid):
    blocked, path = walked
    if as_grid and blocked.ndim == 3:  # a grid stands on the first two axes of any map
        blocked = np.repeat(maze((3, 2))[..., None], 17, axis=2)
        blocked[..., [0, -1]] = True
        path = wander(blocked, 20_000)
    grid = {"blocked": blocked.reshape(*blocked.shape[:2], -1).all(axis=2).T, "resolution": VOXEL}
    chart = new_map(dim=blocked.ndim, visibility="walls", drift=STRONG_DRIFT)
    chart.set_walls(**({"grid": grid} if as_grid else walls_of(blocked)))
    chart.observe(path[:20_000])
    assert nx.is_connected(graph_of(chart)[0])
    assert not touches_voxels(blocked, edge_segments(chart))


def meets(shape, start, end):
    """Whether some mix of a shape's corners equals some mix of a segment's ends."""
    mixes = [[1] * len(shape) + [0, 0], [0] * len(shape) + [1, 1]]
    equal = np.vstack([np.vstack([shape, -start, -end]).T, mixes])
    return linprog(np.zeros(len(shape) + 2), A_eq=equal, b_eq=[0] * len(start) + [1, 1]).success


@pytest.mark.parametrize(("dim", "form"), [(2, "segments"), (3, "triangles")])
def test_touching_counts_as_blocked_even_in_line_or_in_plane(new_map, dim, form):
    random, chart = np.random.default_rng(0), new_map(dim=dim, visibility="walls")
    for _ in range(120):
        start, end, *shape = random.integers(0, 3, (dim + 2, dim)).astype(float)
        if np.linalg.matrix_rank(shape - shape[0]) == dim - 1:
            chart.set_walls(**{form: [shape]})
            assert (chart.route(start, end) is None) == meets(shape, start, end)


def test_a_grid_has_an_origin_a_yaw_and_no_way_between_diagonal_cells(new_map):
    chart = new_map(visibility="walls")
    blocked = [[False, False, True], [True, True, False]]
    chart.set_walls(grid={"blocked": blocked, "origin": [10, 0], "yaw": np.pi / 2, "resolution": 2})
    assert chart.route([9, 1], [9, 3]).length == 2
    assert chart.route([9, 3], [7, 5]) is None
    assert chart.observe([[7, 1], [11, 1], [7, 5]]).nodes.tolist() == [-1, -1, 0]


def test_a_wall_cuts_edges_when_it_goes_up_and_they_return_when_it_comes_down(new_map):
    chart = new_map(visibility="walls", long_links={"probability": 1})
    chart.set_walls(segments=[])
    chart.observe(path_through([0, 0], [20, 0]))
    chart.set_goal("end", [20, 0])
    assert chart.act([0, 0], "end") is not None
    chart.set_walls(segments=[[[10.05, -1], [10.05, 1]]])
    assert nx.number_connected_components(graph_of(chart)[0]) == 2
    assert chart.act([0, 0], "end") is chart.route([0, 0], [20, 0]) is None
    chart.set_walls(segments=[])
    assert chart.route([0, 0], [20, 0], straighten=False).length == pytest.approx(20)


def test_a_covered_map_covers_its_new_grid(new_map):
    chart, blocked = new_map(visibility="walls"), np.zeros((9, 30), bool)
    blocked[:, 10:20] = True
    chart.set_walls(grid={"blocked": blocked})
    chart.cover()
    assert chart.route([1, 1], [29, 1]) is None
    blocked[8] = False
    chart.set_walls(grid={"blocked": blocked})
    assert chart.route([1, 1], [29, 1]).waypoints[:, 1].max() == 8.5


@pytest.mark.parametrize(
    ("spec", "walls", "cause"),
    [
        ({}, {"triangles": np.zeros((1, 3, 3))}, "dimension 2"),
        ({}, {"segments": np.zeros((1, 3, 2))}, "2 points of 2"),
        ({"period": [5, None]}, {"segments": np.zeros((1, 2, 2))}, "period"),
        ({}, {"grid": {"blocked": []}}, "no cells"),
    ],
)
def test_walls_that_do_not_fit_are_refused(new_map, spec, walls, cause):
    chart = new_map(visibility="walls", **spec)
    with pytest.raises(InvalidInput, match=cause):
        chart.set_walls(**walls)
    assert chart.walls() is None
