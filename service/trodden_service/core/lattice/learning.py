"""Online learning, by equations 1 to 3 of Calba, Dutech and Fix (2021)."""

import math
from typing import NamedTuple

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.lattice.draws import draw
from trodden_service.core.lattice.layout import (
    LINE,
    ROUGIER_DSOM,
    SOM,
    Lattice,
    Rule,
    Steps,
    aligned_rows,
)
from trodden_service.core.lattice.matching import least, measure
from trodden_service.core.lattice.neighbourhood import gaussian


class Scratch(NamedTuple):
    target: Floats  # (1, dim): the input, held within the box
    squares: Floats  # from the input to each node
    pulls: Floats  # the share of the way that each node moves
    profile: Floats

    @classmethod
    def of(cls, lattice: Lattice) -> "Scratch":
        nodes, dim = lattice.positions.shape
        return cls(np.empty((1, dim)), *aligned_rows(3, nodes)[:, :nodes])


@lean_kernel
def learn(
    lattice: Lattice, rule: Rule, scratch: Scratch, steps: Steps, previous: int, nodes: Ints
) -> None:
    """Learn from each row in turn, and write its BMU to `nodes`. `previous` is the BMU before."""
    clock = lattice.clock[0]
    for row in range(len(nodes)):
        clock["episodes"] += steps.first[row]
        done = progress(lattice, rule)
        measure(lattice, steps.positions, row, scratch.squares)
        bmu = least(scratch.squares)
        if steps.actions[row] >= 0:
            _q_update(lattice, rule, done, steps, row, previous, bmu)
        if _hold_within_box(lattice, steps.positions, row, scratch.target):
            clock["out_of_bounds"] += 1
            measure(lattice, scratch.target, 0, scratch.squares)
        _adapt(lattice, rule, done, scratch, bmu)
        _keep_sample(lattice, rule.seed, steps.positions, row)
        lattice.visits[bmu] += 1
        clock["observations"] += 1
        nodes[row] = previous = bmu


@inline
def progress(lattice: Lattice, rule: Rule) -> float:
    """How much of the schedule is behind, from 0 to 1. The episode under way does not count."""
    clock = lattice.clock[0]
    by_episodes = (clock["episodes"] - 1) / rule.episodes
    return float(min(max(by_episodes, clock["observations"] / rule.observations), 1.0))


@inline
def _scheduled(schedule: tuple[float, float], done: float) -> float:
    return schedule[0] * math.exp(schedule[1] * done)


@inline
def _q_update(
    lattice: Lattice, rule: Rule, done: float, steps: Steps, row: int, previous: int, bmu: int
) -> None:
    """Equation 1. Only a terminal state has no future: a timeout still bootstraps."""
    q, action, target = lattice.q, steps.actions[row], steps.rewards[row]
    if not steps.terminated[row]:
        best = -math.inf
        for choice in range(q.shape[1]):
            best = max(best, q[bmu, choice])
        target += rule.discount * best
    q[previous, action] += _scheduled(rule.q_rate, done) * (target - q[previous, action])
    _note_change(lattice, previous, previous + 1)


@inline
def _adapt(lattice: Lattice, rule: Rule, done: float, scratch: Scratch, bmu: int) -> None:
    """Move the BMU and its neighbours towards the input.

    SOM, equation 2:   w += ε h (x − w),           h = exp(−ℓ² / 2σ²)
    DSOM, equation 3:  w += ε ‖x − w‖ h (x − w),   h = exp(−ℓ² / η² ‖x − w_bmu‖²)
    """
    target, squares, pulls, profile = scratch
    rate, width = _scheduled(rule.rate, done), _scheduled(rule.width, done)
    rougier = rule.form == ROUGIER_DSOM
    unit = _farthest(lattice, squares) if rougier else 1.0
    _note_change(lattice, bmu, bmu + 1)
    if rule.form != SOM and squares[bmu] == 0:
        return
    sharpness = 1 / (width**2 * (2.0 if rule.form == SOM else squares[bmu] / unit**2))
    start, stop = gaussian(lattice.shape, bmu, sharpness, rougier, profile, pulls)
    for node in range(start - start % LINE, start):  # these stay, but keep the loops aligned
        pulls[node] = 0.0
    span = range(np.uint64(start - start % LINE), np.uint64(stop))  # unsigned, to vectorise
    if rule.form != SOM:
        for node in span:  # in many dimensions ε ‖x − w‖ can exceed 1, and would overshoot
            pulls[node] *= min(math.sqrt(squares[node]) / unit, 1 / rate)
    for axis in range(len(lattice.weights)):
        value = target[0, axis]
        for node in span:
            weight = lattice.weights[axis, node]
            lattice.weights[axis, node] = weight + rate * pulls[node] * (value - weight)
    _note_change(lattice, start, stop)


@inline
def _farthest(lattice: Lattice, squares: Floats) -> float:
    largest = 0.0
    for node in range(len(squares)):
        largest = max(largest, squares[node])
    clock = lattice.clock[0]
    clock["farthest"] = max(clock["farthest"], math.sqrt(largest))
    return float(clock["farthest"])


@inline
def _hold_within_box(lattice: Lattice, positions: Floats, row: int, target: Floats) -> bool:
    """Clip a position and say whether it moved. Unclipped, one outlier would wreck the map."""
    moved = False
    for axis in range(positions.shape[1]):
        target[0, axis] = min(max(positions[row, axis], lattice.low[axis]), lattice.high[axis])
        moved |= target[0, axis] != positions[row, axis]
    return moved


@inline
def _keep_sample(lattice: Lattice, seed: int, positions: Floats, row: int) -> None:
    """Reservoir sampling, on a sequence of draws apart from exploration's."""
    seen, size = lattice.clock[0]["observations"], len(lattice.sample)
    slot = seen if seen < size else int(draw(~seed, seen) * (seen + 1))
    if slot < size:
        lattice.changed_sample[slot] = True
        for axis in range(positions.shape[1]):
            lattice.sample[slot, axis] = positions[row, axis]


@inline
def _note_change(lattice: Lattice, start: int, stop: int) -> None:
    span = lattice.changed_nodes
    span[0], span[1] = min(span[0], start), max(span[1], stop)
