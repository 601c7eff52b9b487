"""SplitMix64: the n-th number of a sequence is `fraction(start + n * STEP)`."""

import numpy as np

from trodden_service.core.jit import inline

STEP = np.uint64(0x9E3779B97F4A7C15)


@inline
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def fraction(state: np.uint64) -> float:
    """The number in [0, 1) that a state stands for."""
    return float(scramble(state) >> np.uint64(11)) / 2**53
