"""The arrays and settings of a lattice map, as the kernels take them."""

from typing import NamedTuple

import numpy as np

from trodden_service.core.arrays import Flags, Floats, Ints, Records

SAMPLE_ROWS = 2048
LINE = 8  # floats in a cache line

CLOCK = np.dtype(
    [
        ("observations", "<i8"),
        ("episodes", "<i8"),
        ("out_of_bounds", "<i8"),
        ("draws", "<i8"),  # random numbers used by exploration
        ("farthest", "<f8"),  # from any input to any node, for Rougier's DSOM
    ]
)

SOM, DSOM, ROUGIER_DSOM = range(3)


class Lattice(NamedTuple):
    """Nodes are numbered in row-major order, and lie in the user's units."""

    shape: Ints
    low: Floats
    high: Floats
    scale: Floats  # what takes each axis of the box to length 1
    weights: Floats  # `aligned_rows(dim, nodes)`, so that loops over the nodes vectorise
    q: Floats  # (nodes, actions)
    visits: Ints
    clock: Records  # one CLOCK
    sample: Floats  # a uniform sample of the observations, on which errors are measured
    # What learning has changed: the span of nodes from [0] up to [1], and rows of the sample.
    changed_nodes: Ints
    changed_sample: Flags

    @property
    def positions(self) -> Floats:
        """A view of the weights, with a row for each node."""
        return self.weights.T[: len(self.visits)]


class Rule(NamedTuple):
    """How a lattice learns. A pair is a geometric schedule: its start, and log(end / start)."""

    form: int
    rate: tuple[float, float]
    width: tuple[float, float]  # a SOM's σ or a DSOM's η
    q_rate: tuple[float, float]
    discount: float
    episodes: float  # the length of the schedule; either may be infinite
    observations: float
    seed: int


class Steps(NamedTuple):
    """A batch of observations."""

    positions: Floats
    first: Flags
    actions: Ints  # -1 where the row is no transition
    rewards: Floats
    terminated: Flags


def aligned_rows(rows: int, length: int) -> Floats:
    """Zeros, with each row padded to start on a cache line, where vector loads are fastest."""
    size = rows * -(-length // LINE) * LINE
    memory = np.zeros(size + LINE)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + size].reshape(rows, -1)


def geometric(start: float, end: float) -> tuple[float, float]:
    return start, float(np.log(end / start))


def lattice_neighbours(shape: Ints) -> Ints:
    """For each node and lattice axis, the nodes before and after it, or itself at a border."""
    ids = np.arange(shape.prod()).reshape(shape)
    sides = [
        ids.take(np.arange(length) + step, axis, mode="clip")
        for axis, length in enumerate(shape)
        for step in (-1, 1)
    ]
    return np.stack(sides, axis=-1).reshape(ids.size, len(shape), 2)
