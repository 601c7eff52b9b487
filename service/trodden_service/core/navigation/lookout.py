"""The nearest nodes that a point can see."""

import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.jit import lean_kernel, shared
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.search import gather_nearest
from trodden_service.core.navigation.sight import visible
from trodden_service.core.navigation.world import World
from trodden_service.core.ranking import farthest, finish, is_beyond, rank, report, to_beat

# The most nodes that a search looks at
CANDIDATES = 2048
GROWTH_CANDIDATES = 32
FIRST_CANDIDATES = 8


@shared
def nearest_visible(world: World, point: Floats, wanted: int, reach: float, most: int) -> int:
    """Put the nearest nodes that a point sees first in `world.found`, and return their number.

    Only the `most` nearest are looked at, in rings that widen until enough are in sight.
    """
    seen, count, width = world.found[:wanted], 0, max(wanted, FIRST_CANDIDATES)
    rim_node, rim = NONE, -1.0  # of the last ring
    while True:
        candidates = world.found[wanted : wanted + width]
        gathered = gather_nearest(world.index, world.space, point, reach, candidates)
        for candidate in candidates[:gathered]:
            if (
                is_beyond(candidate, rim_node, rim)
                and candidate.distance <= to_beat(seen, count, np.inf)
                and visible(world.sight, point, world.graph.positions[candidate.node])
            ):
                count = rank(seen, count, candidate.node, candidate.distance)
        if count == wanted or gathered < width or width >= most:
            finish(seen, count)
            return count
        outermost = candidates[farthest(candidates)]
        rim_node, rim = outermost.node, outermost.distance
        # Gathering all that is within a reach needs no ranking, and is quicker than more rings.
        width = most if reach < np.inf and width >= GROWTH_CANDIDATES else min(4 * width, most)


@lean_kernel
def nearest_visible_to_each(world: World, points: Floats, nodes: Ints, distances: Floats) -> None:
    for row in range(len(points)):
        count = 0
        if visible(world.sight, points[row], points[row]):
            count = nearest_visible(world, points[row], nodes.shape[1], np.inf, CANDIDATES)
        report(world.found, count, nodes[row], distances[row])
