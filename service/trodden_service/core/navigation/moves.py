"""The moves that are open from a position, and what each costs."""

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import lean_kernel
from trodden_service.core.navigation.access import Access, find_access
from trodden_service.core.navigation.fields import Field, edge_cost
from trodden_service.core.navigation.graph import Graph, first_half, head, next_half, runs_this_way
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.world import World


@lean_kernel
def locate(world: World, access: Access, positions: Floats, nodes: Ints) -> None:
    """The node that each position counts as being at: its nearest way onto the graph."""
    for row in range(len(positions)):
        find_access(world, positions[row], True, access)
        nodes[row] = access.doors[0].node if access.state.doors else NONE


@lean_kernel
def list_moves(graph: Graph, nodes: Ints, halves: Ints, ends: Ints) -> None:
    """List the halves that leave each node, as far as they fit, and where each node's end."""
    count = 0
    for row, node in enumerate(nodes):
        half = NONE if node == NONE else first_half(graph, node)
        while half != NONE:
            if runs_this_way(graph, half) and graph.edges[half >> 1].cost < np.inf:
                if count < len(halves):
                    halves[count] = half
                count += 1
            half = next_half(graph, half)
        ends[row] = count


@lean_kernel
def cost_moves(graph: Graph, field: Field, halves: Ints, costs: Floats) -> None:
    for place, half in enumerate(halves):
        costs[place] = edge_cost(graph, field, half) + field.costs[head(graph, half), field.column]
