import numpy as np
import pytest

from trodden.protocol.navigation import Goal, NavigationSpec, Network
from trodden_service.experiments.learners import PENALTY, PLANNER, Trial, half_way, learning_curve
from trodden_service.kinds.navigation import NavigationModel


def test_half_way_lies_between_the_middles_of_two_windows():
    # The windows 2-4 and 5-9 have their middles at 3 and 7, and half way is 600.
    assert half_way(np.array([1, 4, 9, 20]), np.array([1000, 700, 300, 200])) == pytest.approx(4)


def test_a_lucky_start_is_not_convergence():
    assert half_way(np.arange(1, 6), np.array([1000, 0, 1000, 0, 0])) == pytest.approx(3.5)


def test_a_curve_that_never_falls_has_no_half_way():
    assert np.isnan(half_way(np.arange(1, 4), np.full(3, PENALTY)))


def test_the_planner_is_as_blind_as_q_learning_until_it_has_been_rewarded():
    spec, count = NavigationSpec(dim=2, radius=1, visibility="open"), 60
    line, along = NavigationModel(spec, {}), np.arange(count)
    line.set_network(Network(positions=np.c_[along, 0 * along], edges=np.c_[along[:-1], along[1:]]))
    trial = Trial(Goal(position=[0, 0], radius=0.5), episodes=6, runs=20, first_seed=0)
    blind, planned = (
        learning_curve(learner, spec, line.state(), trial) for learner in ("no links", PLANNER)
    )
    assert list(planned.episodes) == [1, 2, 3, 4, 5, 6]
    rewards = blind.distances < PENALTY
    is_found = rewards.cumsum(axis=1) - rewards > 0
    assert 0.1 < is_found.mean() < 0.9
    np.testing.assert_equal(planned.distances[~is_found], blind.distances[~is_found])
    assert planned.distances[is_found].max() < count
