"""Steps D and E of Figure 1: the long links that make the network a small world.

A target is drawn without a scan of the map. The nearest nodes are weighed one by one, and the
others are drawn by rejection. If those are nearly all hidden, the draw gives up on them.
"""

import numpy as np

from trodden_service.core.jit import helper, inline
from trodden_service.core.navigation.dice import one_of, seed_dice, uniform
from trodden_service.core.navigation.graph import component, find_half
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.search import find_nearest
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import distance
from trodden_service.core.navigation.world import KLEINBERG, NO_LINKS, REACH, World, add_edge

LONGEST_LINK = 1000  # in radii, since all of a link must be checked
NEAR = 32
MAX_PROPOSALS = 20_000
MAX_REFUSALS = 24


@inline
def maybe_add_long_link(world: World, node: int) -> None:
    rules = world.rules
    seed_dice(world.dice, rules.seed, node)
    if rules.link_model != NO_LINKS and uniform(world.dice) < rules.link_probability:
        target = draw_target(world, node)
        if target != NONE:
            add_edge(world, node, target, True, False)


@helper
def draw_target(world: World, node: int) -> int:
    """Draw a node that this one sees, with a probability in proportion to its weight."""
    graph, near = world.graph, world.found[:NEAR]
    count = find_nearest(world.index, world.space, graph.positions[node], np.inf, near)
    near_choice, near_weight = NONE, 0.0
    for candidate in near[:count]:
        if _is_eligible(world, node, candidate.node, candidate.distance):
            weight = _weight(world, candidate.node, candidate.distance)
            near_weight += weight
            if uniform(world.dice) * near_weight < weight:
                near_choice = candidate.node
    if count < NEAR or graph.nodes[node].first_half == NONE:
        return near_choice

    horizon = near[NEAR - 1].distance
    far_weight, refusals = _envelope(world, horizon), 0
    for _ in range(MAX_PROPOSALS):
        if (
            refusals == MAX_REFUSALS
            or uniform(world.dice) * (near_weight + far_weight) < near_weight
        ):
            break
        target = _propose(world)
        length = distance(world.space, graph.positions[node], graph.positions[target])
        if length > horizon and _survives(world, length, horizon):
            if _is_eligible(world, node, target, length):
                return target
            refusals += 1
    return near_choice


@helper
def _is_eligible(world: World, node: int, target: int, length: float) -> bool:
    """A long link is a shortcut: it repeats no local edge, and joins no separate parts."""
    graph = world.graph
    return (
        REACH < length / world.rules.radius <= LONGEST_LINK
        and component(graph, node) == component(graph, target)
        and find_half(graph, node, target) == NONE
        and visible(world.sight, graph.positions[node], graph.positions[target])
    )


@inline
def _weight(world: World, target: int, length: float) -> float:
    rules = world.rules
    if rules.link_model == KLEINBERG:  # Model 1
        return float((length / (REACH * rules.radius)) ** -rules.link_exponent)
    # Model 2. Without ε no node has any weight, and the first link is never made.
    return float(world.graph.nodes[target].long_links + rules.link_epsilon)


@inline
def _envelope(world: World, horizon: float) -> float:
    """The total weight of all that `_propose` draws from."""
    size = world.graph.size
    if world.rules.link_model == KLEINBERG:
        return float(size.nodes * _weight(world, size.nodes, horizon))
    return float(2 * size.long_links + size.nodes * world.rules.link_epsilon)


@inline
def _propose(world: World) -> int:
    graph, ends = world.graph, 2 * world.graph.size.long_links
    if world.rules.link_model != KLEINBERG and uniform(world.dice) * _envelope(world, 0.0) < ends:
        end = one_of(world.dice, ends)
        return int(graph.edges[graph.long_links[end >> 1]].ends[end & 1])
    return one_of(world.dice, graph.size.nodes)


@inline
def _survives(world: World, length: float, horizon: float) -> bool:
    """Model 1 proposes every node as if it stood at the horizon, so it must thin them out."""
    if world.rules.link_model != KLEINBERG:
        return True
    return bool(uniform(world.dice) < (horizon / length) ** world.rules.link_exponent)
