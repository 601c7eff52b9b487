"""A judge of routes that knows nothing of the map: only the heights of the level's floors."""

from itertools import pairwise, product

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from trodden_service.core.arrays import Floats, Ints
from trodden_service.experiments.game_world.level import (
    NO_SECTOR,
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    STEP_HEIGHT,
    Level,
)

CELL = 8.0
SLACK = 2  # cells: how far a waypoint may be from the floor that it belongs to
OCTILE = 1.09  # the most by which a way through cells is longer than a straight line


class Floors:
    def __init__(self, level: Level) -> None:
        self._origin = level.lines.min(axis=(0, 1)) - PLAYER_WIDTH
        sectors = level.sectors
        has_room = sectors["ceiling"] - sectors["floor"] >= PLAYER_HEIGHT
        floors = np.append(np.where(has_room, sectors["floor"], -np.inf), -np.inf)
        under = floors[_sector_of_each_cell((level.lines - self._origin) / CELL, level.beside)]
        # A player stands on the highest floor that any part of it is over.
        standing = maximum_filter(under, int(PLAYER_WIDTH / CELL) + 1)
        self.heights: Floats = np.where(np.isfinite(under), standing, np.nan)  # [x, y]
        (left, bottom), (right, top) = self._origin, self._origin + CELL * np.array(under.shape)
        self.extent = left, right, bottom, top
        self._moves = _moves(self.heights)

    def climbs_a_ledge(self, waypoints: Floats) -> bool:
        """Whether some leg neither goes down nor can be walked."""
        return any(
            end[2] >= start[2] and not self._is_walkable(start, end)
            for start, end in pairwise(waypoints)
        )

    def _is_walkable(self, start: Floats, end: Floats) -> bool:
        """All but straight, and with no step too high to take."""
        longest = OCTILE * np.hypot(*(end - start)[:2]) / CELL + 4 * SLACK
        lengths = dijkstra(self._moves, indices=self._cell_under(start), limit=longest)
        return bool(np.isfinite(lengths[self._cell_under(end)]))

    def _cell_under(self, point: Floats) -> int:
        """Of the cells around a point, the one whose floor is nearest to it."""
        place = (point[:2] - self._origin) / CELL
        around = place.astype(int) + np.array(list(product(range(-SLACK, SLACK + 1), repeat=2)))
        off_level = np.abs(self.heights[*around.T] - point[2])
        gaps = off_level + np.linalg.norm(around + 0.5 - place, axis=1)
        return int(np.ravel_multi_index(around[np.nanargmin(gaps)], self.heights.shape))


def _sector_of_each_cell(lines: Floats, beside: Ints) -> Ints:
    """Going along x, each line crossed changes the sector from one side's to the other's."""
    changes = np.zeros((lines.max(axis=(0, 1)) + PLAYER_WIDTH / CELL).astype(int), np.int64)
    for ((x0, y0), (x1, y1)), (right, left) in zip(lines - 0.5, beside, strict=True):
        rows = np.arange(np.ceil(min(y0, y1)), np.ceil(max(y0, y1)), dtype=int)
        if len(rows):
            columns = np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0)).astype(int)
            changes[columns, rows] += right - left if y1 > y0 else left - right
    changes[0] = NO_SECTOR
    return changes.cumsum(axis=0)


def _moves(heights: Floats) -> csr_array:
    """From each cell to those of its eight neighbours that are lower, or at most a step higher."""
    flat, cells = heights.ravel(), np.flatnonzero(np.isfinite(heights))
    shifts = np.array([shift for shift in product((-1, 0, 1), repeat=2) if any(shift)])
    neighbours = cells[:, None] + shifts @ (heights.shape[1], 1)
    row, way = np.nonzero(flat[neighbours] - flat[cells, None] <= STEP_HEIGHT)
    ends = cells[row].astype(np.int32), neighbours[row, way].astype(np.int32)
    return csr_array((np.hypot(*shifts[way].T), ends), shape=(flat.size, flat.size))
