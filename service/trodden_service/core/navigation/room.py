"""Room in a map's arrays. A kernel stops before it could overflow one, and Python makes more."""

import math

from trodden_service.core.jit import inline
from trodden_service.core.navigation import cells, footprints
from trodden_service.core.navigation.graph import graph_with_room
from trodden_service.core.navigation.kdtree import tree_with_room
from trodden_service.core.navigation.records import Record, layout, record
from trodden_service.core.navigation.sight import CELLS, FOOTPRINTS, Sight
from trodden_service.core.navigation.stream import TRAIL_POINTS
from trodden_service.core.navigation.world import World

PIECE = 0.5  # in radii: a longer step is cut up
# The most that one piece can add, and how many pieces a kernel last asked room for.
BUDGET = layout(nodes="i8", edges="i8", tiles="i8", footprints="i8", spare="i8", wanted="i8")


def budget_for(rules: Record, sight: Sight) -> Record:
    dim, tolerance = int(sight.space["dim"]), float(rules["tolerance"])
    piece = PIECE * float(rules["radius"])
    # Over time each piece leaves at most two points of trail, and the spare covers those in hand.
    budget = record(BUDGET, nodes=3, edges=7, spare=2 * TRAIL_POINTS)
    if rules["ground"] == CELLS:
        # A tile is four or more cells wide, and a period can make cells half as wide.
        crossed = dim * (piece / cells.cell_side(dim, tolerance) / 2 + 1)
        budget["tiles"] = math.ceil(crossed) * 2**dim
    elif rules["ground"] == FOOTPRINTS:
        budget["footprints"] = math.ceil(piece / (footprints.SPACING * tolerance)) + 1
    return budget


@inline
def room_for(world: World, pieces: int) -> bool:
    """Whether the arrays can take the most that so many pieces could add."""
    budget, graph, sight = world.budget, world.graph, world.sight
    budget.wanted = pieces
    return bool(
        graph.size.nodes + budget.nodes * pieces + budget.spare <= len(graph.nodes)
        and graph.size.edges + budget.edges * pieces + budget.spare <= len(graph.edges)
        and sight.cells.lattice.tiles + budget.tiles * pieces <= len(sight.cells.tiles)
        and sight.footprints.track.count + budget.footprints * pieces < len(sight.footprints.points)
    )


def world_with_room(world: World) -> World:
    budget, size, sight = world.budget, world.graph.size, world.sight
    pieces = max(int(budget["wanted"]), 8)
    graph = graph_with_room(
        world.graph,
        size["nodes"] + budget["nodes"] * pieces + budget["spare"],
        size["edges"] + budget["edges"] * pieces + budget["spare"],
    )
    tiles = sight.cells.lattice["tiles"] + budget["tiles"] * pieces
    prints = sight.footprints.track["count"] + budget["footprints"] * pieces
    sight = sight.replace(
        cells=cells.cells_with_room(sight.cells, tiles),
        footprints=footprints.footprints_with_room(sight.footprints, prints),
    )
    index = tree_with_room(world.index, len(graph.nodes))
    return world.replace(graph=graph, index=index, sight=sight)
