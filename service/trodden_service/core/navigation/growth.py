"""Figure 1 of Yi and Zhang (2005): "an algorithm to build a small world network"."""

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline, shared
from trodden_service.core.navigation.drift import drift_toward
from trodden_service.core.navigation.graph import find_half, hand_over
from trodden_service.core.navigation.long_links import maybe_add_long_link
from trodden_service.core.navigation.lookout import GROWTH_CANDIDATES, nearest_visible
from trodden_service.core.navigation.marks import mark
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.search import find_nearest
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import squared_distance
from trodden_service.core.navigation.stream import Stream
from trodden_service.core.navigation.trail import keep_connected, restart, wait
from trodden_service.core.navigation.world import REACH, World, add_edge, add_node, link, measure

FEW = 3


@shared
def perceive(world: World, stream: Stream, position: Floats) -> int:
    """1. Perceive the current position x. Return its best matching node."""
    rules, graph = world.rules, world.graph

    # 2. Find the nearest node b visible from x and second nearest node b′ visible from x.
    best, second, to_best = _nearest_two_visible(world, position)

    # 3. If the distance between x and b exceeds the unit radius r, then
    if to_best > rules.radius:
        stand_in = wait(world, stream, position) if rules.patient else NONE
        if stand_in != NONE:
            return stand_in
        # Having just lost sight of every node, put the new one a step back, where both ways show.
        site = position
        if best == NONE and stream.status.points > 0 and not stream.status.fell:
            site = stream.trail[stream.status.points - 1]
        best = _grow(world, site, best, second)
    # Else (F) create an edge between b and b′ if b is visible from the position of b′.
    elif second != NONE and rules.reversible:
        _link_if_visible(world, best, second)
    keep_connected(world, stream, best, position)

    # 4. Move b and all its neighbouring nodes toward x if possible.
    graph.nodes[best].visits += 1
    mark(graph.unsaved_nodes, best)
    drift_toward(world, best, position)

    restart(world, stream, best, position)
    return best


@inline
def _nearest_two_visible(world: World, position: Floats) -> tuple[int, int, float]:
    """Nearly always b is among the few nearest, and then b′ is sought no farther than those."""
    graph, reach, few = world.graph, REACH * world.rules.radius, world.found[:FEW]
    best, to_best = NONE, np.inf
    for near in few[: find_nearest(world.index, world.space, position, reach, few)]:
        if best == NONE and near.distance > world.rules.radius:
            break
        # Step F has nothing to do for a neighbour of b, so there is no need to look.
        is_neighbour = best != NONE and find_half(graph, best, near.node) != NONE
        if is_neighbour or visible(world.sight, position, graph.positions[near.node]):
            if best != NONE:
                return best, near.node, to_best
            best, to_best = near.node, near.distance
    if best != NONE:
        return best, NONE, to_best
    seen, found = nearest_visible(world, position, 2, reach, GROWTH_CANDIDATES), world.found
    if seen == 0:
        return NONE, NONE, np.inf
    return found[0].node, found[1].node if seen == 2 else NONE, found[0].distance


@helper
def _grow(world: World, position: Floats, best: int, second: int) -> int:
    # (A) Add a node u at x.
    node = add_node(world, position)
    if not world.rules.reversible:
        return node  # seeing is not enough: only a move makes an edge

    # (B) Create edges from u to b and b′, and (C) remove any edge between b and b′.
    if second != NONE:
        old = find_half(world.graph, best, second)
        if old != NONE and _can_replace(world, old >> 1, node, best, second):
            hand_over(world.graph, old, node)
            measure(world.graph, world.space, world.zones, old >> 1)
        else:
            add_edge(world, node, second, False, False)
    if best != NONE:
        add_edge(world, node, best, False, False)

    # (D) Select a node v visible from x, and (E) create a long range edge with probability p_l.
    maybe_add_long_link(world, node)
    return node


@inline
def _link_if_visible(world: World, best: int, second: int) -> None:
    graph = world.graph
    half = find_half(graph, best, second)
    is_missing = half == NONE or graph.edges[half >> 1].one_way
    if is_missing and visible(world.sight, graph.positions[best], graph.positions[second]):
        link(world, best, second, False)


@inline
def _can_replace(world: World, edge: int, node: int, best: int, second: int) -> bool:
    """Whether b–u–b′ can stand in for b–b′.

    Not if u lies beyond b, as on any straight path: the paper's rule would unzip that into two
    strands that meet only at its end. Nor if the edge is special in any way.
    """
    graph, space, row = world.graph, world.space, world.graph.edges[edge]
    if row.long or row.one_way or row.cost != row.length or graph.nodes[best].pinned:
        return False
    to_best = squared_distance(space, graph.positions[node], graph.positions[best])
    to_second = squared_distance(space, graph.positions[node], graph.positions[second])
    return bool(to_second < to_best + row.length**2)
