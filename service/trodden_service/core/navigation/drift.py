"""Step 4 of Figure 1: nodes move toward what is observed, "if possible".

One observation moves a node by a tiny amount, and every move must be checked against the walls.
So the winner gathers its pulls, and it and its neighbours move once in `drift_every` visits.
"""

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline
from trodden_service.core.navigation.graph import first_half, head, next_half
from trodden_service.core.navigation.kdtree import move
from trodden_service.core.navigation.marks import mark
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import copy_point, moved, shift
from trodden_service.core.navigation.world import World, measure

GATHERED = 0.02  # the share of the way to the observations' mean that is gathered before a move


def visits_between_moves(drift: float, neighbour_drift: float) -> int:
    return max(1, int(GATHERED / max(drift, neighbour_drift, 1e-15)))


@inline
def drift_toward(world: World, winner: int, point: Floats) -> None:
    graph = world.graph
    for axis in range(len(point)):
        graph.pulls[winner, axis] += shift(
            world.space, axis, graph.positions[winner, axis], point[axis]
        )
    if graph.nodes[winner].visits % world.rules.drift_every == 0:
        _apply_pulls(world, winner, point)


@helper
def _apply_pulls(world: World, winner: int, agent: Floats) -> None:
    graph = world.graph
    half = first_half(graph, winner)
    while half != NONE:
        if _aim(world, head(graph, half), winner, world.rules.neighbour_drift):
            _move_if_possible(world, head(graph, half))
        half = next_half(graph, half)
    if _aim(world, winner, winner, world.rules.drift) and visible(world.sight, agent, world.spot):
        _move_if_possible(world, winner)
    for axis in range(len(agent)):
        graph.pulls[winner, axis] = 0.0


@inline
def _aim(world: World, node: int, winner: int, rate: float) -> bool:
    """Put w + δ Σ (x − w), over the winner's observations x, in `world.spot`."""
    graph, space = world.graph, world.space
    for axis in range(space.dim):
        here = graph.positions[node, axis]
        to_winner = shift(space, axis, here, graph.positions[winner, axis])
        pull = graph.pulls[winner, axis] + world.rules.drift_every * to_winner
        world.spot[axis] = moved(space, axis, here, rate * pull)
    # The ends of long links stay put: one check of a hub's links could cross the whole map.
    return rate > 0 and not graph.nodes[node].pinned and graph.nodes[node].long_links == 0


@helper
def _move_if_possible(world: World, node: int) -> None:
    graph, position = world.graph, world.graph.positions[node]
    half = first_half(graph, node)
    while half != NONE:
        if not visible(world.sight, world.spot, graph.positions[head(graph, half)]):
            return
        half = next_half(graph, half)
    if not visible(world.sight, world.spot, position):
        return
    move(world.index, node, position, world.spot)
    copy_point(world.spot, position)
    mark(graph.unsaved_nodes, node)
    mark(graph.reshaped, node)
    half = first_half(graph, node)
    while half != NONE:
        measure(graph, world.space, world.zones, half >> 1)
        half = next_half(graph, half)
