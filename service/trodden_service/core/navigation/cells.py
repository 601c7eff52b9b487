"""Trodden ground in up to three dimensions: a sparse set of small cells, 64 to a tile.

A step marks the cells that it crosses and their face neighbours. A cell's side is
tolerance / √(dim + 3), which puts every point of a marked cell within the tolerance of a step.
"""

import math

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Records, roomy, with_room
from trodden_service.core.jit import helper, inline, lean_kernel, shared
from trodden_service.core.navigation.marks import Marks, mark, no_marks
from trodden_service.core.navigation.records import NONE, Record, layout, record
from trodden_service.core.navigation.space import Space, shift
from trodden_service.core.navigation.structs import Struct

MAX_DIM = 3

FACES = np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])

_STILL = 0, 0, np.inf, 0.0  # a ray along an axis that the map lacks

TILE = layout(x="<i8", y="<i8", z="<i8", bits="<i8")
# A flat lattice is a plane that does not wrap. Given that as a constant, the compiler does less.
LATTICE = layout(
    tiles="i8", flat="?", tile_log2="i8", density=("f8", MAX_DIM), around=("i8", MAX_DIM)
)


class Cells(Struct):
    lattice: Record
    tiles: Records
    slots: NDArray[np.int32]  # a hash table of tile numbers
    unsaved: Marks


def cell_side(dim: int, tolerance: float) -> float:
    return tolerance / (math.sqrt(dim + 3) * 1.005)


def new_cells(space: Space, tolerance: float, tiles: Records) -> Cells:
    density = space["scale"][:MAX_DIM] / cell_side(space["dim"], tolerance)
    period = space["period"][:MAX_DIM]
    wraps = np.isfinite(period)
    around = np.where(wraps, np.ceil(period * density), 0)  # a whole number of cells to a period
    lattice = record(
        LATTICE,
        tiles=len(tiles),
        flat=space["dim"] == 2 and not wraps.any(),
        tile_log2=2 if space["dim"] == 3 else 3,
        density=np.where(wraps, around / period, density),
        around=around,
    )
    return cells_with_room(
        Cells(lattice, tiles, np.zeros(0, np.int32), no_marks()), roomy(len(tiles))
    )


def cells_with_room(cells: Cells, count: int) -> Cells:
    tiles = with_room(cells.tiles, count)
    if len(cells.slots) > 2 * len(tiles):
        return cells.replace(tiles=tiles, unsaved=with_room(cells.unsaved, len(tiles) + 1))
    slots = np.full(4 << len(tiles).bit_length(), NONE, np.int32)
    grown = Cells(cells.lattice, tiles, slots, with_room(cells.unsaved, len(tiles) + 1))
    _rehash(grown)
    return grown


@lean_kernel
def _rehash(cells: Cells) -> None:
    for number in range(cells.lattice.tiles):
        tile = cells.tiles[number]
        cells.slots[_slot(cells, tile.x, tile.y, tile.z)] = number


@inline
def _slot(cells: Cells, x: int, y: int, z: int) -> int:
    """Where a tile is in the hash table, or else where it would go. Near tiles get near slots."""
    mask = len(cells.slots) - 1
    block = (x >> 2) * 0x2545F4914F6CDD1D + (y >> 2) * 0x5851F42D4C957F2D + z * 0x14057B7EF767814F
    slot = ((block >> 32) + (x & 3) + 4 * (y & 3)) & mask
    while cells.slots[slot] != NONE:
        tile = cells.tiles[cells.slots[slot]]
        if tile.x == x and tile.y == y and tile.z == z:
            break
        slot = (slot + 17) & mask
    return slot


@inline
def _locate(cells: Cells, flat: bool, x: int, y: int, z: int) -> tuple[int, int, int, int]:
    """A cell's tile, and its bit in that tile."""
    if not flat:
        around = cells.lattice.around
        x = x % around[0] if around[0] else x
        y = y % around[1] if around[1] else y
        z = z % around[2] if around[2] else z
    log2 = 3 if flat else cells.lattice.tile_log2
    within = (1 << log2) - 1
    bit = 1 << ((x & within) | (y & within) << log2 | (z & within) << 2 * log2)
    return x >> log2, y >> log2, z >> log2, bit


