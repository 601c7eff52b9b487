"""A plan at work: its answers, in the user's units."""

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.control.lookahead import look_ahead
from trodden_service.core.control.plan import CAUTIOUS, Plan
from trodden_service.core.scan import Scanner

DEPTH = 12


class Policy:
    def __init__(self, plan: Plan, discount: float) -> None:
        self.plan = plan
        self._discount = discount
        self._nodes = Scanner(plan.points)

    def nearest(self, positions: Floats, k: int = 1) -> tuple[Ints, Floats]:
        """Ids and scaled distances."""
        return self._nodes.nearest(self._scaled(positions), k)

    def q_values(self, positions: Floats, mood: int = CAUTIOUS, depth: int = DEPTH) -> Floats:
        return look_ahead(self.plan, mood, self._discount, depth, *self.locate(positions))

    def locate(self, positions: Floats) -> tuple[Floats, Ints]:
        """The positions scaled, and brought within what was seen, and their nearest nodes."""
        points = np.minimum(np.maximum(self._scaled(positions), self.plan.low), self.plan.high)
        return points, self._nodes.nearest(points)[0].ravel()

    def _scaled(self, positions: Floats) -> Floats:
        return (positions - self.plan.centre) / self.plan.scale
