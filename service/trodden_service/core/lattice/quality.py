"""How well a lattice fits what it has observed."""

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.lattice.layout import Lattice
from trodden_service.core.lattice.matching import nearest_nodes


def errors(lattice: Lattice, positions: Floats) -> tuple[float | None, float | None]:
    """The quantisation error and the topographic error, each None where it is undefined.

    The first is the mean distance to the BMU. The second is the share of positions whose two
    nearest nodes do not touch in the lattice, not even at a corner.
    """
    if not len(positions):
        return None, None
    nodes, distances = nearest_nodes(lattice, positions, 2)
    quantisation = float(distances[:, 0].mean())
    if len(lattice.visits) == 1:
        return quantisation, None
    places = np.array(np.unravel_index(nodes, lattice.shape))
    apart = np.abs(places[..., 0] - places[..., 1]).max(axis=0) > 1
    return quantisation, float(apart.mean())
