import numpy as np
import pytest

from trodden import InvalidInput
from trodden.protocol.control import ControlSpec
from trodden.protocol.messages import ActionQuery, Observations
from trodden_service.kinds import control
from trodden_service.kinds.control import ControlModel

PLACES = np.array([[0.25], [0.55], [0.85]])


def test_a_logged_batch_alone_gives_the_values_worked_by_hand(world, name, corridor_log):
    corridor = world.create_map(name, kind="control", dim=1, actions=2)
    corridor.observe(**corridor_log())
    corridor.settle()
    steps = np.array([[10, 8], [7, 5], [4, 2]])
    assert list(corridor.act(PLACES)) == [1, 1, 1]
    for interpolation in (None, "bmu", "shepard"):
        answer = corridor.q_values(PLACES, interpolation=interpolation)
        np.testing.assert_allclose(answer.q, -(1 - 0.99**steps) / 0.01, rtol=0.15)
        assert answer.generation == 1


@pytest.mark.parametrize(("terminated", "value"), [(True, 1), (False, 1 / (1 - 0.5))])
def test_a_timeout_is_bootstrapped_and_an_ending_is_not(embedded, terminated, value):
    loop = embedded.create_map("loop", kind="control", dim=1, actions=1, discount=0.5)
    first = np.arange(200) % 2 == 0
    columns = {"actions": [0] * 200, "rewards": [1] * 200, "terminated": ~first & terminated}
    loop.observe(np.zeros((200, 1)), first=first, **columns)
    loop.settle()
    assert loop.q_values([0]).q[0] == pytest.approx(value, abs=0.01)
    assert loop.stats()["transitions"] == 100


def test_streams_keep_their_own_places_and_nothing_follows_an_ending():
    model = ControlModel(ControlSpec(dim=1, actions=1), {})
    cursors = {"a": None, "b": None}
    for stream, place, ends in [("a", 1, 0), ("b", 5, 0), ("a", 2, 1), ("b", 6, 0), ("a", 3, 0)]:
        row = Observations(positions=[[place]], actions=[0], rewards=[0], terminated=[ends])
        _, cursors[stream] = model.observe(row, cursors[stream])
    kept = model.state()["transitions"]
    assert np.hstack([kept["origin"], kept["arrival"]]).tolist() == [[1, 2], [5, 6]]


def test_before_any_plan_there_are_no_nodes_and_exploration_is_uniform(embedded):
    blank = embedded.create_map("blank", kind="control", dim=2, actions=4)
    assert blank.observe([0, 0]).nodes == -1
    assert list(blank.q_values([0, 0]).q) == [0] * 4
    assert blank.stats()["nodes"] == 0
    shares = np.bincount(blank.act(np.zeros((4000, 2)), explore=True)) / 4000
    np.testing.assert_allclose(shares, 0.25, atol=0.03)


def test_nearest_agrees_with_a_scan_of_the_graph(corridor):
    nodes = np.array([node["position"] for node in corridor.graph()["nodes"]])
    distances = np.abs(PLACES - nodes.T) / corridor.stats()["scale"]
    found = corridor.nearest(PLACES, k=len(nodes) + 1)
    np.testing.assert_array_equal(found.nodes[:, :3], distances.argsort(axis=1)[:, :3])
    np.testing.assert_allclose(found.distances[:, :-1], np.sort(distances, axis=1))
    assert (found.nodes[:, -1] == -1).all()


def test_queries_are_served_from_the_last_plan_until_the_next_is_adopted(corridor_log):
    model, query = ControlModel(ControlSpec(dim=1, actions=2), {}), ActionQuery(positions=PLACES)
    model.observe(Observations(**corridor_log()), None)
    model.next_job()()()
    assert model.next_job() is None
    before = model.q_values(query).q
    model.observe(Observations(**corridor_log(seed=1)), None)
    adopt = model.next_job()()
    np.testing.assert_array_equal(model.q_values(query).q, before)
    adopt()
    assert model.own_stats()["plans"] == 2


def test_a_worse_plan_is_not_served(corridor, corridor_log, monkeypatch):
    make_plan = control.make_plan

    def perverse(*arguments):
        plan = make_plan(*arguments)
        return plan._replace(q=-plan.q, trust=plan.trust / 30)

    monkeypatch.setattr(control, "make_plan", perverse)
    corridor.observe(**corridor_log(seed=1))
    corridor.settle()
    assert (corridor.stats()["plans"], corridor.stats()["generation"]) == (2, 1)
    assert list(corridor.act(PLACES)) == [1, 1, 1]


def test_the_best_plan_gives_way_when_the_world_changes(corridor, corridor_log):
    corridor.observe(**corridor_log(seed=1, walks=400, right=0))
    corridor.settle()
    assert list(corridor.act(PLACES)) == [0, 0, 0]


@pytest.mark.parametrize(
    ("call", "options", "cause"),
    [
        ("observe", {}, "needs both"),
        ("observe", {"actions": [0, 1, 2], "rewards": [0] * 3}, "row 2 has action 2"),
        ("q_values", {"interpolation": "ci-som"}, "needs a lattice"),
        ("act", {"goal": "dock", "explore": True}, "only navigation maps have goals"),
        ("act", {"policy": "boltzmann"}, "send explore"),
        ("nearest", {"visible": True}, "knows no walls"),
    ],
)
def test_a_bad_request_names_its_cause_and_changes_nothing(embedded, call, options, cause):
    blank = embedded.create_map("blank", kind="control", dim=1, actions=2)
    before = blank.stats()
    with pytest.raises(InvalidInput, match=cause):
        getattr(blank, call)(PLACES, **options)
    assert blank.stats() == before


def test_large_models_get_fewer_nodes():
    assert ControlSpec(dim=6, actions=3).max_nodes == 6000
    assert ControlSpec(dim=32, actions=8).max_nodes < 500
    with pytest.raises(ValueError, match="max_nodes is at most"):
        ControlSpec(dim=32, actions=8, max_nodes=6000)
