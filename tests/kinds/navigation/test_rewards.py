import numpy as np
import pytest

from benchmarks.mazes import maze, wander
from tests.kinds.navigation.oracles import follow, path_through

START, PUDDLE, GOAL = np.array([2.0, 8]), np.array([8.0, 8]), np.array([14.0, 8])


def near(path, centre, radius):
    return np.linalg.norm(path - centre, axis=-1) < radius


def rewarded(chart, step=0.0, puddle=0.0, goal=100.0, puddle_ends=False, goal_ends=True):
    path = wander(maze((1, 1), room_voxels=30), 60_000)
    in_goal, in_puddle = near(path, GOAL, 0.6), near(path, PUDDLE, 2.5)
    ended = (in_goal & goal_ends) | (in_puddle & puddle_ends)
    rewards = np.where(in_goal, goal, np.where(in_puddle, puddle, step))
    chart.observe(path, rewards=rewards, terminated=ended, first=np.roll(ended, 1))
    return follow(chart, START)


@pytest.mark.parametrize(
    ("task", "crosses"),
    [
        ({"puddle": -1}, False),
        ({"puddle": -0.001}, True),
        ({"step": -1, "puddle": -10, "goal": -1}, False),
        ({"step": -1, "puddle": -1.01, "goal": 0}, True),
        ({"puddle": -50, "puddle_ends": True}, False),
        ({"puddle": 0, "puddle_ends": True, "goal": 1}, False),
        ({"puddle": -1, "goal": 1, "goal_ends": False}, False),
    ],
    ids=str,
)
def test_a_puddle_is_skirted_only_when_that_pays(new_map, task, crosses):
    taken = rewarded(new_map(), **task)
    assert near(taken[-1], GOAL, 0.6)
    assert near(taken, PUDDLE, 2).any() == crosses


def test_values_are_the_return_to_come(new_map):
    chart, path = new_map(), np.linspace([0, 0], [20, 0], 201)
    ended = np.arange(201) == 200
    chart.observe(path, rewards=np.where(ended, 500, -1), terminated=ended)
    assert chart.q_values([0, 0]).q.max() == pytest.approx(500 - 199, abs=11)


@pytest.mark.parametrize(("far_reward", "heads_right"), [(100, True), (1.01, False)])
def test_a_farther_goal_must_be_worth_the_way(new_map, far_reward, heads_right):
    chart = new_map()
    for end, reward in (([-3, 0], 1), ([20, 0], far_reward)):
        path = path_through([0, 0], end)
        ended = np.arange(len(path)) == len(path) - 1
        chart.observe(path, rewards=ended * reward, terminated=ended)
    assert (chart.act([0, 0])[0] > 0) == heads_right


def test_there_is_no_action_before_any_reward(new_map):
    chart, path = new_map(), path_through([0, 0], [5, 0])
    chart.observe(path, rewards=np.zeros(len(path)))
    assert chart.act([0, 0]) is None
    assert len(chart.q_values([0, 0]).q) == 0


def test_the_plan_follows_rewards_that_come_on_a_graph_that_stays_as_it_is(new_map):
    chart = new_map(drift={"winner": 0, "neighbours": 0})
    path = path_through([0, 0], [10, 0])
    chart.observe(path, rewards=np.zeros(len(path)))
    assert chart.act([5, 0]) is None
    chart.observe([[9.9, 0], [10, 0]], rewards=[0, 1], terminated=[False, True])
    assert chart.act([5, 0])[0] > 5
    worth = chart.q_values([5, 0]).q.max()
    chart.observe(path, rewards=np.full(len(path), -0.01))
    costly = chart.q_values([5, 0]).q.max()
    chart.observe(path, rewards=np.zeros(len(path)))  # free steps now dilute the costs
    assert costly < chart.q_values([5, 0]).q.max() < worth
