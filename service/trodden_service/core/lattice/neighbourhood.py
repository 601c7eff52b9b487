"""The Gaussian over the lattice by which a BMU drags its neighbours along."""

import math

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline

_NEGLIGIBLE = 1e-17  # a smaller pull is lost in the rounding of a weight


@inline
def gaussian(
    shape: Ints, centre: int, sharpness: float, unit_sides: bool, profile: Floats, heights: Floats
) -> tuple[int, int]:
    """Write exp(−sharpness ℓ²) to `heights`, and return the span of nodes where it matters.

    ℓ is the distance from `centre` in lattice steps. With `unit_sides`, each side has length 1
    and ℓ is the root mean square over the axes. The Gaussian is a product over the axes, so it is
    built from the last axis outwards, each one repeating the block before it.
    """
    heights[0] = 1.0
    block, start, stop = 1, 0, 1
    for axis in range(len(shape) - 1, -1, -1):
        side = shape[axis]
        centre, middle = divmod(centre, side)
        step = 1 / (max(side - 1, 1) ** 2 * len(shape)) if unit_sides else 1.0
        reach = _fill_profile(profile, side, sharpness * step)
        start, stop = max(middle - reach, 0), min(middle + reach + 1, side)
        first, last = (start, stop) if axis == 0 else (0, side)
        for place in range(last - 1, first - 1, -1):
            height = profile[abs(place - middle)] if start <= place < stop else 0.0
            for node in range(block):
                heights[np.uint64(place * block + node)] = height * heights[node]
        start, stop, block = start * block, stop * block, block * side
    return start, stop


@inline
def _fill_profile(profile: Floats, side: int, sharpness: float) -> int:
    """Write exp(−sharpness n²) for n = 0, 1, …, and return the last n that matters."""
    decay = math.exp(-sharpness)
    height, ratio = 1.0, decay
    for offset in range(side):
        if height < _NEGLIGIBLE:
            return offset - 1
        profile[offset] = height
        height *= ratio
        ratio *= decay * decay
    return side - 1
