"""Generated mazes in two or three dimensions, and walks through them, for a radius of 1."""

import itertools

import numba
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

VOXEL = 0.5  # and so the thickness of the walls
NODES_IN_A_ROOM = 43  # of a floor plan


def maze(rooms, room_voxels=7, seed=0, loops=0.1):
    """Blocked voxels, indexed [x, y] or [x, y, z]. Most rooms are joined in only one way."""
    random, pitch = np.random.default_rng(seed), room_voxels + 1
    blocked = np.ones([count * pitch + 1 for count in rooms], bool)
    joined = DisjointSet(np.ndindex(*rooms))
    walls = list(itertools.product(np.ndindex(*rooms), range(len(rooms))))
    for place in random.permutation(len(walls)):
        room, axis = walls[place]
        inside = [slice(at * pitch + 1, (at + 1) * pitch) for at in room]
        blocked[tuple(inside)] = False
        other = tuple(at + (each == axis) for each, at in enumerate(room))
        if other[axis] < rooms[axis] and (joined.merge(room, other) or random.random() < loops):
            inside[axis] = other[axis] * pitch
            blocked[tuple(inside)] = False
    return blocked


def floor_plan(nodes, seed=5):
    """A grid, as `set_walls` takes it, that about so many nodes cover."""
    rooms = round((nodes / NODES_IN_A_ROOM) ** 0.5)
    return {"blocked": maze((rooms, rooms), 15, seed, loops=0.4).T, "resolution": VOXEL}


def covered(world, name, grid, radius):
    chart = world.create_map(name, dim=2, radius=radius, visibility="walls")
    chart.set_walls(grid=grid)
    chart.cover()
    return chart


def walls_of(blocked):
    """The faces between free and blocked voxels, as the keywords of `set_walls`."""
    dim, faces = blocked.ndim, []
    for axis in range(dim):
        corners = np.argwhere(np.diff(blocked, axis=axis)) + np.eye(dim)[axis]
        sides = np.delete(np.eye(dim), axis, 0)
        faces.append(corners[:, None] + [np.zeros(dim), *sides])
        if dim == 3:
            faces.append(corners[:, None] + [sides.sum(axis=0), *sides])
    return {"segments" if dim == 2 else "triangles": np.concatenate(faces) * VOXEL}


def wander(blocked, steps, step=0.1, turning=0.1, seed=0):
    """A walk whose heading wavers by `turning` at each step, and that bounces off walls."""
    kicks = np.random.default_rng(seed).normal(size=(steps, blocked.ndim))
    strides = np.array(blocked.strides)
    return _wander(blocked.ravel(), strides, kicks, step, turning)


@numba.njit
def _wander(blocked, strides, kicks, step, turning):
    steps, dim = kicks.shape
    path, heading = np.full((steps, dim), 2 * VOXEL + 0.01), np.zeros(dim)
    for row in range(1, steps):
        length = 0.0
        for axis in range(dim):
            heading[axis] += turning * kicks[row, axis]
            length += heading[axis] ** 2
        for axis in range(dim):
            heading[axis] /= length**0.5
            path[row, axis] = path[row - 1, axis] + step * heading[axis]
        # Every corner of the step's box must be free, so that no step cuts a wall's corner.
        for corner in range(2**dim):
            voxel = 0
            for axis in range(dim):
                voxel += int(path[row - (corner >> axis & 1), axis] / VOXEL) * strides[axis]
            if blocked[voxel]:
                for axis in range(dim):
                    path[row, axis], heading[axis] = path[row - 1, axis], kicks[row, axis] * 1e3
                break
    return path
