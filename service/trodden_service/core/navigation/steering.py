"""From a field to what an agent asks: what is each move worth, and where do I head next?"""

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.navigation.access import Access, find_access, find_access_under_way
from trodden_service.core.navigation.fields import Field, edge_cost
from trodden_service.core.navigation.graph import Graph, first_half, head, next_half, runs_this_way
from trodden_service.core.navigation.lines import (
    Line,
    append,
    begin_with,
    farthest_in_sight,
    is_clear,
)
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.routes import Desk
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import copy_point, distance
from trodden_service.core.navigation.world import World

MOST_ON_A_SPOT = 16


@lean_kernel
def locate(world: World, access: Access, positions: Floats, leaving: bool, nodes: Ints) -> None:
    """The node that each position counts as being at: its nearest way onto the graph."""
    for row in range(len(positions)):
        find_access(world, positions[row], leaving, access)
        nodes[row] = access.doors[0].node if access.state.doors else NONE


@lean_kernel
def list_moves(graph: Graph, nodes: Ints, halves: Ints, ends: Ints) -> int:
    """List the halves that leave each node, if they fit, and return how many there are."""
    count = 0
    for row, node in enumerate(nodes):
        half = NONE if node == NONE else first_half(graph, node)
        while half != NONE:
            if runs_this_way(graph, half) and graph.edges[half >> 1].cost < np.inf:
                if count < len(halves):
                    halves[count] = half
                count += 1
            half = next_half(graph, half)
        ends[row] = count
    return count


@lean_kernel
def cost_moves(graph: Graph, field: Field, halves: Ints, costs: Floats) -> None:
    for place, half in enumerate(halves):
        costs[place] = edge_cost(graph, field, half) + field.costs[head(graph, half), field.column]


@lean_kernel
def steer(
    world: World,
    access: Access,
    line: Line,
    field: Field,
    doors: int,
    finishes: Floats,
    approach: Floats,
    positions: Floats,
    targets: Floats,
) -> None:
    """Write the point to head for from each position, leaving it as it is where there is no way.

    From a sink, the agent heads for that node's row of `finishes`, or for the only row.
    """
    for row in range(len(positions)):
        if _head_in(world, positions[row], approach, targets[row]):
            continue
        find_access_under_way(world, positions[row], access)
        access.state.doors = min(access.state.doors, doors)
        node, spent = _best_door(field, access)
        passed = _sink_just_passed(world, field, access, finishes)
        if passed != NONE:
            copy_point(finishes[min(passed, len(finishes) - 1)], targets[row])
            continue
        if node == NONE:
            continue
        line.span.end = 0
        begin_with(world, line, access)
        _append_one_move(world, line, field, finishes, node, spent)
        copy_point(line.points[_next_waypoint(world, line)], targets[row])


@inline
def _append_one_move(
    world: World, line: Line, field: Field, finishes: Floats, node: int, spent: float
) -> None:
    """Add a node and the place that it leads to, passing over other nodes on the same spot."""
    positions, here = world.graph.positions, world.graph.positions[node]
    append(world, line, here, spent)
    ahead = field.toward[node]
    for _ in range(MOST_ON_A_SPOT):
        if distance(world.space, here, positions[ahead]) > 0:
            break
        if field.toward[ahead] == ahead:
            finish = finishes[min(ahead, len(finishes) - 1)]
            append(world, line, finish, spent + distance(world.space, here, finish))
            return
        if field.toward[ahead] == NONE:  # what Q-learning has learned may lead nowhere
            return
        ahead = field.toward[ahead]
    move = field.costs[node, field.column] - field.costs[ahead, field.column]
    append(world, line, positions[ahead], spent + move)


@inline
def _head_in(world: World, position: Floats, approach: Floats, target: Floats) -> bool:
    """A goal that sees no node has a bent way in, listed from the goal outward."""
    for corner in range(len(approach)):
        if is_clear(world, position, approach[corner], 0.0) or (
            corner + 1 < len(approach)
            and distance(world.space, position, approach[corner + 1]) == 0
        ):
            copy_point(approach[corner], target)
            return True
    return False


@inline
def _best_door(field: Field, access: Access) -> tuple[int, float]:
    """Choosing by the cost of the whole way makes it fall at every step, so there are no loops."""
    best, least, leg = NONE, np.inf, 0.0
    for door in access.doors[: access.state.doors]:
        total = door.cost + field.costs[door.node, field.column]
        if len(field.tolls):
            total += door.cost * (field.tolls[access.doors[0].node] + field.tolls[door.node]) / 2
        if total < least:
            best, least, leg = door.node, total, door.cost
    return best, leg


@inline
def _sink_just_passed(world: World, field: Field, access: Access, finishes: Floats) -> int:
    """On a lane, the finish may lie just beyond its sink, where there is no way back."""
    if access.state.edge == NONE:
        return NONE
    tail: int = world.graph.edges[access.state.edge].ends[0]
    if field.toward[tail] != tail:
        return NONE
    here, sink = access.points[0], world.graph.positions[tail]
    finish = finishes[min(tail, len(finishes) - 1)]
    slack = distance(world.space, sink, finish) - distance(world.space, sink, here)
    return tail if slack >= -world.rules.tolerance and visible(world.sight, here, finish) else NONE


@inline
def _next_waypoint(world: World, line: Line) -> int:
    last = line.span.end - 1
    place = min(1, last)
    if world.rules.reversible and last > 1:
        place = farthest_in_sight(world, line, 0)
    # Nothing is ever seen across a drop, and lanes allow no shortcuts: there, near is near enough.
    while (
        place < last
        and distance(world.space, line.points[0], line.points[place]) <= world.rules.tolerance
        and not (
            world.rules.reversible
            and visible(world.sight, line.points[place], line.points[place + 1])
        )
    ):
        place += 1
    return place


@lean_kernel
def find_goal_nodes(world: World, desk: Desk, centre: Floats, radius: float) -> int:
    """List in `desk.nodes` the nodes that a ball's centre reaches without leaving the ball.

    A node that is in the ball but behind a wall is not at the goal. `desk.end` must hold the ways
    to the centre.
    """
    graph, access, nodes, inside = world.graph, desk.end, desk.nodes, desk.search.reached
    desk.search.aim.stamp += 1
    count, done, stamp = 0, 0, desk.search.aim.stamp
    for door in access.doors[: access.state.doors]:
        if distance(world.space, centre, graph.positions[door.node]) <= radius:
            nodes[count], inside[door.node].stamp = door.node, stamp
            count += 1
    while done < count:
        half = first_half(graph, nodes[done])
        while half != NONE:
            node = head(graph, half)
            if (
                inside[node].stamp != stamp
                and graph.edges[half >> 1].cost < np.inf
                and distance(world.space, centre, graph.positions[node]) <= radius
            ):
                nodes[count], inside[node].stamp = node, stamp
                count += 1
            half = next_half(graph, half)
        done += 1
    return count
