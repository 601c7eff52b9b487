"""Occupancy maps of either format, and the room that they leave a robot."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from trodden.errors import InvalidInput
from trodden.protocol.navigation import Grid
from trodden_service.formats.movingai import read_movingai_map
from trodden_service.formats.rosmap import read_ros_map


def read_grid(path: Path) -> Grid:
    suffix = path.suffix.lower()
    if suffix in (".pgm", ".png"):
        raise InvalidInput(f"{path}: an image has no scale, so give the map's YAML file instead")
    return read_ros_map(path) if suffix in (".yaml", ".yml") else read_movingai_map(path)


def grow_walls(grid: Grid, robot_radius: float) -> Grid:
    """Block each cell that has any point within the radius of a wall, or of the grid's border."""
    if robot_radius == 0:
        return grid
    walled = np.pad(grid.blocked, 1, constant_values=True)
    # Once walls are a cell thicker, the distance between centres is the gap between cells.
    gaps = ndimage.distance_transform_edt(~ndimage.maximum_filter(walled, size=3))
    too_near = gaps[1:-1, 1:-1] * grid.resolution < robot_radius
    return grid.model_copy(update={"blocked": too_near})
