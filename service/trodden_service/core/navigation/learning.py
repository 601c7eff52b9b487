"""Semi-Markov Q-learning on the graph: section 3.2 of Yi and Zhang (2005).

An action is the half of an edge, and takes k(s, a) = its cost in radii.
"""

import numpy as np

from trodden_service.core.arrays import Flags, Floats, Ints, Records
from trodden_service.core.jit import helper, inline, lean_kernel
from trodden_service.core.navigation.dice import one_of, seed_dice, uniform
from trodden_service.core.navigation.graph import (
    Graph,
    cost_along,
    find_half,
    first_half,
    head,
    next_half,
)
from trodden_service.core.navigation.records import NONE, Record, layout

LEARNER = layout(
    reward="f8",
    alpha="f8",
    gamma="f8",
    epsilon="f8",
    discount_reward="?",
    radius="f8",
    seed="i8",
    episodes="i8",  # so far
    max_decisions="i8",
)
EPISODE = layout(reached="?", decisions="i8", distance="f8")


@inline
def updated(
    learner: Record, value: float, reward: float, duration: float, best_next: float
) -> float:
    """Equation 3: Q(s, a) ← Q(s, a) + α [r + γ^k(s, a) max Q(s′, a′) − Q(s, a)].

    As printed, a long last step costs nothing. So by default the reward is discounted too.
    """
    discount = learner.gamma**duration
    if learner.discount_reward:
        reward *= discount
    return float(value + learner.alpha * (reward + discount * best_next - value))


@lean_kernel
def run_episodes(
    graph: Graph,
    learner: Record,
    dice: Record,
    q: Floats,
    plan: Ints,
    at_goal: Flags,
    starts: Ints,
    episodes: Records,
) -> None:
    """Start each episode at a random node, and learn or, given each node's successor, follow it."""
    for episode in episodes:
        seed_dice(dice, ~learner.seed, learner.episodes)
        learner.episodes += 1
        node = starts[one_of(dice, len(starts))]
        while not at_goal[node] and episode.decisions < learner.max_decisions:
            if len(plan):
                half = find_half(graph, node, plan[node])
            else:
                half = _choose(graph, dice, q, node, uniform(dice) >= learner.epsilon)
            if half == NONE:
                break
            node = head(graph, half)
            if len(plan) == 0:
                duration = cost_along(graph, half) / learner.radius
                reward = learner.reward if at_goal[node] else 0.0
                best_next = 0.0 if at_goal[node] else _best_value(graph, q, node)
                q[half] = updated(learner, q[half], reward, duration, best_next)
            episode.decisions += 1
            episode.distance += graph.edges[half >> 1].length
        episode.reached = at_goal[node]


@helper
def _choose(graph: Graph, dice: Record, q: Floats, node: int, greedy: bool) -> int:
    """Ties are broken at random. Always taking the first would walk the same loop for ever."""
    choice, best, ties = NONE, -np.inf, 0
    half = first_half(graph, node)
    while half != NONE:
        value = q[half] if greedy else 0.0
        if value >= best and cost_along(graph, half) < np.inf:
            ties = ties + 1 if value == best else 1
            best = value
            if ties == 1 or one_of(dice, ties) == 0:
                choice = half
        half = next_half(graph, half)
    return choice


@inline
def _best_value(graph: Graph, q: Floats, node: int) -> float:
    best, half = 0.0, first_half(graph, node)
    while half != NONE:
        if cost_along(graph, half) < np.inf:
            best = max(best, q[half])
        half = next_half(graph, half)
    return best
