"""Uploaded walls: a grid, segments or triangles, on a map's first two or three axes.

A line that merely touches a wall is blocked by it.
"""

import math

import numpy as np

from trodden_service.core.arrays import Flags, Floats
from trodden_service.core.jit import helper, inline, lean_kernel, shared
from trodden_service.core.navigation.kdtree import ROOT, Tree, fit_to_children, new_tree, next_after
from trodden_service.core.navigation.records import NONE, Record, layout, record
from trodden_service.core.navigation.space import new_space
from trodden_service.core.navigation.structs import Struct

NO_WALLS, GRID, SHAPES = range(3)
TOUCH = 1e-9  # relative to a cell or a wall, so that rounding cannot open a crack between two

SHAPES_IN_A_LEAF = 8
FRAME = layout(form="i8", x="f8", y="f8", cos="f8", sin="f8", resolution="f8")

Vector = tuple[float, float, float]


class Walls(Struct):
    frame: Record
    blocked: Flags  # [y, x]
    shapes: Floats  # [shape, corner, axis]: 2 x 2 for segments and 3 x 3 for triangles
    index: Tree


def shape_walls(shapes: Floats) -> Walls:
    index = new_tree(new_space(shapes.shape[2]), shapes.mean(axis=1), SHAPES_IN_A_LEAF)
    _fit_boxes(index, shapes.min(axis=1), shapes.max(axis=1))
    frame = record(FRAME, form=SHAPES if len(shapes) else NO_WALLS)
    return Walls(frame, np.zeros((0, 0), np.bool_), shapes, index)


def no_walls() -> Walls:
    return shape_walls(np.zeros((0, 2, 2)))


def grid_walls(blocked: Flags, resolution: float, origin: tuple[float, float], yaw: float) -> Walls:
    x, y = origin
    cos, sin = math.cos(yaw), math.sin(yaw)
    frame = record(FRAME, form=GRID, x=x, y=y, cos=cos, sin=sin, resolution=resolution)
    return no_walls().replace(frame=frame, blocked=blocked)


@lean_kernel
def _fit_boxes(index: Tree, lowest: Floats, highest: Floats) -> None:
    """Grow the boxes of a new tree of centres, so that they hold the whole shapes."""
    for branch in range(2 * index.pool.pairs - 1, ROOT - 1, -1):
        here, box = index.branches[branch], index.boxes[branch]
        if here.low != NONE:
            fit_to_children(index, branch)
            continue
        for axis in range(lowest.shape[1]):
            for shape in index.ids[here.bucket, : here.size]:
                box[0, axis] = min(box[0, axis], lowest[shape, axis])
                box[1, axis] = max(box[1, axis], highest[shape, axis])


@shared
def walls_block(walls: Walls, start: Floats, end: Floats) -> bool:
    if walls.frame.form == NO_WALLS:
        return False
    if walls.frame.form == GRID:
        return _grid_blocks(walls.frame, walls.blocked, start, end)
    return _shapes_block(walls.index, walls.shapes, start, end)


@inline
def cell_centre(frame: Record, column: int, row: int, out: Floats) -> None:
    across, up = (column + 0.5) * frame.resolution, (row + 0.5) * frame.resolution
    out[0] = frame.x + frame.cos * across - frame.sin * up
    out[1] = frame.y + frame.sin * across + frame.cos * up


@inline
def _in_cells(frame: Record, point: Floats) -> tuple[float, float]:
    x, y = (point[0] - frame.x) / frame.resolution, (point[1] - frame.y) / frame.resolution
    return frame.cos * x + frame.sin * y, frame.cos * y - frame.sin * x


@helper
def _grid_blocks(frame: Record, blocked: Flags, start: Floats, end: Floats) -> bool:
    """Row by row, look at every cell that the segment touches."""
    (x0, y0), (x1, y1) = _in_cells(frame, start), _in_cells(frame, end)
    if y0 > y1:
        x0, y0, x1, y1 = x1, y1, x0, y0
    height, width = blocked.shape
    if min(x0, x1, y0) < TOUCH or max(x0, x1) + TOUCH >= width or y1 + TOUCH >= height:
        return True
    slope = (x1 - x0) / (y1 - y0)
    for row in range(int(y0 - TOUCH), int(y1 + TOUCH) + 1):
        enters = x0 if row - TOUCH <= y0 else x0 + (row - TOUCH - y0) * slope
        leaves = x1 if row + 1 + TOUCH >= y1 else x0 + (row + 1 + TOUCH - y0) * slope
        last = min(int(max(enters, leaves) + TOUCH), width - 1)
        for column in range(int(min(enters, leaves) - TOUCH), last + 1):
            if blocked[row, column]:
                return True
    return False


