import numpy as np
import pytest

from trodden.errors import InvalidInput
from trodden.protocol.messages import ActionQuery, NearestQuery, Observations, ValueQuery

LEFT, RIGHT = [0.0], [1.0]


@pytest.fixture
def pair(make):
    """Two nodes, which stay put because every input lies on one of them."""

    def pair(rate=(0.5, 0.5), **fields):
        learning = {"rate": rate, "discount": 0.9}
        nodes, q = [LEFT, RIGHT], [[0, 0], [10, 20]]
        return make("dsom", 1, nodes, q, shape=[2], q_learning=learning, **fields)

    return pair


def q_after(model, positions, **columns):
    model.observe(Observations(positions=positions, **columns), None)
    return model.q_values(ValueQuery(positions=[LEFT, RIGHT])).q.tolist()


def test_each_step_updates_the_node_that_it_left(pair):
    q = q_after(pair(), [LEFT, RIGHT, LEFT], actions=[0, 1, 0], rewards=[99, 2, -1])
    # 0 + (2 + 0.9 × 20 − 0) / 2 = 10, and then 10 + (−1 + 0.9 × 10 − 10) / 2 = 9
    assert q == [[0, 10], [9, 20]]


@pytest.mark.parametrize(
    ("ending", "value"), [({"terminated": [0, 1, 0]}, 1), ({"first": [1, 0, 1]}, 10)]
)
def test_a_timeout_bootstraps_and_a_termination_does_not(pair, ending, value):
    q = q_after(pair(), [LEFT, RIGHT, LEFT], actions=[-1, 1, -1], rewards=[0, 2, 0], **ending)
    assert q == [[0, value], [10, 20]]


def test_rates_fall_by_episode_and_then_stay(pair):
    model, values = pair(rate=(1, 0.25), schedule={"episodes": 2}), []
    for reward in (8, 0, 0, 0):
        columns = {"actions": [0, 0], "rewards": [0, reward], "terminated": [0, 1]}
        values.append(q_after(model, [LEFT, RIGHT], first=[1, 0], **columns)[0][0])
    assert values == pytest.approx([8, 4, 3, 2.25])


def shares(model, **query):
    actions = model.actions(ActionQuery(positions=np.zeros((20_000, 1)), **query)).actions
    return pytest.approx(np.bincount(actions, minlength=3) / len(actions), abs=0.02)


@pytest.fixture
def one_node(make):
    """Its Boltzmann odds are 1 : 6 : 3, at values that would overflow a bare exp."""
    exploration = {"temperature": 2, "epsilon": 0.3}
    q = [1e4 + 2 * np.log([1, 6, 3])]
    return make(dim=1, shape=[1], q=q, exploration=exploration, schedule={"observations": 30})


@pytest.mark.parametrize("explore", [False, True])
@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("greedy", [0, 1, 0]),
        ("epsilon-greedy", [0.1, 0.8, 0.1]),
        ("boltzmann", [0.1, 0.6, 0.3]),
        ("uniform", [1 / 3] * 3),
    ],
)
def test_a_policy_draws_in_proportion(one_node, policy, expected, explore):
    assert expected == shares(one_node, policy=policy, explore=explore)
    assert (one_node.state()["clock"]["draws"][0] > 0) == explore


def test_exploration_is_uniform_for_a_third_of_the_schedule(one_node):
    assert shares(one_node) == [0, 1, 0]
    one_node.observe(Observations(positions=[LEFT] * 9), None)
    assert shares(one_node, explore=True) == [1 / 3] * 3
    one_node.observe(Observations(positions=[LEFT]), None)
    assert shares(one_node, explore=True) == [0.1, 0.6, 0.3]


def test_exploring_breaks_ties_at_random(make):
    model = make(dim=1, shape=[1], q=[[5, 0, 5]])
    assert shares(model, policy="greedy", explore=True) == [0.5, 0, 0.5]
    assert shares(model) == [1, 0, 0]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"actions": [0, 0, 2], "rewards": [0, 1, 1]}, "row 2 has action 2, but .* 0 to 1"),
        ({"actions": [0, -1, 0], "rewards": [0, 1, 1]}, "row 1 has action -1"),
        ({"actions": [0, 0, 0]}, "both actions and rewards"),
    ],
)
def test_a_bad_batch_changes_nothing(pair, columns, cause):
    model = pair()
    with pytest.raises(InvalidInput, match=cause):
        q_after(model, [LEFT, RIGHT, LEFT], **columns)
    assert q_after(model, []) == [[0, 0], [10, 20]]
    assert model.own_stats()["hits"] == [0, 0]


def test_questions_for_other_maps_are_refused(make):
    with pytest.raises(InvalidInput, match="its spec has no actions"):
        make().actions(ActionQuery(positions=[[0, 0]]))
    with pytest.raises(InvalidInput, match="only navigation maps have goals"):
        make(actions=2).q_values(ValueQuery(positions=[[0, 0]], goal="dock"))
    with pytest.raises(InvalidInput, match="knows no walls"):
        make().nearest(NearestQuery(positions=[[0, 0]], visible=True))
