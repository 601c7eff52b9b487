import networkx as nx
import numpy as np
import pytest

from benchmarks.mazes import maze, walls_of, wander
from tests.kinds.navigation.oracles import follow, graph_of, path_through, touches_voxels
from trodden.errors import InvalidInput, NotFound


def test_planned_values_stay_exact_while_the_map_grows_and_drifts(new_map):
    path = wander(maze((1, 1), room_voxels=30), 6000)
    chart = new_map(visibility="open", drift={"winner": 0.01, "neighbours": 0.002})
    chart.set_goal("home", path[0], radius=0.9, reward=50)
    for rows in np.split(path, 12):
        chart.observe(rows, stream="agent")
        graph, positions = graph_of(chart)
        inside = np.flatnonzero(np.linalg.norm(positions - path[0], axis=1) <= 0.9).tolist()
        to_goal = nx.multi_source_dijkstra_path_length(graph, inside, weight="length")
        reply = chart.q_values(positions, "home")
        for node, (values, targets) in enumerate(zip(reply.q, reply.targets, strict=True)):
            assert sorted(targets) == sorted(graph[node])
            costs = [graph[node][target]["length"] + to_goal[target] for target in targets]
            np.testing.assert_allclose(values, 50 * 0.9 ** np.array(costs))


@pytest.mark.parametrize("solver", ["plan", "q-learning"])
def test_following_actions_through_a_maze_reaches_the_goal(new_map, solver):
    blocked = maze((3, 3))
    path, chart = wander(blocked, 40_000), new_map(visibility="walls")
    chart.set_walls(**walls_of(blocked))
    chart.observe(path)
    chart.set_goal("dock", [10, 10], solver=solver)
    curve = chart.train("dock", 3000)
    assert curve.reached[-200:].all()
    for start in path[::8000]:
        taken = follow(chart, start, goal="dock")
        assert taken[-1].tolist() == [10, 10]
        assert not touches_voxels(blocked, np.stack([taken[:-1], taken[1:]], 1))


@pytest.mark.parametrize(("discount_reward", "last_step"), [(False, 100), (True, 100 * 0.9**3)])
def test_equation_3_by_hand(new_map, discount_reward, last_step):
    chart = new_map(visibility="open")
    chart.set_network([[0, 0], [2, 0], [5, 0]], [[0, 1], [1, 2]], one_way=[True, True])
    chart.set_goal("end", [5, 0], solver="q-learning", discount_reward=discount_reward)
    first, second = 0.0, 0.0
    for decisions in chart.train("end", 8).decisions:
        if decisions == 2:
            first += 0.5 * (0.9**2 * second - first)
        second += 0.5 * (last_step - second)
    assert first > 0
    np.testing.assert_allclose(chart.q_values([[0, 0], [2, 0]], "end").q, [[first], [second]])


def test_a_goal_too_far_to_have_any_value_is_still_headed_for(new_map):
    chart = new_map(long_links={"model": "none"})
    chart.observe(path_through([0, 0], [9000, 0], step=0.5))
    chart.set_goal("end", [9000, 0])
    assert not chart.q_values([50, 0], "end").q.any()
    assert chart.act([50, 0], "end")[0] > 50


def test_a_node_behind_a_wall_is_not_at_the_goal(new_map):
    chart = new_map()
    chart.observe(path_through([0, 0], [8, 0], [8, 0.8], [0, 0.8]))
    chart.set_goal("end", [0, 0.8], radius=1)
    assert follow(chart, [0, 0], goal="end")[:, 0].max() > 7.5


def test_two_nodes_on_one_spot_do_not_stop_an_agent(new_map):
    chart = new_map()
    chart.set_network([[0, 0], [3, 0], [3, 0], [3, 3]], [[0, 1], [1, 2], [2, 3]])
    chart.set_goal("end", [3, 3])
    assert follow(chart, [0, 0], step=9, goal="end")[-1].tolist() == [3, 3]


def test_there_is_no_action_where_there_is_no_way(new_map):
    chart = new_map()
    chart.observe(path_through([0, 0], [5, 0]))
    chart.observe(path_through([0, 9], [5, 9]))
    chart.set_goal("dock", [5, 9])
    chart.set_goal("untrained", [5, 9], solver="q-learning")
    assert [action is None for action in chart.act([[0, 0], [0, 9], [50, 50]], "dock")] == [1, 0, 1]
    assert chart.act([0, 9], "untrained") is None


def test_moving_a_goal_forgets_what_was_learned_and_repeating_it_does_not(new_map):
    chart = new_map()
    chart.observe(path_through([0, 0], [5, 0]))
    chart.set_goal("dock", [5, 0], solver="q-learning")
    chart.train("dock", 50)
    chart.set_goal("dock", [5, 0], solver="q-learning")
    assert chart.q_values([2, 0], "dock").q.any()
    chart.set_goal("dock", [0, 0], solver="q-learning")
    assert not chart.q_values([2, 0], "dock").q.any()


def test_a_missing_goal_is_named_with_those_that_exist(new_map):
    chart = new_map()
    chart.set_goal("dock", [0, 0])
    with pytest.raises(NotFound, match=r"'duck'.*dock"):
        chart.act([0, 0], "duck")
    with pytest.raises(InvalidInput, match="name a goal: dock"):
        chart.act([0, 0])
    with pytest.raises(InvalidInput, match="dimension 3"):
        chart.set_goal("high", [0, 0, 1])