@helper
def _shapes_block(index: Tree, shapes: Floats, start: Floats, end: Floats) -> bool:
    branch = ROOT
    while branch != NONE:
        here = index.branches[branch]
        if _meets_box(index.boxes[branch], start, end):
            if here.low != NONE:
                branch = here.low
                continue
            for shape in index.ids[here.bucket, : here.size]:
                if shapes.shape[1] == 2:
                    if _meets_segment(shapes[shape], start, end):
                        return True
                elif _meets_triangle(shapes[shape], start, end):
                    return True
        branch = next_after(index, branch, ROOT)
    return False


@inline
def _meets_box(box: Floats, start: Floats, end: Floats) -> bool:
    enters, leaves = 0.0, 1.0
    for axis in range(box.shape[1]):
        low, high = box[0, axis] - start[axis], box[1, axis] - start[axis]
        span = end[axis] - start[axis]
        if min(span, 0.0) > high or max(span, 0.0) < low:
            return False
        if span != 0:
            enters = max(enters, min(low / span, high / span))
            leaves = min(leaves, max(low / span, high / span))
    return enters <= leaves + TOUCH


@inline
def _from(origin: Floats, point: Floats, axes: int) -> Vector:
    return point[0] - origin[0], point[1] - origin[1], point[2] - origin[2] if axes == 3 else 0.0


@inline
def _cross(first: Vector, second: Vector) -> Vector:
    (x0, y0, z0), (x1, y1, z1) = first, second
    return y0 * z1 - z0 * y1, z0 * x1 - x0 * z1, x0 * y1 - y0 * x1


@inline
def _dot(first: Vector, second: Vector) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@inline
def _straddles(first: float, second: float) -> bool:
    margin = TOUCH * (abs(first) + abs(second))
    return min(first, second) <= margin and max(first, second) >= -margin


@inline
def _meets_segment(wall: Floats, start: Floats, end: Floats) -> bool:
    way, along = _from(start, end, 2), _from(wall[0], wall[1], 2)
    tail, head = _from(start, wall[0], 2), _from(start, wall[1], 2)
    if not _straddles(_cross(way, tail)[2], _cross(way, head)[2]):
        return False
    if not _straddles(_cross(along, tail)[2], _cross(along, _from(end, wall[0], 2))[2]):
        return False
    return _extents_overlap(wall, start, end)  # decides where all four points are in line


@inline
def _meets_triangle(wall: Floats, start: Floats, end: Floats) -> bool:
    first, second = _from(start, wall[0], 3), _from(start, wall[1], 3)
    third, way = _from(start, wall[2], 3), _from(start, end, 3)
    normal = _cross(_from(wall[0], wall[1], 3), _from(wall[0], wall[2], 3))
    before, after = _dot(normal, first), _dot(normal, _from(end, wall[0], 3))
    if not _straddles(before, after):
        return False
    if before == 0 and after == 0:
        return _dot(normal, normal) > 0 and _meets_in_plane(first, second, third, way, normal)
    turns = _dot(way, _cross(first, second)), _dot(way, _cross(second, third))
    last = _dot(way, _cross(third, first))
    margin = TOUCH * abs(before - after)
    return min(turns[0], turns[1], last) >= -margin or max(turns[0], turns[1], last) <= margin


@inline
def _meets_in_plane(
    first: Vector, second: Vector, third: Vector, way: Vector, normal: Vector
) -> bool:
    """Whether a segment from the origin meets a triangle in its plane: no line parts them."""
    for tail, head in ((first, second), (second, third), (third, first)):
        inward = _cross(normal, (head[0] - tail[0], head[1] - tail[1], head[2] - tail[2]))
        if max(0.0, _dot(inward, way)) < _dot(inward, tail):
            return False
    aside = _cross(normal, way)
    sides = _dot(aside, first), _dot(aside, second), _dot(aside, third)
    return min(sides[0], sides[1], sides[2]) <= 0 <= max(sides[0], sides[1], sides[2])


@inline
def _extents_overlap(wall: Floats, start: Floats, end: Floats) -> bool:
    apart = False
    for axis in range(2):
        apart |= min(wall[0, axis], wall[1, axis]) > max(start[axis], end[axis])
        apart |= max(wall[0, axis], wall[1, axis]) < min(start[axis], end[axis])
    return not apart
