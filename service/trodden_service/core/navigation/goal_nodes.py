"""The nodes at which a goal counts as reached."""

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import lean_kernel
from trodden_service.core.navigation.access import find_access
from trodden_service.core.navigation.graph import first_half, head, next_half
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.routes import Desk
from trodden_service.core.navigation.space import distance
from trodden_service.core.navigation.world import World


@lean_kernel
def find_goal_nodes(world: World, desk: Desk, centre: Floats, radius: float) -> int:
    """List in `desk.nodes` the nodes that a ball's centre reaches without leaving the ball.

    A node that is in the ball but behind a wall is not at the goal. The ways to the centre are
    left in `desk.end`.
    """
    find_access(world, centre, False, desk.end)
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
