import numpy as np

from trodden_service.core.control.transitions import (
    CAPACITY,
    Transitions,
    centre_and_spread,
    transition_dtype,
)


def transitions(origins):
    rows = np.zeros(len(origins), transition_dtype(origins.shape[1]))
    rows["origin"] = rows["arrival"] = origins
    return rows


def test_a_flood_of_like_transitions_leaves_the_rare_ones_and_small_commits():
    rng, store = np.random.default_rng(0), Transitions(6, {})
    store.add(transitions(rng.uniform(5, 50, (300, 6))))
    store.add(transitions(rng.random((200_000, 6))))
    assert store.count == 200_300
    assert len(store.state()["transitions"]) == CAPACITY
    assert (store.kept["origin"][:, 0] >= 5).sum() == 300

    store.take_changes()
    store.add(transitions(rng.random((10, 6))))
    assert {name: len(patch.rows) for name, patch in store.take_changes().items()} == {
        "transitions": 10
    }


def test_cutting_and_reopening_do_not_change_what_is_forgotten():
    rows = transitions(np.random.default_rng(0).normal(size=(110_000, 2)))
    whole, cut = Transitions(2, {}), Transitions(2, {})
    whole.add(rows)
    for part in np.split(rows, [1, CAPACITY, CAPACITY + 1, 90_000]):
        cut = Transitions(2, {name: array.copy() for name, array in cut.state().items()})
        cut.add(part)
    np.testing.assert_equal(cut.state(), whole.state())


def test_the_scale_ignores_a_glitch_and_a_constant_but_not_a_rare_flag():
    points = np.column_stack([np.tile([-2.0, 2.0], 500), np.full(1000, 0.1), np.zeros(1000)])
    points[7, 0], points[9, 2] = 1e12, 1
    _, spread = centre_and_spread(points)
    np.testing.assert_allclose(spread, [2, 1, 1000**-0.5], rtol=0.05)
