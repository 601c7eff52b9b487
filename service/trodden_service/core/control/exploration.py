"""The chance in an explorer's actions. It is drawn from a count, which is all there is to store."""

import numpy as np

from trodden_service.core.arrays import Ints
from trodden_service.core.control.plan import CAUTIOUS, CURIOUS

_RUN = 8
PLANS, _SLIPS, _RUNS = range(3)  # a map's separate series of random numbers


def mood_of_episode(episode: int, any_ended: bool) -> int:
    """Every other episode is curious, and three in four until one has ended."""
    return CURIOUS if episode % (2 if any_ended else 4) else CAUTIOUS


def stray(chosen: Ints, actions: int, epsilon: float, mood: int, seed: int, draw: int) -> None:
    """Replace some of the chosen actions by random ones.

    A curious agent would hover at the most doubtful spot until the next plan. So it also holds a
    random action for a run of draws (Dabney et al. 2021), which carries it past the frontier.
    """
    _overrule(chosen, actions, epsilon, [seed, _SLIPS, draw])
    if mood == CURIOUS:
        _overrule(chosen, actions, 2 * epsilon, [seed, _RUNS, draw // _RUN])


def _overrule(chosen: Ints, actions: int, chance: float, key: list[int]) -> None:
    rng = np.random.default_rng(key)
    overruled = rng.random(len(chosen)) < chance
    if overruled.any():
        chosen[overruled] = rng.integers(actions, size=overruled.sum())
