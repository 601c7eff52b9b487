"""What each action does near each node: a smooth trend, corrected by the transitions nearby.

A node's model of an action is an affine map. Row 0 holds its outputs at the node, and the other
rows their slopes along each axis. The outputs are the change of state, the reward, and the
log-odds that the episode ends.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from trodden_service.core.arrays import Floats, Records
from trodden_service.core.control.plan import ENDING, REWARD
from trodden_service.core.control.support import TINY, around
from trodden_service.core.control.trend import Trend, Waves, fit_log_odds, fit_trend

_TREND_WAVES = 384
_ENDING_WAVES = 128
_ENDING_SAMPLE = 3000
_LOCAL_RIDGE = 0.03
_SURPRISE_GAIN = 4.0  # log-odds for each unit of chance that the trend got wrong
_FAMILIAR = 0.03  # transitions within this distance, on each axis, count as visits to a node
_NEVER = -50.0


class Dynamics(NamedTuple):
    models: Floats  # node, action, 1 + axis, output
    last_rewards: Floats  # node, action: what is paid if the episode does end there
    doubt: Floats  # node, action: 1 / √(1 + visits)
    reward_range: Floats  # of the steps that end no episode


def fit_dynamics(rows: Records, nodes: Floats, actions: int, rng: np.random.Generator) -> Dynamics:
    dim = nodes.shape[1]
    # A prize or a fine at the end is a spike, which would spoil the fit of the other rewards.
    running = np.zeros(1) if rows["terminated"].all() else rows["reward"][~rows["terminated"]]
    rewards = np.where(rows["terminated"], running.mean(), rows["reward"])
    targets = np.column_stack([rows["arrival"] - rows["origin"], rewards])
    waves = Waves.draw(_TREND_WAVES, dim, actions, rng)
    trend, residuals = fit_trend(waves, rows["origin"], rows["action"], targets)
    ending = _fit_ending(rows, rng)
    surprise = rows["terminated"] - expit(ending.at(rows["arrival"])[:, 0])
    residuals = np.column_stack([residuals, _SURPRISE_GAIN * surprise])

    models = np.zeros((len(nodes), actions, 1 + dim, dim + 2))
    doubt = np.ones((len(nodes), actions))
    for action in range(actions):
        model, taken = models[:, action], rows["action"] == action
        if taken.any():
            model[:], doubt[:, action] = _fit_nearby(nodes, rows["origin"][taken], residuals[taken])
        model[:, 0, :ENDING] += trend.at(nodes, action)
        model[:, 1:, :ENDING] += trend.slopes(nodes, action)
        arrivals = nodes + model[:, 0, :dim]
        model[:, 0, ENDING:] += ending.at(arrivals)
        model[:, 1:, ENDING:] += (np.eye(dim) + model[:, 1:, :dim]) @ ending.slopes(arrivals)
    last_rewards = _last_rewards(rows, nodes[:, np.newaxis] + models[:, :, 0, :REWARD])
    return Dynamics(models, last_rewards, doubt, np.array([running.min(), running.max()]))


def _fit_nearby(nodes: Floats, origins: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Locally weighted linear regression around each node, and how far to doubt it."""
    dim = nodes.shape[1]
    distances, ids = around(KDTree(origins), nodes, 3 * (dim + 1))
    reach = distances[:, -1:] + TINY
    offsets = (origins[ids] - nodes[:, np.newaxis]) / reach[..., np.newaxis]
    design = np.insert(offsets, 0, 1, axis=2)
    weighted = design.mT * np.exp(-2 * (distances / reach) ** 2)[:, np.newaxis]
    ridge = _LOCAL_RIDGE * np.eye(1 + dim)
    fitted = np.asarray(np.linalg.solve(weighted @ design + ridge, weighted @ targets[ids]), float)
    fitted[:, 1:] /= reach[..., np.newaxis]
    visits = ids.shape[1] * dim * (_FAMILIAR / reach[:, 0]) ** 2
    return fitted, (1 + visits) ** -0.5


def _fit_ending(rows: Records, rng: np.random.Generator) -> Trend:
    """The log-odds that arriving somewhere ends the episode."""
    waves = Waves.draw(_ENDING_WAVES, rows["arrival"].shape[1], 1, rng)
    ended = rows["terminated"]
    if not ended.any():
        return Trend(waves, np.zeros((_ENDING_WAVES, 1)), np.array([_NEVER]))
    # The few transitions around an ending say where the border lies. A sample of the rest will do.
    gaps, _ = KDTree(rows["arrival"][ended]).query(rows["arrival"])
    telling = np.argsort(gaps, kind="stable")[:_ENDING_SAMPLE]
    sample = np.union1d(telling, rng.permutation(len(rows))[:_ENDING_SAMPLE])
    return fit_log_odds(waves, rows["arrival"][sample], ended[sample])


def _last_rewards(rows: Records, arrivals: Floats) -> Floats:
    """The mean reward of the three nearest endings."""
    endings = rows[rows["terminated"]]
    if not len(endings):
        return np.zeros(arrivals.shape[:-1])
    _, ids = around(KDTree(endings["arrival"]), arrivals, 3)
    means: Floats = endings["reward"][ids].mean(axis=-1)
    return means
