import numpy as np
import pytest
from scipy.stats import chisquare

from trodden.protocol.messages import Observations
from trodden.protocol.navigation import NavigationSpec, Network, Walls
from trodden_service.kinds.navigation import NavigationModel

WALL_X = 20.5  # hides every node beyond it
NEWCOMER = np.array([6.0, -1.2])
HUBS = {35: 3, 400: 6, 250: 2, 800: 9}  # one is near, two are far and one is hidden
POINTS = np.argwhere(np.ones((30, 30))).astype(float)


def network_with_hubs():
    chain = [(node, node + 1) for node in range(len(POINTS) - 1)]
    long = [(hub, hub + 3 + spoke) for hub, links in HUBS.items() for spoke in range(links)]
    model = NavigationModel(NavigationSpec(dim=2, radius=1, visibility="walls"), {})
    model.set_walls(Walls(segments=[[[WALL_X, -9], [WALL_X, 39]]]))
    model.set_network(Network(positions=POINTS, edges=chain + long))
    state = model.state()
    state["edges"]["long"][-len(long) :] = True
    return state, np.bincount(np.ravel(long), minlength=len(POINTS))


def link_of_newcomer(state, seed, long_links):
    spec = NavigationSpec(dim=2, radius=1, visibility="walls", seed=seed, long_links=long_links)
    model = NavigationModel(spec, state)
    model.observe(Observations(positions=[NEWCOMER]), None)
    last = model.graph()[1][-1]
    return last["target"] if last["long"] else None


@pytest.mark.parametrize("model", ["kleinberg", "preferential"])
def test_targets_are_drawn_as_the_model_says(model):
    state, links = network_with_hubs()
    long_links = {"model": model, "probability": 0.8, "exponent": 2.322, "epsilon": 0.05}
    drawn = [link_of_newcomer(state, seed, long_links) for seed in range(1000)]
    counts = np.bincount([target for target in drawn if target is not None], minlength=len(POINTS))

    distances = np.linalg.norm(POINTS - NEWCOMER, axis=1)
    weights = distances**-2.322 if model == "kleinberg" else links + 0.05
    eligible = (distances > 2) & (POINTS[:, 0] < WALL_X)
    assert counts[~eligible].sum() == 0
    assert counts.sum() == pytest.approx(800, abs=40)
    groups = np.digitize(distances, [3, 5, 8, 12, 20]) if model == "kleinberg" else links
    _, groups = np.unique(groups[eligible], return_inverse=True)
    expected = np.bincount(groups, weights[eligible]) / weights[eligible].sum() * counts.sum()
    assert chisquare(np.bincount(groups, counts[eligible]), expected).pvalue > 0.01
