"""Values between the nodes, after Göppert and Rosenstiel (1997).

Calba et al. only outline those schemes, so the formulas are a reconstruction.
"""

from functools import cached_property

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import lean_kernel
from trodden_service.core.lattice.layout import Lattice
from trodden_service.core.lattice.matching import least, measure, nearest_nodes, scaled
from trodden_service.core.parallel import in_parallel

# Ridges, as shares of the trace. The floor keeps slopes finite where a lattice has collapsed.
_I_SOM_RIDGE = 1e-12
_CI_SOM_RIDGE = 1e-3
_RIDGE_FLOOR = 1e-18
_VALUES_PER_CHUNK = 1_000_000


class Interpolator:
    """The Q-values of a lattice at any position. It is valid until the lattice learns again."""

    def __init__(self, lattice: Lattice, neighbours: Ints) -> None:
        self._lattice = lattice
        self._neighbours = neighbours

    def bmu(self, positions: Floats) -> Floats:
        """The values of the nearest node."""
        return self._lattice.q[self._bmus(positions)]

    def i_som(self, positions: Floats) -> Floats:
        """The plane through the BMU and, on each lattice axis, its neighbour nearer the input."""
        values = np.empty((len(positions), self._lattice.q.shape[1]))
        for rows in self._chunks(len(positions)):
            values[rows] = self._on_planes(positions[rows])
        return values

    def ci_som(self, positions: Floats) -> Floats:
        """Every node's own plane, weighted by inverse distance to the fourth power."""
        return self._blended(positions, self._slopes)

    def shepard(self, positions: Floats) -> Floats:
        """Every node's values, weighted by inverse distance to the fourth power."""
        return self._blended(positions, np.empty((*self._lattice.q.shape, 0)))

    def _bmus(self, positions: Floats) -> Ints:
        return nearest_nodes(self._lattice, positions, 1)[0][:, 0]

    def _on_planes(self, positions: Floats) -> Floats:
        bmus, points = self._bmus(positions), scaled(self._lattice, positions)
        sides = self._neighbours[bmus]
        squares = np.square(self._nodes[sides] - points[:, None, None]).sum(axis=-1)
        squares[sides == bmus[:, None, None]] = np.inf
        nearer = np.where(squares[..., 0] <= squares[..., 1], sides[..., 0], sides[..., 1])
        rises, inverse = self._fit(bmus, nearer, _I_SOM_RIDGE)
        coordinates = inverse @ (points - self._nodes[bmus])[..., None]
        values: Floats = self._lattice.q[bmus] + (coordinates * rises).sum(axis=1)
        return values

    @cached_property
    def _nodes(self) -> Floats:
        return scaled(self._lattice, self._lattice.positions)

    @cached_property
    def _slopes(self) -> Floats:
        """For each node and action, the least-squares gradient over its lattice neighbours."""
        count, dim = self._nodes.shape
        slopes = np.empty((*self._lattice.q.shape, dim))
        ids, around = np.arange(count), self._neighbours.reshape(count, -1)
        for rows in self._chunks(count):
            rises, inverse = self._fit(ids[rows], around[rows], _CI_SOM_RIDGE)
            slopes[rows] = rises.mT @ inverse * self._lattice.scale
        return slopes

    def _fit(self, centres: Ints, others: Ints, ridge: float) -> tuple[Floats, Floats]:
        """How Q rises along each centre's edges, and what turns an offset into shares of them."""
        edges = self._nodes[others] - self._nodes[centres, None]
        gram = edges @ edges.mT
        damping = ridge * np.trace(gram, axis1=1, axis2=2) + _RIDGE_FLOOR
        gram += damping[:, None, None] * np.eye(others.shape[1])
        rises = self._lattice.q[others] - self._lattice.q[centres, None]
        return rises, np.asarray(np.linalg.solve(gram, edges), np.float64)

    def _chunks(self, rows: int) -> list[slice]:
        width = max(len(self._lattice.weights), self._lattice.q.shape[1])
        step = _VALUES_PER_CHUNK // (self._neighbours[0].size * width)
        return [slice(start, start + step) for start in range(0, rows, step)]

    def _blended(self, positions: Floats, slopes: Floats) -> Floats:
        q = self._lattice.q
        values = np.zeros((len(positions), q.shape[1]))

        def work(rows: slice) -> None:
            _blend(self._lattice, slopes, positions[rows], np.empty(len(q)), values[rows])

        in_parallel(work, len(positions), _VALUES_PER_CHUNK // (q.size + slopes.size))
        return values


@lean_kernel
def _blend(
    lattice: Lattice, slopes: Floats, positions: Floats, squares: Floats, values: Floats
) -> None:
    for row in range(len(positions)):
        measure(lattice, positions, row, squares)
        nearest = squares[least(squares)]
        total = 0.0
        for node in range(len(squares)):
            # Relative to the nearest node's, no weight overflows, even on a node.
            share = 1.0 if squares[node] == nearest else (nearest / squares[node]) ** 2
            total += share
            for action in range(values.shape[1]):
                value = lattice.q[node, action]
                for axis in range(slopes.shape[2]):
                    offset = positions[row, axis] - lattice.weights[axis, node]
                    value += slopes[node, action, axis] * offset
                values[row, action] += share * value
        for action in range(values.shape[1]):
            values[row, action] /= total
