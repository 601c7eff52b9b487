"""Trodden ground in more than three dimensions, where cells would be far too many.

It is the balls of radius `tolerance` around footprints: points that agents have passed through.
"""

import math

import numpy as np

from trodden_service.core.arrays import Floats, Records, roomy, with_room
from trodden_service.core.jit import shared
from trodden_service.core.navigation.kdtree import Tree, insert, new_tree, tree_with_room
from trodden_service.core.navigation.records import Record, layout, record
from trodden_service.core.navigation.search import find_nearest
from trodden_service.core.navigation.space import Space, distance, interpolate
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.ranking import NEIGHBOUR

# In tolerances. Every point of a step is within 1.5 * SPACING of a footprint, and so is FIRM.
SPACING = 0.5
FIRM = 0.875

TRACK = layout(count="i8", saved="i8", tolerance="f8")


class Footprints(Struct):
    track: Record
    points: Floats  # the row after the last footprint is scratch
    index: Tree
    found: Records


def new_footprints(space: Space, tolerance: float, points: Floats) -> Footprints:
    track = record(TRACK, count=len(points), saved=len(points), tolerance=tolerance)
    footprints = Footprints(track, points, new_tree(space, points), np.zeros(1, NEIGHBOUR))
    return footprints_with_room(footprints, roomy(len(points)) - 1)


def footprints_with_room(footprints: Footprints, count: int) -> Footprints:
    points = with_room(footprints.points, count + 1)
    return footprints.replace(points=points, index=tree_with_room(footprints.index, len(points)))


@shared
def leave_footprints(footprints: Footprints, space: Space, start: Floats, end: Floats) -> None:
    track, points, index = footprints.track, footprints.points, footprints.index
    spacing = SPACING * track.tolerance
    strides = max(1, math.ceil(distance(space, start, end) / spacing))
    for stride in range(1, strides + 1):
        interpolate(space, start, end, stride / strides, points[track.count])
        if find_nearest(index, space, points[track.count], spacing, footprints.found) == 0:
            insert(index, space, points, track.count)
            track.count += 1


@shared
def fraction_on_footprints(
    footprints: Footprints, space: Space, start: Floats, end: Floats
) -> float:
    """Go along a segment, each time as far as the nearest footprint's ball is sure to reach."""
    track, points, index = footprints.track, footprints.points, footprints.index
    found = footprints.found
    length, fraction, probe = distance(space, start, end), 0.0, points[track.count]
    while fraction < 1:
        interpolate(space, start, end, fraction, probe)
        if find_nearest(index, space, probe, FIRM * track.tolerance, found) == 0:
            return fraction
        fraction += (track.tolerance - found[0].distance) / length
    return 1.0
