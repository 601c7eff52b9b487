"""Finding the best matching unit (BMU): the node nearest to an input, in the scaled box."""

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import inline, lean_kernel
from trodden_service.core.lattice.layout import Lattice
from trodden_service.core.scan import Scanner

_FEW = 16  # positions, for which laying the nodes out for a scan would cost more than it saves


def scaled(lattice: Lattice, positions: Floats) -> Floats:
    return np.multiply(positions - lattice.low, lattice.scale, order="C")


def nearest_nodes(lattice: Lattice, positions: Floats, k: int) -> tuple[Ints, Floats]:
    if k > 1 or len(positions) > _FEW:
        return Scanner(scaled(lattice, lattice.positions)).nearest(scaled(lattice, positions), k)
    nodes, distances = np.empty(len(positions), np.int64), np.empty(len(positions))
    match(lattice, positions, np.empty(len(lattice.visits)), nodes, distances)
    return nodes[:, None], distances[:, None]


@lean_kernel
def match(
    lattice: Lattice, positions: Floats, squares: Floats, nodes: Ints, distances: Floats
) -> None:
    for row in range(len(positions)):
        measure(lattice, positions, row, squares)
        nodes[row] = least(squares)
        distances[row] = np.sqrt(squares[nodes[row]])


@inline
def measure(lattice: Lattice, positions: Floats, row: int, squares: Floats) -> None:
    """Fill `squares` with the squared distance from one position to each node."""
    weights, dim = lattice.weights, len(lattice.weights)
    for axis in range(0, dim, 2):  # two axes in a pass halve the traffic through `squares`
        other = min(axis + 1, dim - 1)
        value, other_value = positions[row, axis], positions[row, other]
        scale, other_scale = lattice.scale[axis], lattice.scale[other] if other > axis else 0.0
        for node in range(len(squares)):
            square = ((value - weights[axis, node]) * scale) ** 2
            square += ((other_value - weights[other, node]) * other_scale) ** 2
            squares[node] = squares[node] + square if axis else square


@inline
def least(squares: Floats) -> int:
    """The first index of the minimum.

    Floats that are not negative sort as their bits do, and a minimum of integers vectorises.
    """
    smallest = np.float64(squares[0]).view(np.int64)
    for node in range(len(squares)):
        smallest = min(smallest, np.float64(squares[node]).view(np.int64))
    first = len(squares)
    for node in range(len(squares)):
        found = np.float64(squares[node]).view(np.int64) == smallest
        first = min(first, node if found else len(squares))
    return first
