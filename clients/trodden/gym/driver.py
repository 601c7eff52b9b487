"""Driving an environment straight at a point, through a low-level controller."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from trodden.errors import Conflict, InvalidInput
from trodden.gym.positions import Locator, Point
from trodden.protocol.navigation import NavigationSpec

Controller = Callable[[Any, Point], Any]  # from an observation and the offset to a waypoint

_PROGRESS = 0.02  # as a share of `reach`
_LEEWAY = 6  # times the patience, for an agent that moves: one with momentum must first turn round


def full_speed(actions: Space[Any], dim: int) -> Controller:
    """The controller for an environment whose action is a velocity."""
    if not (isinstance(actions, Box) and actions.shape == (dim,) and actions.is_bounded()):
        raise InvalidInput(
            f"actions of {actions} are not a velocity in {dim} dimensions, so give a controller: "
            "a function from an observation and the offset to a waypoint, to an action"
        )
    speed = float(min(actions.high.min(), -actions.low.max()))
    return lambda _, offset: (offset / (math.hypot(*offset) or 1) * speed).astype(actions.dtype)


class Driver:
    """Holds the latest step, and the totals so far. `spec` gives the scales and periods, if any."""

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        locate: Locator,
        controller: Controller | None,
        reach: float,
        patience: int,
        spec: NavigationSpec | None = None,
    ) -> None:
        self.env, self.reach = env, reach
        self.steps, self.earned = 0, 0.0
        self.observation: Any = None
        self.terminated = self.truncated = self.arrived = False
        self.scale = np.array((spec and spec.scale) or [1.0] * locate.dim)
        self._periods = [(axis, at) for axis, at in enumerate((spec and spec.period) or ()) if at]
        self._locate, self._patience = locate, patience
        self._controller = controller or full_speed(env.action_space, locate.dim)

    @property
    def needs_reset(self) -> bool:
        return self.observation is None or self.terminated or self.truncated

    def check_running(self) -> None:
        if self.needs_reset:
            raise Conflict("no episode is running: call reset() first")

    def checked(self, values: ArrayLike, name: str) -> Point:
        point = np.array(values, np.float64)
        if point.shape != self.scale.shape or not np.isfinite(point).all():
            raise InvalidInput(f"{name} must be {len(self.scale)} finite numbers, not {point}")
        return point

    def reset(self, seed: int | None, options: dict[str, Any] | None) -> None:
        self.observation, self.info = self.env.reset(seed=seed, options=options)
        self.position = self._locate(self.observation)
        self.terminated = self.truncated = False

    def step_toward(self, point: Point) -> None:
        action = self._controller(self.observation, self.offset_to(point))
        self.observation, reward, self.terminated, self.truncated, self.info = self.env.step(action)
        self.position = self._locate(self.observation)
        self.steps += 1
        self.earned += float(reward)

    def drive(self, point: Point) -> Iterator[None]:
        """Yield after each step, until the agent has `arrived` at the point or gets no nearer."""
        least, idle, self.arrived = self.distance_to(point), 0, False
        while not self.arrived and idle < self._patience * _LEEWAY:
            before = self.position
            self.step_toward(point)
            left, stride = self.distance_to(point), self.distance_to(before)
            self.arrived = left <= max(self.reach, stride / 2)  # a further step would overshoot
            if left < least - _PROGRESS * self.reach:
                least, idle = left, 0
            else:
                idle += 1 if stride > _PROGRESS * self.reach else _LEEWAY
            yield

    def offset_to(self, point: Point) -> Point:
        offset = point - self.position
        for axis, period in self._periods:
            offset[axis] = math.remainder(offset[axis], period)
        return offset

    def distance_to(self, point: Point) -> float:
        return math.hypot(*(self.offset_to(point) * self.scale).tolist())
