"""Keeping every walked path connected, which Figure 1 alone does not.

A stream's anchor is the last node that it saw, and its trail is the way from there to where it is
now. When it comes to another node, the two are joined: directly, or by new nodes on the trail.
"""

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline
from trodden_service.core.navigation.flood import FLOOD_REACH, bent_way
from trodden_service.core.navigation.graph import (
    find_half,
    first_half,
    head,
    next_half,
    runs_this_way,
)
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.search import find_nearest
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import copy_point, distance
from trodden_service.core.navigation.stream import TRAIL_POINTS, Stream
from trodden_service.core.navigation.walls import walls_block
from trodden_service.core.navigation.world import World, add_node, link

MAX_SEARCHED = 512

# In radii
DETOUR = 2.0
PATIENT_DETOUR = 6.0
LONGEST_TRAIL = 4.0


@inline
def extend(stream: Stream, point: Floats) -> None:
    copy_point(point, stream.trail[stream.status.points])
    stream.status.points += 1


@inline
def restart(world: World, stream: Stream, anchor: int, point: Floats) -> None:
    # The anchor may drift while the stream is away, so the trail starts where it was seen.
    stream.status.anchor, stream.status.points, stream.status.fell = anchor, 0, False
    extend(stream, world.graph.positions[anchor])
    extend(stream, point)


@inline
def has_room(stream: Stream) -> bool:
    return bool(0 < stream.status.points < TRAIL_POINTS - 1)


@helper
def wait(world: World, stream: Stream, point: Floats) -> int:
    """If a point that sees no node can do without one for now, return the node that stands in.

    In a volume, ground is a tangle of thin tubes, and a node at every bend would make many times
    the nodes needed. So a stream that is near some node only keeps its trail, while that is short.
    """
    status, nearest = stream.status, world.found[:1]
    if status.points == 0 or status.fell:
        return NONE
    is_near = find_nearest(world.index, world.space, point, world.rules.radius, nearest) > 0
    stand_in = nearest[0].node
    if not is_near or _is_long(world, stream, 1.0):
        _shorten(world, stream)
        if not is_near or _is_long(world, stream, 0.8):
            return NONE
    if visible(world.sight, stream.trail[status.points - 2], point):
        status.points -= 1
    extend(stream, point)
    return int(stand_in)


@helper
def _is_long(world: World, stream: Stream, share: float) -> bool:
    # Wherever a stream has waited, a flood must be able to find the way back.
    longest = min(LONGEST_TRAIL * world.rules.radius, FLOOD_REACH * world.rules.tolerance)
    length = 0.0
    for place in range(1, stream.status.points):
        length += distance(world.space, stream.trail[place - 1], stream.trail[place])
    return bool(length > share * longest or not has_room(stream))


@inline
def _shorten(world: World, stream: Stream) -> None:
    """Swap the trail for the shortest way over any ground, unless that would lose a loop."""
    status, other = stream.status, stream.other_trail
    node, points = bent_way(world, stream.trail[status.points - 1], other[: TRAIL_POINTS - 2])
    if node != NONE and has_short_way(world, status.anchor, node):
        status.anchor, status.points = node, 0
        for place in range(points):
            extend(stream, other[place])


@helper
def has_short_way(world: World, source: int, target: int) -> bool:
    """Whether local edges lead from one node to the other, with no great detour."""
    graph, space, queue = world.graph, world.space, world.queue[:MAX_SEARCHED]
    start, end = graph.positions[source], graph.positions[target]
    longest = (
        distance(space, start, end)
        + (PATIENT_DETOUR if world.rules.patient else DETOUR) * world.rules.radius
    )
    queue[0], graph.nodes[source].queued = source, True
    done, count = 0, 1
    while done < count and not graph.nodes[target].queued:
        half = first_half(graph, queue[done])
        while half != NONE and count < len(queue):
            node = head(graph, half)
            via = graph.positions[node]
            if (
                not graph.nodes[node].queued
                and runs_this_way(graph, half)
                and distance(space, start, via) + distance(space, via, end) <= longest
            ):
                queue[count], graph.nodes[node].queued = node, True
                count += 1
            half = next_half(graph, half)
        done += 1
    is_found: bool = graph.nodes[target].queued
    for node in queue[:count]:
        graph.nodes[node].queued = False
    return is_found


@helper
def fall(world: World, stream: Stream, point: Floats) -> None:
    """Follow a stream through the air, where it treads no ground and sees no node."""
    if not has_room(stream):
        node = add_node(world, point)
        stream.status.fell = True
        keep_connected(world, stream, node, point)
        restart(world, stream, node, point)
    else:
        corner, last = (
            stream.trail[stream.status.points - 2],
            stream.trail[stream.status.points - 1],
        )
        so_far = distance(world.space, corner, last)
        step = distance(world.space, last, point)
        if stream.status.fell and so_far + step <= 2 * world.rules.tolerance:
            stream.status.points -= 1
        extend(stream, point)
    stream.status.fell = True


@inline
def keep_connected(world: World, stream: Stream, node: int, point: Floats) -> None:
    """The stream is at a point that sees this node. Make sure of a way here from its anchor."""
    graph, anchor = world.graph, stream.status.anchor
    if stream.status.points > 0 and anchor != node:
        half = find_half(graph, anchor, node)
        if half == NONE or not runs_this_way(graph, half):
            _join(world, stream, node, point)


@helper
def _join(world: World, stream: Stream, node: int, point: Floats) -> None:
    graph, one_way = world.graph, not world.rules.reversible
    here = stream.status.anchor
    goal = graph.positions[node]
    if not visible(world.sight, graph.positions[here], goal) and has_short_way(world, here, node):
        return
    extend(stream, point)
    passed = NONE  # the trail's point that `here` stands on
    while not visible(world.sight, graph.positions[here], goal):
        ahead = stream.status.points - 1
        while ahead > passed and not visible(
            world.sight, graph.positions[here], stream.trail[ahead]
        ):
            ahead -= 1
        falling = ahead == passed
        if falling:
            ahead += 1
            if not _can_fall(world, stream, here, ahead):
                return  # a new wall has cut the trail
        if distance(world.space, stream.trail[ahead], goal) == 0:
            link(world, here, node, True)
            return
        if distance(world.space, stream.trail[ahead], graph.positions[here]) > 0:
            corner = add_node(world, stream.trail[ahead])
            link(world, here, corner, one_way or falling)
            here = corner
        passed = ahead
    link(world, here, node, one_way)


@inline
def _can_fall(world: World, stream: Stream, node: int, ahead: int) -> bool:
    if not stream.status.fell or ahead == stream.status.points:
        return False
    return not walls_block(world.sight.walls, world.graph.positions[node], stream.trail[ahead])
