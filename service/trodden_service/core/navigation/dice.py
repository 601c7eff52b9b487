"""Random numbers for the kernels."""

import numpy as np

from trodden_service.core.jit import inline
from trodden_service.core.navigation.records import Record, layout
from trodden_service.core.splitmix import STEP, fraction, scramble

DICE = layout(state="u8")


@inline
def seed_dice(dice: Record, seed: int, occasion: int) -> None:
    """Each node and each episode draws from its own sequence, so no random state is stored."""
    dice.state = scramble(scramble(np.uint64(seed) + np.uint64(1)) + np.uint64(occasion))


@inline
def uniform(dice: Record) -> float:
    dice.state += STEP
    return fraction(dice.state)


@inline
def one_of(dice: Record, count: int) -> int:
    return int(uniform(dice) * count)
