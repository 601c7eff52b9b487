import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit

from trodden_service.core.control.dynamics import fit_dynamics
from trodden_service.core.control.plan import CAUTIOUS, ENDING, REWARD
from trodden_service.core.control.planner import make_plan
from trodden_service.core.control.policy import Policy
from trodden_service.core.control.process import Process, iterate_values
from trodden_service.core.control.support import grow, share
from trodden_service.core.control.transitions import transition_dtype


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_rows(rng, dim, count=3000):
    rows = np.zeros(count, transition_dtype(dim))
    rows["origin"], rows["action"] = (
        rng.uniform(-0.5, 0.5, (count, dim)),
        rng.integers(2, size=count),
    )
    return rows


def test_no_state_is_farther_from_a_node_than_nodes_are_from_each_other(rng):
    states = rng.normal(size=(2000, 3))
    nodes = states[grow(states, 150)]
    assert len(nodes) == 150
    assert cdist(states, nodes).min(axis=1).max() <= pdist(nodes).min() + 1e-6


def test_shared_points_keep_their_place(rng):
    nodes, points = rng.random((400, 2)), rng.uniform(0.2, 0.8, (200, 2))
    ids, weights = share(KDTree(nodes), points)
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    drift = np.linalg.norm(np.einsum("pn,pna->pa", weights, nodes[ids]) - points, axis=1)
    assert np.median(drift) < 0.1 * np.median(cdist(points, nodes).min(axis=1))


def test_the_model_recovers_a_linear_system_its_reward_and_its_border(rng):
    rows, slopes, push = random_rows(rng, 2), np.array([[0, -0.2], [0.1, 0]]), np.array([0, 0.05])
    rows["arrival"] = rows["origin"] + rows["origin"] @ slopes + np.outer(rows["action"], push)
    rows["terminated"] = rows["arrival"][:, 0] > 0.3
    rows["reward"] = np.where(rows["terminated"], 100, rows["origin"][:, 1])
    nodes = np.array([[-0.2, 0.1], [0.25, 0.0], [0.35, 0.0]])

    dynamics = fit_dynamics(rows, nodes, 2, rng)

    pushed = dynamics.models[:, 1]
    np.testing.assert_allclose(pushed[:, 0, :REWARD], nodes @ slopes + push, atol=1e-3)
    np.testing.assert_allclose(pushed[:, 1:, :REWARD], [slopes] * 3, atol=0.01)
    np.testing.assert_allclose(expit(pushed[:, 0, ENDING]), [0, 0, 1], atol=0.05)
    assert pushed[0, 0, REWARD] == pytest.approx(0.1, abs=0.01)
    assert dynamics.last_rewards[2, 1] == 100


def test_values_are_those_of_the_best_policy_solved_exactly(rng):
    moves, ending = rng.dirichlet(np.ones(4), (4, 2)), rng.random((4, 2)) / 2
    rewards, nodes = rng.normal(size=(4, 2)), np.arange(4)
    going = 0.9 * (1 - ending)[..., np.newaxis] * moves
    exact = [
        np.linalg.solve(np.eye(4) - going[nodes, policy], rewards[nodes, policy])
        for policy in map(list, np.ndindex(2, 2, 2, 2))
    ]
    process = Process(csr_array(moves.reshape(8, 4)), None, ending, rewards)
    q = iterate_values(process, 0, 0.9, restart=False)
    np.testing.assert_allclose(q.max(axis=1), np.max(exact, axis=0), atol=1e-3)


def test_looking_ahead_sharpens_the_values_of_a_coarse_support(rng):
    rows = random_rows(rng, 1)
    rows["arrival"], rows["reward"] = 0.8 * rows["origin"], rows["origin"][:, 0] ** 2
    policy = Policy(make_plan(rows, 2, 12, 0.5, rng), 0.5)
    points = np.linspace(-0.45, 0.45, 50)[:, np.newaxis]
    exact = points**2 / (1 - 0.5 * 0.8**2)
    blended = np.abs(policy.q_values(points, CAUTIOUS, depth=0) - exact).mean()
    assert np.abs(policy.q_values(points) - exact).mean() < blended / 2


def test_a_wrapping_axis_does_not_land_halfway(rng):
    rows = random_rows(rng, 1)
    rows["arrival"] = (rows["origin"] + 0.53) % 1 - 0.5
    plan = make_plan(rows, 2, 100, 0.9, rng)
    assert (np.abs(plan.positions[plan.successors[plan.positions[:, 0] > 0.4]]) > 0.35).all()
