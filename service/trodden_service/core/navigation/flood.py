"""A bent way over trodden cells, from a point that sees no node to the nearest one."""

import math

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import helper, inline, shared
from trodden_service.core.navigation.cells import FACES, is_marked
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.search import find_nearest
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.space import copy_point, moved, shift
from trodden_service.core.navigation.world import WINDOW, World

TARGETS = 32
FLOOD_REACH = WINDOW / 6  # in tolerances, each of which is under three cells

# A place is a cell's number in a cube around the point. `world.window` holds its state.
UNSEEN, FLOODED, HOLDS_NODE = range(3)
# Lines between exact centres run through cells' edges, where rounding decides what is seen.
MIDDLE = np.sqrt([0.23, 0.26, 0.29])
CENTRE = (WINDOW // 2) * (1 + WINDOW + WINDOW**2)


@shared
def bent_way(world: World, point: Floats, corners: Floats) -> tuple[int, int]:
    """Return the node or NONE, and how many `corners` lead from it to the point, both included."""
    window, targets = world.window, world.found[:TARGETS]
    count = find_nearest(world.index, world.space, point, np.inf, targets)
    for target in targets[:count]:
        window[_place_of(world, point, target.node)] = HOLDS_NODE
    place, flooded = _flood(world, point)
    node, used = NONE, 0
    for target in targets[:count]:
        if node == NONE and _place_of(world, point, target.node) == place:
            node = target.node
    if node != NONE:
        used = _straightened(world, point, node, flooded, corners)
    for target in targets[:count]:
        window[_place_of(world, point, target.node)] = UNSEEN
    for place in world.queue[:flooded]:
        window[place] = UNSEEN
    return node if used else NONE, used


@inline
def _cell(world: World, point: Floats, axis: int) -> int:
    return math.floor(float(point[axis] * world.sight.cells.lattice.density[axis]))


@helper
def _place_of(world: World, point: Floats, node: int) -> int:
    """A node outside the cube gets one of its corners, which the flood never reaches."""
    position, density, place = world.graph.positions[node], world.sight.cells.lattice.density, 0
    for axis in range(2, -1, -1):
        there = point[axis] + shift(world.space, axis, point[axis], position[axis])
        cells = math.floor(there * density[axis]) - _cell(world, point, axis)
        if abs(cells) >= WINDOW // 2 - 1:
            return 0
        place = place * WINDOW + cells + WINDOW // 2
    return place


@inline
def _offsets(place: int) -> tuple[int, int, int]:
    half = WINDOW // 2
    return place % WINDOW - half, place // WINDOW % WINDOW - half, place // WINDOW**2 - half


@inline
def _stride(face: int) -> int:
    return int(FACES[face, 0] + WINDOW * (FACES[face, 1] + WINDOW * FACES[face, 2]))


@inline
def _flood(world: World, point: Floats) -> tuple[int, int]:
    """Breadth first. Return the first place with a node or NONE, and how many were queued."""
    window, queue = world.window, world.queue
    x, y, z = _cell(world, point, 0), _cell(world, point, 1), _cell(world, point, 2)
    queue[0], window[CENTRE] = CENTRE, FLOODED
    done, count = 0, 1
    while done < count < len(queue) - len(FACES):
        for face in range(1, len(FACES)):
            place = queue[done] + _stride(face)
            if window[place] != FLOODED:
                dx, dy, dz = _offsets(place)
                is_inside = max(abs(dx), abs(dy), abs(dz)) < WINDOW // 2 - 1
                if is_inside and is_marked(world.sight.cells, False, x + dx, y + dy, z + dz):
                    is_target = window[place] == HOLDS_NODE
                    queue[count], window[place] = place, FLOODED
                    count += 1
                    if is_target:
                        return place, count
        done += 1
    return NONE, count


@inline
def _straightened(world: World, point: Floats, node: int, flooded: int, corners: Floats) -> int:
    """From each corner, go to the cell in sight that the flood reached first. 0 is a failure."""
    copy_point(world.graph.positions[node], corners[0])
    for used in range(1, len(corners)):
        if visible(world.sight, corners[used - 1], point):
            copy_point(point, corners[used])
            return used + 1
        for place in world.queue[:flooded]:
            _centre_of(world, point, place, corners[used])
            if visible(world.sight, corners[used - 1], corners[used]):
                break
    return 0


@helper
def _centre_of(world: World, point: Floats, place: int, out: Floats) -> None:
    density = world.sight.cells.lattice.density
    for axis, cells in enumerate(_offsets(place)):
        centre = (_cell(world, point, axis) + cells + MIDDLE[axis]) / density[axis]
        out[axis] = moved(world.space, axis, centre, 0.0)
