"""Q-values at any point, by trying each action in the model and playing on from there.

Values that are blended from nodes are blurred, by more than two actions often differ. A rollout
follows the point itself, and averaging its returns of every length evens out what blur remains.
"""

from typing import NamedTuple

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.control.plan import CAUTIOUS, ENDING, REWARD, Plan
from trodden_service.core.jit import helper, inline, kernel

_NEGLIGIBLE = 1e-3


class Scratch(NamedTuple):
    point: Floats
    outputs: Floats
    squares: Floats  # from the point to each neighbour of its node
    q: Floats


@kernel
def look_ahead(
    plan: Plan, mood: int, discount: float, depth: int, points: Floats, nodes: Ints
) -> Floats:
    """Q at scaled points, given their nearest nodes. With no depth, it is the plain blend."""
    dim, actions = points.shape[1], plan.q.shape[2]
    squares = np.empty(plan.neighbours.shape[1])
    scratch = Scratch(np.empty(dim), np.empty(dim + 2), squares, np.empty(actions))
    q = np.empty((len(points), actions))
    for row in range(len(points)):
        for action in range(actions):
            for axis in range(dim):
                scratch.point[axis] = points[row, axis]
            q[row, action] = _roll_out(plan, mood, discount, depth, nodes[row], action, scratch)
    return q


@kernel
def simulate(plan: Plan, points: Floats, nodes: Ints, actions: Ints) -> tuple[Floats, Floats]:
    """Move each scaled point one step. Return the rewards, and the chances of going on."""
    outputs = np.empty(points.shape[1] + 2)
    rewards, survival = np.empty(len(points)), np.empty(len(points))
    for row in range(len(points)):
        rewards[row], survival[row] = _step(
            plan, CAUTIOUS, nodes[row], actions[row], points[row], outputs
        )
    return rewards, survival


@inline
def _roll_out(
    plan: Plan, mood: int, discount: float, depth: int, node: int, action: int, scratch: Scratch
) -> float:
    """The mean of the 0-step to `depth`-step returns of an action, followed by greedy ones.

    Each return has a say in proportion to the trust in all the steps that it rests on.
    """
    node = _walk_to_nearest(plan, node, scratch)
    _blend(plan, mood, node, scratch)
    total, earned, weight, say, all_say = scratch.q[action], 0.0, 1.0, 1.0, 1.0
    for _ in range(depth):
        if weight > _NEGLIGIBLE:
            say *= plan.trust[node, action]
            if say < _NEGLIGIBLE:
                break
            reward, survival = _step(plan, mood, node, action, scratch.point, scratch.outputs)
            earned += weight * (reward + plan.bonuses[mood, node, action])
            weight *= discount * survival
            node = _walk_to_nearest(plan, plan.successors[node, action], scratch)
            action = _blend(plan, mood, node, scratch)
        total += say * (earned + weight * scratch.q[action])
        all_say += say
    return float(total / all_say)


@helper
def _step(
    plan: Plan, mood: int, node: int, action: int, point: Floats, outputs: Floats
) -> tuple[float, float]:
    """Move a point by its node's model. Return the expected reward, and the chance of going on."""
    for output in range(len(outputs)):
        outputs[output] = plan.models[node, action, 0, output]
    for axis in range(len(point)):
        offset = point[axis] - plan.points[node, axis]
        for output in range(len(outputs)):
            outputs[output] += offset * plan.models[node, action, 1 + axis, output]
    for axis in range(len(point)):
        point[axis] = min(max(point[axis] + outputs[axis], plan.low[axis]), plan.high[axis])
    survival = 1 / (1 + np.exp(outputs[ENDING]))
    running = min(max(outputs[REWARD], plan.reward_range[0]), plan.reward_range[1])
    return survival * running + (1 - survival) * plan.last_rewards[mood, node, action], survival


@helper
def _walk_to_nearest(plan: Plan, node: int, scratch: Scratch) -> int:
    """Go from neighbour to neighbour until none is nearer to the point."""
    while True:
        nearest = 0
        for rank in range(len(scratch.squares)):
            neighbour, square = plan.neighbours[node, rank], 0.0
            for axis in range(len(scratch.point)):
                square += (plan.points[neighbour, axis] - scratch.point[axis]) ** 2
            scratch.squares[rank] = square
            if square < scratch.squares[nearest]:
                nearest = rank
        if nearest == 0:
            return node
        node = plan.neighbours[node, nearest]


@helper
def _blend(plan: Plan, mood: int, node: int, scratch: Scratch) -> int:
    """Average Q over the neighbours where the walk ended, and return the best action."""
    q, total, best = scratch.q, 0.0, 0
    for action in range(len(q)):
        q[action] = 0
    for rank in range(len(scratch.squares)):
        weight = np.exp((scratch.squares[0] - scratch.squares[rank]) / plan.blur[node])
        total += weight
        for action in range(len(q)):
            q[action] += weight * plan.q[mood, plan.neighbours[node, rank], action]
    for action in range(len(q)):
        q[action] /= total
        if q[action] > q[best]:
            best = action
    return best
