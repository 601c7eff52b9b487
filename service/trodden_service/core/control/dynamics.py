"""What each action does near each node: a smooth trend, corrected by the transitions nearby.

A node's model of an action is an affine map. Row 0 holds its outputs at the node, and the other
rows their slopes along each axis. The outputs are the change of state, the reward, and the
log-odds that the episode ends.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.control.plan import ENDING, REWARD
from trodden_service.core.control.support import TINY, around
from trodden_service.core.control.trend import Trend, Waves, fit_log_odds, fit_trend

_TREND_WAVES = 384
_ENDING_WAVES = 128
_ENDING_SAMPLE = 3000
_JUMP = 5  # times the length that nine steps in ten stay under
_LOCAL_RIDGE = 0.03
_SURPRISE_GAIN = 4.0  # log-odds for each unit of chance that the trend got wrong
_FAMILIAR = 0.03  # transitions within this distance, on each axis, count as visits to a node
_NEVER = -50.0


class Evidence(NamedTuple):
    """The transitions of one action that are nearest to each node, and what they say."""

    ids: Ints  # node, rank
    weights: Floats  # node, rank; each node's sum to 1
    correction: Floats  # node, 1 + axis, output
    error: Floats  # node: the mean squared distance by which the corrected model misses
    doubt: Floats  # node: 1 / √(1 + visits)


class Dynamics(NamedTuple):
    models: Floats  # node, action, 1 + axis, output
    evidence: Evidence  # with an axis for the action after that for the node
    last_rewards: Floats  # node, action: what is paid if the episode does end there
    reward_range: Floats  # of the steps that end no episode


def fit_dynamics(rows: Records, nodes: Floats, actions: int, rng: np.random.Generator) -> Dynamics:
    # A prize or a fine at the end is a spike, which would spoil the fit of the other rewards.
    running = np.zeros(1) if rows["terminated"].all() else rows["reward"][~rows["terminated"]]
    rewards = np.where(rows["terminated"], running.mean(), rows["reward"])
    trend, residuals = _fit_motion(rows, rewards, actions, rng)
    ending = _fit_ending(rows, rng)
    surprise = rows["terminated"] - expit(ending.at(rows["arrival"])[:, 0])
    residuals = np.column_stack([residuals, _SURPRISE_GAIN * surprise])

    by_action = [_fit_nearby(rows, residuals, nodes, action) for action in range(actions)]
    evidence = Evidence(*(np.stack(column, axis=1) for column in zip(*by_action, strict=True)))
    models = evidence.correction.copy()
    for action in range(actions):
        _add_trends(models[:, action], nodes, action, trend, ending)
    last_rewards = _last_rewards(rows, nodes[:, np.newaxis] + models[:, :, 0, :REWARD])
    return Dynamics(models, evidence, last_rewards, np.array([running.min(), running.max()]))


def _fit_nearby(rows: Records, residuals: Floats, nodes: Floats, action: int) -> Evidence:
    """Locally weighted linear regression around each node."""
    count, dim = nodes.shape
    wanted = 3 * (dim + 1)
    ids, weights = np.zeros((count, wanted), np.int64), np.zeros((count, wanted))
    taken = np.flatnonzero(rows["action"] == action)
    if not len(taken):
        return Evidence(
            ids, weights, np.zeros((count, 1 + dim, dim + 2)), np.zeros(count), np.ones(count)
        )
    distances, nearby = around(KDTree(rows["origin"][taken]), nodes, wanted)
    found, reach = nearby.shape[1], distances[:, -1:] + TINY
    ids[:, :found], weights[:, :found] = taken[nearby], np.exp(-2 * (distances / reach) ** 2)

    offsets = (rows["origin"][ids] - nodes[:, np.newaxis]) / reach[..., np.newaxis]
    design, targets = np.insert(offsets, 0, 1, axis=2), residuals[ids]
    weighted = design.mT * weights[:, np.newaxis]
    fitted = np.linalg.solve(weighted @ design + _LOCAL_RIDGE * np.eye(1 + dim), weighted @ targets)
    weights /= weights.sum(axis=1, keepdims=True)
    errors = np.einsum("nr,nro->no", weights, (targets - design @ fitted) ** 2)
    # Keep a correction only as far as it explains more than it leaves, or it would add noise.
    explained = np.einsum("nr,nro->no", weights, targets**2) - errors
    fitted *= np.clip(1 - errors / (explained + TINY**2), 0, 1)[:, np.newaxis]
    fitted[:, 1:] /= reach[..., np.newaxis]
    visits = found * dim * (_FAMILIAR / reach[:, 0]) ** 2
    return Evidence(ids, weights, fitted, errors[:, :REWARD].sum(axis=1), (1 + visits) ** -0.5)


def _add_trends(model: Floats, nodes: Floats, action: int, trend: Trend, ending: Trend) -> None:
    """Add the trends' tangents at the nodes. An ending depends on where the action arrives."""
    model[:, 0, :ENDING] += trend.at(nodes, action)
    model[:, 1:, :ENDING] += trend.slopes(nodes, action)
    arrivals = nodes + model[:, 0, :REWARD]
    arrival_slopes = np.eye(nodes.shape[1]) + model[:, 1:, :REWARD]
    model[:, 0, ENDING:] += ending.at(arrivals)
    model[:, 1:, ENDING:] += arrival_slopes @ ending.slopes(arrivals)


def _fit_motion(
    rows: Records, rewards: Floats, actions: int, rng: np.random.Generator
) -> tuple[Trend, Floats]:
    """The trend of the change of state and of the reward, and what it leaves unexplained."""
    steps = rows["arrival"] - rows["origin"]
    targets = np.column_stack([steps, rewards])
    waves = Waves.draw(_TREND_WAVES, steps.shape[1], actions, rng)
    # A jump, as when an angle wraps, would send ripples far and wide. The local models see to it.
    lengths = np.linalg.norm(steps, axis=1)
    smooth = lengths <= _JUMP * np.quantile(lengths, 0.9)
    trend = fit_trend(waves, rows["origin"][smooth], rows["action"][smooth], targets[smooth])
    return trend, targets - trend.at(rows["origin"], rows["action"])


def _fit_ending(rows: Records, rng: np.random.Generator) -> Trend:
    """The log-odds that arriving somewhere ends the episode."""
    waves = Waves.draw(_ENDING_WAVES, rows["arrival"].shape[1], 1, rng)
    ended = rows["terminated"]
    if not ended.any():
        return Trend(waves, np.zeros((_ENDING_WAVES, 1)), np.array([_NEVER]))
    # The few transitions around an ending say where the border lies. A sample of the rest will do.
    stride = 1 + 2 * ended.sum() // _ENDING_SAMPLE  # so that their neighbours fit in too
    gaps, _ = KDTree(rows["arrival"][ended][::stride]).query(rows["arrival"])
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
