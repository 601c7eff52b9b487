"""The world of Yi and Zhang (2005), section 4.1: a unit square with a T-shaped obstacle."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from trodden.errors import InvalidInput
from trodden.gym.positions import Point

_CORNERS = np.array(
    [
        [0.2, 0.2, 0.8, 0.8, 0.55, 0.55, 0.45, 0.45],
        [0.65, 0.75, 0.75, 0.65, 0.65, 0.2, 0.2, 0.65],
    ]
).T
T_WALLS = np.stack([_CORNERS, np.roll(_CORNERS, -1, axis=0)], axis=1)  # as `Map.set_walls` takes
T_WALLS.flags.writeable = False

GOAL_EDGE = 0.9
GOAL_REWARD = 100.0


class TWorld(gymnasium.Env[Point, Point]):
    """An action is a velocity of length at most 1. A step that would touch a wall is not taken.

    The episode ends where x and y both pass 0.9. It starts at `options["start"]`, or at random.
    `walls` are segments that outline the obstacles, and may be replaced at any time.
    """

    def __init__(self, step_size: float = 0.01, walls: ArrayLike = T_WALLS) -> None:
        self.step_size = step_size
        self.walls = walls
        self.observation_space = Box(0.0, 1.0, (2,), np.float64)
        self.action_space = Box(-1.0, 1.0, (2,), np.float64)

    @property
    def walls(self) -> ArrayLike:
        return np.array(self._walls).view(np.float64).reshape(-1, 2, 2)

    @walls.setter
    def walls(self, segments: ArrayLike) -> None:
        self._walls = [(complex(*start), complex(*end)) for start, end in np.asarray(segments)]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Point, dict[str, Any]]:
        super().reset(seed=seed)
        if options and "start" in options:
            self._here = complex(*options["start"])
            if not self._is_free():
                raise InvalidInput(f"the start {options['start']} is not in free space")
        else:
            self._here = complex(*self.np_random.random(2))
            while self._is_at_goal() or not self._is_free():
                self._here = complex(*self.np_random.random(2))
        return self._observation(), {}

    def step(self, action: Point) -> tuple[Point, float, bool, bool, dict[str, Any]]:
        velocity = complex(*action)
        there = self._here + self.step_size * velocity / max(abs(velocity), 1)
        if _is_in_square(there) and not self._walls_crossed(there):
            self._here = there
        at_goal = self._is_at_goal()
        return self._observation(), GOAL_REWARD * at_goal, at_goal, False, {}

    def _observation(self) -> Point:
        return np.array([self._here.real, self._here.imag])

    def _is_at_goal(self) -> bool:
        return min(self._here.real, self._here.imag) > GOAL_EDGE

    def _is_free(self) -> bool:
        """From inside an outline, any way out of the square crosses an odd number of walls."""
        return _is_in_square(self._here) and self._walls_crossed(complex(-np.e, -np.pi)) % 2 == 0

    def _walls_crossed(self, there: complex) -> int:
        # Points are complex numbers, so that (a.conjugate() * b).imag is their cross product.
        here, step, crossed = self._here, (there - self._here).conjugate(), 0
        for start, end in self._walls:
            if ((step * (start - here)).imag > 0) != ((step * (end - here)).imag > 0):
                wall = (end - start).conjugate()
                crossed += (wall * (here - start)).imag * (wall * (there - start)).imag <= 0
        return crossed


def _is_in_square(point: complex) -> bool:
    return 0 <= point.real <= 1 and 0 <= point.imag <= 1
