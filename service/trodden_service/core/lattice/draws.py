"""Random numbers that depend only on a seed and a count, so that the count is all to store."""

import numpy as np

from trodden_service.core.jit import inline


@inline
def draw(seed: int, count: int) -> float:
    """The count-th number of the seed's SplitMix64 sequence, in [0, 1)."""
    bits = np.uint64(seed) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2**53
