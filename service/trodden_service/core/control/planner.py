"""From transitions to a plan: grow a support, fit a model on it, and iterate values."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.special import expit

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.control.dynamics import Dynamics, fit_dynamics
from trodden_service.core.control.plan import ENDING, REWARD, Plan
from trodden_service.core.control.support import TINY, around, grow, share
from trodden_service.core.control.transitions import spread_of

_NEIGHBOURS = 24
_FINE, _BONUS = 0.5, 1.0  # for complete doubt, in typical rewards
_HORIZONS = 5  # sweeps stop when the discount has fallen to e⁻⁵
_TOLERANCE = 1e-4


def make_plan(
    transitions: Records, actions: int, max_nodes: int, discount: float, rng: np.random.Generator
) -> Plan:
    states = np.concatenate([transitions["origin"], transitions["arrival"]])
    centre, scale = states.mean(axis=0), 4 * spread_of(states)
    rows = transitions.copy()
    for column in ("origin", "arrival"):
        rows[column] = (rows[column] - centre) / scale

    chosen = grow(rows["origin"], max_nodes)
    points = rows["origin"][chosen]
    nodes = KDTree(points)
    dynamics = fit_dynamics(rows, points, actions, rng)
    successors, steps, rewards = _decision_process(nodes, dynamics)
    stakes = np.array([-_FINE, _BONUS]) * _typical_reward(rows, discount)
    bonuses = np.multiply.outer(stakes, dynamics.doubt)
    distances, neighbours = around(nodes, points, _NEIGHBOURS)
    return Plan(
        centre=centre,
        scale=scale,
        low=(states.min(axis=0) - centre) / scale,
        high=(states.max(axis=0) - centre) / scale,
        positions=transitions["origin"][chosen],
        points=points,
        visits=np.bincount(nodes.query(rows["origin"])[1], minlength=nodes.n),
        neighbours=neighbours.astype(np.int32),
        blur=distances[:, : 2 * (nodes.m + 1)].max(axis=1) ** 2 / 3 + TINY,
        models=dynamics.models.astype(np.float32),
        successors=successors,
        last_rewards=dynamics.last_rewards,
        reward_range=dynamics.reward_range,
        bonuses=bonuses,
        q=np.array([iterate_values(steps, rewards + bonus, discount) for bonus in bonuses]),
    )


def _decision_process(nodes: KDTree, dynamics: Dynamics) -> tuple[Ints, csr_array, Floats]:
    """The model as a finite process on the nodes: successors, chances of each step, and rewards."""
    outputs = dynamics.models[:, :, 0]
    ending = expit(outputs[..., ENDING])
    running = outputs[..., REWARD].clip(*dynamics.reward_range)
    rewards = (1 - ending) * running + ending * dynamics.last_rewards

    arrivals = nodes.data[:, np.newaxis] + outputs[..., :REWARD]
    ids, weights = share(nodes, arrivals.reshape(-1, nodes.m))
    chances = weights * (1 - ending).reshape(-1, 1)
    row_starts = np.arange(0, ids.size + 1, ids.shape[1])
    steps = csr_array((chances.ravel(), ids.ravel(), row_starts), shape=(len(ids), nodes.n))

    closest = ids[:, :2].reshape(*rewards.shape, -1)
    stays = closest[..., 0] == np.arange(nodes.n)[:, np.newaxis]
    return np.where(stays, closest[..., -1], closest[..., 0]), steps, rewards


def iterate_values(steps: csr_array, rewards: Floats, discount: float) -> Floats:
    """Q by value iteration. `steps` has a row for each node and action, short of 1 if it may end.

    Every sweep reads only the one before. In place it would take fewer, but what error is left
    would then depend on the order of the nodes, and drown the small gaps between safe actions.
    """
    values, q = np.zeros(len(rewards)), rewards
    tolerance = _TOLERANCE * np.abs(rewards).mean()
    for _ in range(round(_HORIZONS / (1 - discount))):
        q = rewards + discount * (steps @ values).reshape(rewards.shape)
        previous, values = values, np.ascontiguousarray(q.T).max(axis=0)
        if np.abs(values - previous).max() <= tolerance:
            break
    return q


def _typical_reward(rows: Records, discount: float) -> float:
    """The size of a step's reward. A rare prize counts as if it were paid over the horizon."""
    sizes = np.abs(rows["reward"])
    running = np.where(rows["terminated"], 0, sizes).mean()
    return float(max(running, (1 - discount) * sizes.max())) or 1.0
