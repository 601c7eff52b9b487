"""A plan at work: its answers, in the user's units."""

import numpy as np
from scipy.spatial import KDTree

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.control.lookahead import look_ahead
from trodden_service.core.control.plan import CAUTIOUS, Plan

DEPTH = 12


class Policy:
    def __init__(self, plan: Plan, discount: float) -> None:
        self.plan = plan
        self._discount = discount
        self._nodes = KDTree(plan.points)

    def nearest(self, positions: Floats, k: int = 1) -> tuple[Floats, Ints]:
        """Scaled distances and ids. Past the last node they are infinite and -1."""
        distances, ids = self._nodes.query(self._scaled(positions), k)
        ids[ids == self._nodes.n] = -1
        return distances.reshape(-1, k), ids.reshape(-1, k)

    def q_values(self, positions: Floats, mood: int = CAUTIOUS, depth: int = DEPTH) -> Floats:
        return look_ahead(self.plan, mood, self._discount, depth, *self.locate(positions))

    def locate(self, positions: Floats) -> tuple[Floats, Ints]:
        """The positions scaled, and brought within what was seen, and their nearest nodes."""
        points = np.minimum(np.maximum(self._scaled(positions), self.plan.low), self.plan.high)
        return points, self._nodes.query(points)[1]

    def _scaled(self, positions: Floats) -> Floats:
        return (positions - self.plan.centre) / self.plan.scale
