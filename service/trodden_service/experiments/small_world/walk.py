"""A random walk around the T, which turns a little at each step and anywhere at a wall."""

from math import cos, sin

import numpy as np

from trodden.gym import T_WALLS
from trodden_service.core.arrays import Floats
from trodden_service.core.jit import inline, lean_kernel

_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
WALLS = np.concatenate([T_WALLS, np.stack([_SQUARE, np.roll(_SQUARE, -1, axis=0)], axis=1)])

START = (0.1, 0.1)
TURN = 0.2  # radians: the standard deviation at each step
REBOUND = 100.0  # times a turn, which makes any heading as likely as any other


def random_walk(rng: np.random.Generator, stride: float, steps: int) -> Floats:
    boxes = np.sort(WALLS, axis=1)  # the walls run along the axes, so each is a box of no width
    positions = np.empty((steps, 2))
    _walk(boxes, stride, rng.normal(0, TURN, steps), positions)
    return positions


@lean_kernel
def _walk(boxes: Floats, stride: float, turns: Floats, positions: Floats) -> None:
    (x, y), heading, is_blocked = START, 0.0, True
    for row, turn in enumerate(turns):
        heading += REBOUND * turn if is_blocked else turn
        to_x, to_y = x + stride * cos(heading), y + stride * sin(heading)
        is_blocked = _meets(boxes, min(x, to_x), min(y, to_y), max(x, to_x), max(y, to_y))
        if not is_blocked:
            x, y = to_x, to_y
        positions[row, 0], positions[row, 1] = x, y


@inline
def _meets(boxes: Floats, left: float, bottom: float, right: float, top: float) -> bool:
    for box in boxes:
        if left <= box[1, 0] and right >= box[0, 0] and bottom <= box[1, 1] and top >= box[0, 1]:
            return True
    return False
