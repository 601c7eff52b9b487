"""Choosing actions from Q-values."""

import math
from typing import NamedTuple

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.lattice.draws import draw
from trodden_service.core.lattice.layout import Lattice, Rule
from trodden_service.core.lattice.learning import progress


class Chooser(NamedTuple):
    """With chance `epsilon` any action, and otherwise a Boltzmann draw.

    Every policy is a case of this: uniform has epsilon 1, and greedy has temperature 0.
    """

    epsilon: float
    temperature: float
    uniform_until: float = 0.0  # the share of the schedule in which epsilon is 1


@lean_kernel
def choose(lattice: Lattice, rule: Rule, chooser: Chooser, q: Floats, actions: Ints) -> None:
    """Draw an action for each row of `q`."""
    epsilon = 1.0 if progress(lattice, rule) < chooser.uniform_until else chooser.epsilon
    clock = lattice.clock[0]
    for row in range(len(q)):
        coin, spin = draw(rule.seed, clock["draws"]), draw(rule.seed, clock["draws"] + 1)
        clock["draws"] += 2
        temperature = math.inf if coin < epsilon else chooser.temperature
        actions[row] = _boltzmann(q, row, temperature, spin)


@inline
def _boltzmann(q: Floats, row: int, temperature: float, spin: float) -> int:
    last = q.shape[1] - 1
    best = -math.inf
    for action in range(last + 1):
        best = max(best, q[row, action])
    total = 0.0
    for action in range(last + 1):
        total += _odds(q[row, action], best, temperature)
    reached = 0.0
    for action in range(last):
        reached += _odds(q[row, action], best, temperature)
        if spin * total < reached:
            return action
    return int(last)


@inline
def _odds(value: float, best: float, temperature: float) -> float:
    return 1.0 if value == best else math.exp((value - best) / temperature)
