"""A plan at work: its answers in the user's units, and how it fares against another plan."""

import numpy as np
from scipy.spatial import KDTree

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.control.lookahead import look_ahead, simulate
from trodden_service.core.control.plan import CAUTIOUS, Plan

DEPTH = 16
_REHEARSAL_STEPS = 400
_OVER = 0.01  # an episode that is less likely than this to be still going on is dropped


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
        return look_ahead(self.plan, mood, self._discount, depth, *self._locate(positions))

    def is_outplayed_by(self, rival: "Policy", starts: Floats) -> bool:
        """Whether the rival earns more in this plan's own model, by over a standard error."""
        lead = self._rehearse(rival, starts) - self._rehearse(self, starts)
        return bool(lead.mean() > lead.std() / np.sqrt(len(lead)))

    def _rehearse(self, player: "Policy", starts: Floats) -> Floats:
        """The return of an imagined episode from each start."""
        positions, returns, going = starts.copy(), np.zeros(len(starts)), np.ones(len(starts))
        for _ in range(_REHEARSAL_STEPS):
            live = np.flatnonzero(going > _OVER)
            if not len(live):
                break
            actions = player.q_values(positions[live]).argmax(axis=1)
            points, nodes = self._locate(positions[live])
            rewards, survival = simulate(self.plan, points, nodes, actions)
            positions[live] = self.plan.centre + self.plan.scale * points
            returns[live] += going[live] * rewards
            going[live] *= survival
        return returns

    def _locate(self, positions: Floats) -> tuple[Floats, Ints]:
        points = np.minimum(np.maximum(self._scaled(positions), self.plan.low), self.plan.high)
        return points, self._nodes.query(points)[1]

    def _scaled(self, positions: Floats) -> Floats:
        return (positions - self.plan.centre) / self.plan.scale
