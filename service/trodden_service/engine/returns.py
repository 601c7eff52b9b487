"""What each episode has earned."""

import math

import numpy as np

from trodden.protocol.messages import Observations
from trodden_service.core.arrays import Floats

_NO_RETURNS = np.empty(0)


def episode_returns(batch: Observations, earned: float) -> tuple[Floats, float]:
    """The returns of the episodes that end in a batch, and what the open one has earned."""
    under_way = not math.isnan(earned)
    if batch.rewards is None and not under_way:
        return _NO_RETURNS, earned
    rows = len(batch.positions)
    rewards = np.zeros(rows) if batch.rewards is None else batch.rewards
    before = earned if under_way else 0.0
    if batch.first is None and batch.terminated is None:
        return _NO_RETURNS, before + (rewards.item() if rows == 1 else float(rewards.sum()))
    first = np.zeros(rows, np.bool_) if batch.first is None else batch.first
    begins = np.append(first, False)
    if batch.terminated is not None:
        begins[1:] |= batch.terminated
    episode = np.cumsum(begins)
    totals, steps = (
        np.bincount(episode[:-1], np.where(first, 0.0, weights), episode[-1] + 1)
        for weights in (rewards, 1.0)
    )
    totals[0] += before
    steps[0] += under_way
    ended: Floats = totals[:-1][steps[:-1] > 0].astype(np.float64)
    return ended, float(totals[-1]) if steps[-1] else np.nan
