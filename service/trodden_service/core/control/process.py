"""The model as a finite decision process on the nodes, and its solution."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.special import expit

from trodden_service.core.arrays import Flags, Floats, Ints, Records
from trodden_service.core.control.dynamics import Dynamics, Evidence
from trodden_service.core.control.plan import ENDING, REWARD
from trodden_service.core.control.support import share

_HORIZONS = 5  # sweeps stop when the discount has fallen to e⁻⁵
_TOLERANCE = 1e-4


class Process(NamedTuple):
    moves: csr_array  # for each node and action, the chance of arriving at each node
    successors: Ints  # node, action: the first of those nodes, other than its own
    ending: Floats  # node, action: the chance that the episode ends on the way
    rewards: Floats  # node, action


def discretise(nodes: KDTree, dynamics: Dynamics, rows: Records, erratic: Flags) -> Process:
    """Follow the model, except where it is `erratic`: at a wall, a jump or much noise.

    The mean of such outcomes is a place where nothing ever arrives, so the real ones are used.
    """
    outputs = dynamics.models[:, :, 0]
    ending = expit(outputs[..., ENDING])
    running = outputs[..., REWARD].clip(*dynamics.reward_range)
    rewards = (1 - ending) * running + ending * dynamics.last_rewards

    arrivals = nodes.data[:, np.newaxis] + outputs[..., :REWARD]
    moves, successors = csr_array((erratic.size, nodes.n)), np.empty(erratic.shape, np.int64)
    for chosen, (targets, chances) in (
        (~erratic, share(nodes, arrivals[~erratic])),
        (erratic, _replay(nodes, dynamics.evidence, rows, erratic)),
    ):
        sources = np.flatnonzero(chosen).repeat(targets.shape[1])
        moves += csr_array((chances.ravel(), (sources, targets.ravel())), moves.shape)
        elsewhere = targets != chosen.nonzero()[0][:, np.newaxis]
        successors[chosen] = targets[np.arange(len(targets)), elsewhere.argmax(axis=1)]
    return Process(moves, successors, ending, rewards)


def _replay(nodes: KDTree, evidence: Evidence, rows: Records, chosen: Flags) -> tuple[Ints, Floats]:
    """Where the nearby transitions would have arrived, had they started at the node."""
    steps = (rows["arrival"] - rows["origin"])[evidence.ids[chosen]]
    origins = nodes.data[chosen.nonzero()[0], np.newaxis]
    return nodes.query(origins + steps)[1], evidence.weights[chosen]


def iterate_values(process: Process, bonus: Floats, discount: float, *, restart: bool) -> Floats:
    """Q by value iteration. After an ending comes nothing, or with `restart` the mean value.

    Every sweep reads only the one before. In place it would take fewer, but what error is left
    would then depend on the order of the nodes, and drown the small gaps between safe actions.
    """
    q = rewards = process.rewards + bonus
    values, going = np.zeros(len(rewards)), discount * (1 - process.ending)
    tolerance = _TOLERANCE * np.abs(rewards).mean()
    for _ in range(round(_HORIZONS / (1 - discount))):
        q = rewards + going * (process.moves @ values).reshape(rewards.shape)
        if restart:
            q += process.ending * (discount * values.mean())
        previous, values = values, np.ascontiguousarray(q.T).max(axis=0)
        if np.abs(values - previous).max() <= tolerance:
            break
    return q
