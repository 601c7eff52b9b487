"""Visibility: the one predicate that Figure 1 runs over.

Two points see each other if no wall is between them and, on a map that keeps trodden ground, the
whole line between them lies on it. Open space has neither walls nor ground.
"""

from trodden_service.core.arrays import Floats
from trodden_service.core.jit import inline, shared
from trodden_service.core.navigation.cells import MAX_DIM, Cells, fraction_on_cells, tread_cells
from trodden_service.core.navigation.footprints import (
    Footprints,
    fraction_on_footprints,
    leave_footprints,
)
from trodden_service.core.navigation.records import Record
from trodden_service.core.navigation.space import Space
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.walls import Walls, walls_block

NO_GROUND, CELLS, FOOTPRINTS = range(3)


def ground_for(dim: int) -> int:
    return CELLS if dim <= MAX_DIM else FOOTPRINTS


class Sight(Struct):
    rules: Record
    space: Space
    cells: Cells
    footprints: Footprints
    walls: Walls


@shared
def visible(sight: Sight, start: Floats, end: Floats) -> bool:
    return fraction_on_ground(sight, start, end) == 1 and not walls_block(sight.walls, start, end)


@inline
def fraction_on_ground(sight: Sight, start: Floats, end: Floats) -> float:
    if sight.rules.ground == CELLS:
        return fraction_on_cells(sight.cells, sight.space, start, end)
    if sight.rules.ground == FOOTPRINTS:
        return fraction_on_footprints(sight.footprints, sight.space, start, end)
    return 1.0


@inline
def tread(sight: Sight, start: Floats, end: Floats) -> None:
    if sight.rules.ground == CELLS:
        tread_cells(sight.cells, sight.space, start, end)
    elif sight.rules.ground == FOOTPRINTS:
        leave_footprints(sight.footprints, sight.space, start, end)
