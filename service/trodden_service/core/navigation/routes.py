"""Routes between positions: a way in, the cheapest way through the graph, and a way out."""

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.navigation.access import MAX_POINTS, Access, find_access, new_access
from trodden_service.core.navigation.astar import Search, cheapest_way, new_search
from trodden_service.core.navigation.graph import Graph, cost_along
from trodden_service.core.navigation.lines import (
    Line,
    append,
    begin_with,
    end_with,
    is_clear,
    length_of,
    new_line,
    straighten,
)
from trodden_service.core.navigation.records import NONE, layout
from trodden_service.core.navigation.space import copy_point
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.world import World

# Routes lie one after another in `Desk.line` and `Desk.nodes`. Each says where it ends there.
ROUTE = layout(length="f8", points_end="i8", nodes_end="i8", off_start="?", off_end="?")


class Desk(Struct):
    """The scratch that planning needs."""

    search: Search
    start: Access
    end: Access
    line: Line
    nodes: Ints


def new_desk(graph: Graph) -> Desk:
    room, dim = len(graph.nodes) + 2**16, graph.positions.shape[1]
    accesses = new_access(dim), new_access(dim)
    return Desk(new_search(graph), *accesses, new_line(room, dim), np.empty(room, np.int64))


@lean_kernel
def find_routes(
    world: World, desk: Desk, starts: Floats, ends: Floats, straight: bool, routes: Records
) -> int:
    """Return how many routes were done before the desk filled. No route is of infinite length."""
    line, used = desk.line, 0
    line.span.end = 0
    straight = straight and world.rules.reversible
    for row, route in enumerate(routes):
        if max(used, line.span.end) + world.graph.size.nodes + 2 * MAX_POINTS > len(desk.nodes):
            return row
        find_access(world, starts[row], True, desk.start)
        find_access(world, ends[row], False, desk.end)
        begin_with(world, line, desk.start)
        is_along_one_edge = _is_along_one_edge(world.graph, desk.start, desk.end)
        last = NONE
        if not is_along_one_edge:
            last = cheapest_way(world.graph, world.space, desk.search, desk.start, desk.end)
        used += _follow_back(world, desk, last, desk.nodes[used:])
        end_with(world, line, desk.end, _cost_through(desk, last))
        if (
            last != NONE
            or is_along_one_edge
            or (straight and is_clear(world, starts[row], ends[row], 0.0))
        ):
            if straight:
                straighten(world, line)
            route.length = length_of(world, line)
            route.off_start, route.off_end = desk.start.state.unverified, desk.end.state.unverified
            if line.span.end - line.span.first == 1:
                copy_point(ends[row], line.points[line.span.end])
                line.span.end += 1
        else:
            route.length, line.span.end = np.inf, line.span.first
        route.points_end, route.nodes_end = line.span.end, used
    return len(routes)


@inline
def _is_along_one_edge(graph: Graph, start: Access, end: Access) -> bool:
    edge = start.state.edge
    if edge == NONE or edge != end.state.edge:
        return False
    return cost_along(graph, 2 * edge + (end.state.fraction < start.state.fraction)) < np.inf


@inline
def _follow_back(world: World, desk: Desk, last: int, nodes: Ints) -> int:
    """Write the way to a node into `nodes` and onto the line, and return its number of nodes."""
    reached = desk.search.reached
    count, node = 0, last
    while node != NONE:
        count, node = count + 1, reached[node].previous
    for place in range(count - 1, -1, -1):
        nodes[place], last = last, reached[last].previous
    for node in nodes[:count]:
        append(world, desk.line, world.graph.positions[node], reached[node].cost)
    return count


@inline
def _cost_through(desk: Desk, last: int) -> float:
    for door in desk.end.doors[: desk.end.state.doors]:
        if door.node == last:
            return float(desk.search.reached[last].cost + door.cost)
    return 0.0
