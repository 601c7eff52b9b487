"""Leading one agent along a line of points, and telling from its positions when it is blocked.

Nothing is known of the agent's speed or of how it moves, so both are judged from what it has done.
Time is counted in steps: the times that it asks, with some observation made since it last did.
"""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.navigation.map import NavigationMap
from trodden_service.core.navigation.space import distance_between, shifts, wrapped

Leg = Generator[None, None, bool]  # yields while the agent moves, and returns whether it arrived

# In tolerances. A route strays at most one from trodden ground, so it cuts no deeper into a wall.
REACH = 0.25
SIDESTEP = 1.5

STILL = 0.1  # of the agent's pace
FORGETTING = 0.98

# In steps
PATIENCE = 2
LONGEST_PATIENCE = 500
WANDERING = 60  # moving, but to no nearer than before: an agent with momentum must turn round


@dataclass
class Habits:
    """What the agents of one map have shown of themselves."""

    lag: float = 10.0  # the longest recent wait for one to get going, as a robot does that turns


class Scout:
    def __init__(self, chart: NavigationMap, habits: Habits, position: Floats) -> None:
        self.position = self.target = position
        self._map, self._habits, self._space = chart, habits, chart.world.space
        self._tolerance = float(chart.world.rules["tolerance"])
        self._stride = self._pace = 0.0
        self._still_for = 0

    def distance_to(self, point: Floats) -> float:
        return distance_between(self._space, self.position, point)

    def could_be_at(self, position: Floats, stride: float) -> bool:
        """If not, this is another agent, or the same one in a new episode."""
        if stride <= max(self._map.radius, 2 * self._pace):
            return True
        left = distance_between(self._space, position, self.target)
        return stride + left <= self.distance_to(self.target) + self._tolerance

    def step_to(self, position: Floats, stride: float) -> None:
        self._stride, self.position = stride, position
        if self._stride > STILL * self._pace:
            self._pace, self._still_for = max(self._stride, FORGETTING * self._pace), 0
        else:
            self._still_for += 1

    def head_for(self, point: Floats, reach: float = 0.0) -> Leg:
        habits, reach = self._habits, max(reach, REACH * self._tolerance)
        habits.lag *= FORGETTING
        # The longer an agent has stood still, the likelier that it is paused and not blocked.
        patience = min(PATIENCE + 1.5 * habits.lag + self._still_for / 4, LONGEST_PATIENCE)
        left = least = self.distance_to(point)
        self.target, waited, wandered, has_started = point, 0, 0, False
        while left > max(reach, min(self._stride, self._map.radius) / 2):
            if waited >= patience or wandered >= patience + WANDERING:
                return left <= self._tolerance
            yield
            before, left, notable = left, self.distance_to(point), STILL * self._pace
            if not has_started and before - left > notable:
                habits.lag, has_started = max(habits.lag, waited), True
            waited = 0 if abs(before - left) > notable else waited + 1
            least, wandered = (left, 0) if left < least - notable else (least, wandered + 1)
        return True

    def get_round(self, point: Floats) -> Leg:
        """A stall on a route is most often a clipped corner, so try a step to each side."""
        scale = self._space["scale"][: self._map.dim]
        stalled_at, left = self.position, self.distance_to(point)
        across = np.linalg.svd([shifts(self._space, stalled_at, point) * scale])[2][1:] / scale
        for side in (*across, *-across):
            aside = wrapped(self._space, stalled_at + SIDESTEP * self._tolerance * side)
            yield from self.head_for(aside)
            if (yield from self.head_for(point)):
                return True
            if self.distance_to(point) < left - self._tolerance / 2:
                return (yield from self.get_round(point))
        return False