@inline
def is_marked(cells: Cells, flat: bool, x: int, y: int, z: int) -> bool:
    tile_x, tile_y, tile_z, bit = _locate(cells, flat, x, y, z)
    number = cells.slots[_slot(cells, tile_x, tile_y, tile_z)]
    return bool(number != NONE and cells.tiles[number].bits & bit != 0)


@inline
def _tread_cell(cells: Cells, flat: bool, dim: int, x: int, y: int, z: int) -> None:
    """Mark a cell and its face neighbours. Those in its own tile are marked in one go."""
    tile_x, tile_y, tile_z, bits = _locate(cells, flat, x, y, z)
    for face in range(1, 2 * dim + 1):
        other = _locate(cells, flat, x + FACES[face, 0], y + FACES[face, 1], z + FACES[face, 2])
        if (other[0] == tile_x) & (other[1] == tile_y) & (other[2] == tile_z):
            bits |= other[3]
        else:
            _mark_bits(cells, other[0], other[1], other[2], other[3])
    _mark_bits(cells, tile_x, tile_y, tile_z, bits)


@helper
def _mark_bits(cells: Cells, tile_x: int, tile_y: int, tile_z: int, bits: int) -> None:
    slot = _slot(cells, tile_x, tile_y, tile_z)
    if cells.slots[slot] == NONE:
        cells.slots[slot] = cells.lattice.tiles
        fresh = cells.tiles[cells.lattice.tiles]
        fresh.x, fresh.y, fresh.z = tile_x, tile_y, tile_z
        cells.lattice.tiles += 1
    tile = cells.tiles[cells.slots[slot]]
    if tile.bits & bits != bits:
        tile.bits |= bits
        mark(cells.unsaved, cells.slots[slot])


@inline
def _ray(
    cells: Cells, space: Space, axis: int, start: Floats, end: Floats
) -> tuple[int, int, float, float]:
    """Along one axis: the first cell, the direction, the first crossing and the time between."""
    if axis >= space.dim:
        return _STILL
    origin = start[axis] * cells.lattice.density[axis]
    span = shift(space, axis, start[axis], end[axis]) * cells.lattice.density[axis]
    cell = math.floor(origin)
    if abs(span) < 1e-200:
        return cell, 0, np.inf, 0.0
    interval = 1 / abs(span)
    if span > 0:
        return cell, 1, (cell + 1 - origin) * interval, interval
    return cell, -1, (origin - cell) * interval, interval


@inline
def _traverse(
    cells: Cells, space: Space, flat: bool, start: Floats, end: Floats, treading: bool
) -> float:
    """Visit the cells on a segment (Amanatides and Woo), to mark them or to find the first gap."""
    x, step_x, next_x, interval_x = _ray(cells, space, 0, start, end)
    y, step_y, next_y, interval_y = _ray(cells, space, 1, start, end)
    z, step_z, next_z, interval_z = _STILL if flat else _ray(cells, space, 2, start, end)
    time = 0.0
    while time < 1:
        if treading:
            _tread_cell(cells, flat, 2 if flat else space.dim, x, y, z)
        elif not is_marked(cells, flat, x, y, z):
            return time
        time = min(next_x, next_y, next_z)
        if time == next_x:
            x, next_x = x + step_x, next_x + interval_x
        elif time == next_y:
            y, next_y = y + step_y, next_y + interval_y
        else:
            z, next_z = z + step_z, next_z + interval_z
    return 1.0


@shared
def tread_cells(cells: Cells, space: Space, start: Floats, end: Floats) -> None:
    if cells.lattice.flat:
        _traverse(cells, space, True, start, end, True)
    else:
        _traverse(cells, space, False, start, end, True)


@shared
def fraction_on_cells(cells: Cells, space: Space, start: Floats, end: Floats) -> float:
    """How much of a segment lies on marked cells before it first leaves them."""
    if cells.lattice.flat:
        return _traverse(cells, space, True, start, end, False)
    return _traverse(cells, space, False, start, end, False)
