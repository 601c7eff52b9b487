"""From transitions to a plan: grow a support, fit a model on it, and iterate values."""

import numpy as np
from scipy.spatial import KDTree

from trodden_service.core.arrays import Floats, Records
from trodden_service.core.control.dynamics import Dynamics, fit_dynamics
from trodden_service.core.control.plan import ERRATIC, Plan
from trodden_service.core.control.process import Process, discretise, iterate_values
from trodden_service.core.control.support import TINY, around, grow
from trodden_service.core.control.transitions import centre_and_spread, rescaled

_NEIGHBOURS = 24
_WARINESS = 4
_FINE = 0.5  # for complete doubt, in typical rewards
_BONUS = 4.0  # likewise, in largest rewards


def make_plan(
    transitions: Records, actions: int, max_nodes: int, discount: float, rng: np.random.Generator
) -> Plan:
    states = np.concatenate([transitions["origin"], transitions["arrival"]])
    centre, spread = centre_and_spread(states)
    scale = 4 * spread
    rows = rescaled(transitions, centre, scale)

    chosen = grow(rows["origin"], max_nodes)
    nodes = KDTree(points := rows["origin"][chosen])
    distances, neighbours = around(nodes, points, _NEIGHBOURS)
    blur = distances[:, : 2 * (nodes.m + 1)].max(axis=1) ** 2 / 3 + TINY

    dynamics = fit_dynamics(rows, points, actions, rng)
    trust = np.exp(-_WARINESS * dynamics.evidence.error / blur[:, np.newaxis])
    process = discretise(nodes, dynamics, rows, trust < ERRATIC)
    moods = (
        _cautious(process, dynamics, rows, discount),
        _curious(process, dynamics, rows, discount),
    )
    q, bonuses, last_rewards = map(np.array, zip(*moods, strict=True))
    return Plan(
        centre=centre,
        scale=scale,
        low=(states.min(axis=0) - centre) / scale,
        high=(states.max(axis=0) - centre) / scale,
        positions=transitions["origin"][chosen],
        points=points,
        visits=np.bincount(nodes.query(rows["origin"])[1], minlength=nodes.n),
        neighbours=neighbours.astype(np.int32),
        blur=blur,
        models=dynamics.models.astype(np.float32),
        trust=trust,
        successors=process.successors,
        reward_range=dynamics.reward_range,
        last_rewards=last_rewards,
        bonuses=bonuses,
        q=q,
    )


def _cautious(
    process: Process, dynamics: Dynamics, rows: Records, discount: float
) -> tuple[Floats, Floats, Floats]:
    """A small fine keeps the served policy where the model has seen enough."""
    sizes = np.abs(rows["reward"])
    # A rare prize counts as if it were paid over the horizon, lest the fines outweigh it.
    typical = max(np.where(rows["terminated"], 0, sizes).mean(), (1 - discount) * sizes.max())
    bonus = -_FINE * typical * dynamics.evidence.doubt
    return iterate_values(process, bonus, discount, restart=False), bonus, dynamics.last_rewards


def _curious(
    process: Process, dynamics: Dynamics, rows: Records, discount: float
) -> tuple[Floats, Floats, Floats]:
    """A large bonus draws an explorer to the unknown. It fears no ending, as more episodes come."""
    bonus = _BONUS * (np.abs(rows["reward"]).max() or 1) * dynamics.evidence.doubt
    q = iterate_values(process, bonus, discount, restart=True)
    return q, bonus, dynamics.last_rewards + discount * q.max(axis=1).mean()
