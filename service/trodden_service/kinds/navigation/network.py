"""A ready-made graph, as the stored arrays of a map."""

import numpy as np

from trodden.errors import InvalidInput
from trodden.protocol.navigation import Network
from trodden_service.core.navigation.saving import blank_state
from trodden_service.core.navigation.space import shifts
from trodden_service.core.state import State
from trodden_service.kinds.navigation.geometry import Geometry


def network_state(network: Network, geometry: Geometry, dim: int) -> State:
    positions = geometry.places(network.positions)
    if len(network.edges) and network.edges.shape[1] != 2:
        raise InvalidInput("each of the edges must be a pair of rows of positions")
    ends = network.edges.reshape(-1, 2)
    one_way = np.zeros(len(ends), np.bool_) if network.one_way is None else network.one_way
    if len(one_way) != len(ends):
        raise InvalidInput(f"one_way has {len(one_way)} rows, but edges has {len(ends)}")
    for edge in np.flatnonzero(((ends < 0) | (ends >= len(positions))).any(axis=1))[:1]:
        raise InvalidInput(
            f"edge {edge} names a node that is not among the {len(positions)} positions"
        )
    for edge in np.flatnonzero(ends[:, 0] == ends[:, 1])[:1]:
        raise InvalidInput(f"edge {edge} leads from a node to itself")

    # The graph holds one edge for each pair of nodes, so repeats and opposites merge.
    _, kept, pair = np.unique(
        np.sort(ends) @ [len(positions), 1], return_index=True, return_inverse=True
    )
    two_way = np.zeros(len(ends), np.bool_)
    two_way[kept[pair][~one_way | (ends[:, 0] != ends[kept[pair], 0])]] = True
    kept.sort()

    state = blank_state(dim, len(positions), len(kept))
    state["nodes"]["position"], state["node_details"]["pinned"] = positions, True
    edges = state["edges"]
    (edges["source"], edges["target"]), edges["one_way"] = ends[kept].T, ~two_way[kept]
    ways = shifts(geometry.space, positions[edges["source"]], positions[edges["target"]])
    edges["length"] = np.linalg.norm(ways * geometry.space["scale"][:dim], axis=1)
    return state
