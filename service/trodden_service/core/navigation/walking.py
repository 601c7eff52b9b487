"""From a stream's rows to the steps that Figure 1 perceives: teleports, long steps and drops."""

import math

from trodden_service.core.arrays import Flags, Floats, Ints
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.navigation.growth import perceive
from trodden_service.core.navigation.records import NONE, Record
from trodden_service.core.navigation.room import PIECE, room_for
from trodden_service.core.navigation.sight import tread
from trodden_service.core.navigation.space import copy_point, distance, interpolate, offset
from trodden_service.core.navigation.stream import Stream
from trodden_service.core.navigation.trail import fall
from trodden_service.core.navigation.walls import walls_block
from trodden_service.core.navigation.world import World

BREAK = -1.0  # in place of a step's length: nothing joins this row to the one before

# In radii
LONGEST_FIRST_STEP = 20.0
LONGEST_STEP = 1000.0

JUMP = 5.0  # times the usual step
# The usual step is the longest recent one. It fades with distance, so that a long wait keeps it.
FADING = 0.2
JUMPS_TO_A_PACE = 3  # a glitch is two like jumps: out and back


@lean_kernel
def measure_steps(
    world: World, stream: Stream, positions: Floats, first: Flags, steps: Floats
) -> float:
    """Fill in the length of the step to each row, or BREAK, and return the total."""
    rules, space, total = world.rules, world.space, 0.0
    for row in range(len(positions)):
        steps[row] = BREAK
        step = distance(space, stream.last_row, positions[row])
        if not first[row] and not math.isnan(step) and _is_walked(rules, stream.status, step):
            steps[row] = step
            total += step
        copy_point(positions[row], stream.last_row)
    return total


@inline
def _is_walked(rules: Record, status: Record, step: float) -> bool:
    if rules.max_step > 0:
        return bool(step <= rules.max_step)
    if step == 0:
        return True
    usual_limit = JUMP * status.usual_step or LONGEST_FIRST_STEP * rules.radius
    if step > max(usual_limit, rules.radius):
        is_alike = status.last_jump / 2 <= step <= status.last_jump * 2
        status.like_jumps = status.like_jumps + 1 if is_alike else 1
        status.last_jump = step
        if status.like_jumps < JUMPS_TO_A_PACE:
            return False
    if step > LONGEST_STEP * rules.radius:
        return False
    status.usual_step, status.last_jump = max(step, status.usual_step - FADING * step), 0.0
    return True


@lean_kernel
def walk(world: World, stream: Stream, positions: Floats, steps: Floats, nodes: Ints) -> int:
    """Perceive each row, and return how many were done before the arrays might overflow."""
    origin, piece_end = stream.step_ends[0], stream.step_ends[1]
    for row in range(len(positions)):
        position, pieces = positions[row], 1
        is_walked = steps[row] != BREAK and stream.status.points > 0
        copy_point(stream.trail[stream.status.points - 1] if is_walked else position, origin)
        if is_walked:
            pieces = max(1, math.ceil(steps[row] / (PIECE * world.rules.radius)))
        if not room_for(world, pieces):
            return row
        if not is_walked or walls_block(world.sight.walls, origin, position):
            stream.status.points, pieces = 0, 1
            if walls_block(world.sight.walls, position, position):
                nodes[row] = NONE
                continue
        is_falling = stream.status.points > 0 and _falls(world, origin, position, steps[row])
        for piece in range(1, pieces + 1):
            if piece < pieces:
                interpolate(world.space, origin, position, piece / pieces, piece_end)
            else:
                copy_point(position, piece_end)
            nodes[row] = _take_piece(world, stream, piece_end, is_falling)
    return len(positions)


@inline
def _falls(world: World, start: Floats, end: Floats, step: float) -> bool:
    axis = world.rules.drop_axis
    return bool(
        axis != NONE and offset(world.space, axis, end, start) > world.rules.drop_slope * step
    )


@inline
def _take_piece(world: World, stream: Stream, end: Floats, is_falling: bool) -> int:
    if is_falling:
        fall(world, stream, end)
        return int(stream.status.anchor)
    points = stream.status.points
    tread(world.sight, stream.trail[points - 1] if points > 0 else end, end)
    return perceive(world, stream, end)


@lean_kernel
def tread_edges(world: World, edges: Ints) -> int:
    """Mark the ground under ready-made edges, and return how many were done, as `walk` does."""
    positions = world.graph.positions
    for done, edge in enumerate(edges):
        row = world.graph.edges[edge]
        if not room_for(world, math.ceil(row.length / (PIECE * world.rules.radius)) + 1):
            return done
        tread(world.sight, positions[row.ends[0]], positions[row.ends[1]])
    return len(edges)
