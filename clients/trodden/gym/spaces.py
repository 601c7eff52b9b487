"""Gymnasium's spaces as a map sees them: flat positions, and actions numbered from 0."""

from itertools import product
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from trodden.errors import InvalidInput
from trodden.protocol import limits

Env = gymnasium.Env[Any, Any]

_UNBOUNDED = 1e9  # environments also write "no bound" as the largest float32
_SURVEY_STEPS = 1000
_HELD = 25
_SLACK = 3


def observation_box(env: Env) -> Box:
    space = env.observation_space
    if not isinstance(space, Box):
        raise InvalidInput(
            f"observations must be a Box, not {space}; "
            "gymnasium.wrappers.FlattenObservation makes one of most spaces"
        )
    return space


def action_menu(env: Env, bins: int | None) -> list[Any]:
    """What to send the environment for each of the map's actions.

    A Box is cut into `bins` evenly spaced values on each axis, ends included: by default 5 if it
    has one axis, and otherwise 3.
    """
    space = env.action_space
    if isinstance(space, Discrete):
        return list(range(space.start, space.start + space.n))
    if not isinstance(space, Box) or np.abs([space.low, space.high]).max() >= _UNBOUNDED:
        raise InvalidInput(f"actions must be Discrete or a bounded Box, not {space}")
    if bins is None:
        bins = 5 if space.low.size == 1 else 3
    if bins < 2:
        raise InvalidInput(f"cutting {space} takes at least 2 bins, not {bins}")
    if bins**space.low.size > limits.CONTROL_ACTIONS:
        raise InvalidInput(
            f"{bins} bins on each axis of {space} make more than {limits.CONTROL_ACTIONS} actions"
        )
    levels = np.linspace(space.low.ravel(), space.high.ravel(), bins, axis=1)
    return [np.array(action, space.dtype).reshape(space.shape) for action in product(*levels)]


def observation_bounds(env: Env, seed: int) -> dict[str, list[float]]:
    """`low` and `high` for a lattice.

    They are the space's own, except on axes where it is unbounded or far wider than random play
    finds it to be. There a lattice would spend most of its nodes on nothing.
    """
    space, seen = observation_box(env), _survey(env, seed)
    declared = np.array([space.low.ravel(), space.high.ravel()], np.float64)
    span = np.ptp(seen, axis=0)
    margin = np.where(span > 0, span / 4, 1)
    estimated = np.clip([seen.min(axis=0) - margin, seen.max(axis=0) + margin], *declared)
    widest = np.where(span > 0, _SLACK * span, _UNBOUNDED)
    low, high = np.where(np.ptp(declared, axis=0) > widest, estimated, declared)
    return {"low": low.tolist(), "high": high.tolist()}


def _survey(env: Env, seed: int) -> NDArray[np.float64]:
    """Observations under random actions, each held for a while so as to get somewhere."""
    env.action_space.seed(seed)
    seen = [np.ravel(env.reset(seed=seed)[0]).copy()]
    for step in range(_SURVEY_STEPS):
        if step % _HELD == 0:
            action = env.action_space.sample()
        observation, _, terminated, truncated, _ = env.step(action)
        seen.append(np.ravel(observation).copy())
        if terminated or truncated:
            env.reset()
    return np.array(seen, np.float64)
