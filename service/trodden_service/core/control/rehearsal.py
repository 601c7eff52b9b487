"""Which of two plans is better, judged by imagined episodes, so that no real step is spent."""

import numpy as np
from scipy.spatial import KDTree

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.control.lookahead import simulate
from trodden_service.core.control.plan import ERRATIC
from trodden_service.core.control.policy import Policy
from trodden_service.core.control.support import around
from trodden_service.core.control.transitions import rescaled

_STEPS = 400
_OVER = 0.01  # an episode that is less likely than this to be still going on is dropped
_APART = 1e6  # the distance between two actions, so that a search stays with one


class Stage:
    """The newest plan's model, with real transitions standing in where that is erratic."""

    def __init__(self, newest: Policy, transitions: Records, rng: np.random.Generator) -> None:
        self._newest = newest
        self._rows = rescaled(transitions, newest.plan.centre, newest.plan.scale)
        self._precedents = KDTree(_keys(self._rows["origin"], self._rows["action"]))
        self._rng = rng

    def prefers(self, older: Policy, starts: Floats) -> bool:
        """Whether the older plan earns more than the newest, by over a standard error."""
        lead = self._returns(older, starts) - self._returns(self._newest, starts)
        return bool(lead.mean() > lead.std() / np.sqrt(len(lead)))

    def _returns(self, player: Policy, starts: Floats) -> Floats:
        positions, returns, going = starts.copy(), np.zeros(len(starts)), np.ones(len(starts))
        for _ in range(_STEPS):
            live = np.flatnonzero(going > _OVER)
            if not len(live):
                break
            actions = player.q_values(positions[live]).argmax(axis=1)
            positions[live], rewards, survival = self._step(positions[live], actions)
            returns[live] += going[live] * rewards
            going[live] *= survival
        return returns

    def _step(self, positions: Floats, actions: Ints) -> tuple[Floats, Floats, Floats]:
        plan = self._newest.plan
        origins, nodes = self._newest.locate(positions)
        arrivals = origins.copy()
        rewards, survival = simulate(plan, arrivals, nodes, actions)
        erratic = plan.trust[nodes, actions] < ERRATIC
        if erratic.any():
            _, alike = around(self._precedents, _keys(origins[erratic], actions[erratic]), 3)
            arrivals[erratic] = self._rows["arrival"][self._rng.choice(alike, axis=1)]
        return plan.centre + plan.scale * arrivals, rewards, survival


def _keys(origins: Floats, actions: Ints) -> Floats:
    return np.column_stack([origins, _APART * actions])
