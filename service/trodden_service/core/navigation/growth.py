"""Figure 1 of Yi and Zhang (2005): "an algorithm to build a small world network"."""

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline
from trodden_service.core.navigation.drift import drift_toward
from trodden_service.core.navigation.graph import find_half, hand_over
from trodden_service.core.navigation.long_links import maybe_add_long_link
from trodden_service.core.navigation.records import NONE, mark
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import squared_distance
from trodden_service.core.navigation.trail import Stream, keep_connected, restart, wait
from trodden_service.core.navigation.world import (
    GROWTH_CANDIDATES,
    REACH,
    World,
    add_edge,
    add_node,
    link,
    measure,
    nearest_visible,
)


@helper
def perceive(world: World, stream: Stream, position: Floats) -> int:
    """1. Perceive the current position x. Return its best matching node."""
    rules, graph, found = world.rules, world.graph, world.found

    # 2. Find the nearest node b visible from x and second nearest node b′ visible from x.
    seen = nearest_visible(world, position, 2, REACH * rules.radius, GROWTH_CANDIDATES)
    best = found[0].node if seen > 0 else NONE
    second = found[1].node if seen > 1 else NONE

    # 3. If the distance between x and b exceeds the unit radius r, then
    if best == NONE or found[0].distance > rules.radius:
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
