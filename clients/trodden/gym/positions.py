"""Finding the agent's position in an observation."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict
from numpy.typing import ArrayLike, NDArray

from trodden.errors import InvalidInput

Point = NDArray[np.float64]
Position = str | Callable[[Any], ArrayLike] | None  # a key of a Dict, or a function


class Locator:
    """By default the position is the whole observation, or a Dict's `achieved_goal`."""

    def __init__(self, observations: Space[Any], position: Position) -> None:
        self._read: Callable[[Any], ArrayLike]
        bounds: Space[Any] | None = None
        if callable(position):
            self._read = position
        elif isinstance(observations, Dict):
            key = position or "achieved_goal"
            if key not in observations.spaces:
                raise InvalidInput(
                    f"observations have no {key!r}: give position= one of "
                    f"{', '.join(observations.spaces)}, or a function"
                )
            self._read, bounds = (lambda observation: observation[key]), observations[key]
        elif position is None and observations.shape is not None:
            self._read, bounds = np.asarray, observations
        else:
            raise InvalidInput(f"give position= a function that reads one from {observations}")
        if isinstance(bounds, Box):
            self.space = Box(self._flat(bounds.low), self._flat(bounds.high), dtype=np.float64)
        else:
            self.space = Box(-np.inf, np.inf, self(observations.sample()).shape, np.float64)
        self.dim = self.space.shape[0]

    def __call__(self, observation: Any) -> Point:
        return self._flat(self._read(observation))

    @staticmethod
    def _flat(values: ArrayLike) -> Point:
        return np.array(values, np.float64).ravel()  # a copy, as environments reuse their buffers
