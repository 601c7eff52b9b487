"""Random numbers that depend only on a seed and a count, so that the count is all to store."""

import numpy as np

from trodden_service.core.jit import inline
from trodden_service.core.splitmix import STEP, fraction


@inline
def draw(seed: int, count: int) -> float:
    """The count-th number of the seed's SplitMix64 sequence, in [0, 1)."""
    return fraction(np.uint64(seed) + np.uint64(count + 1) * STEP)
