"""The nearest items found so far, in order.

Ties go to the lower id, so an answer does not depend on the order in which items are tried.
"""

import math

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.jit import inline

# While a search goes on, the distance is squared.
NEIGHBOUR = np.dtype([("node", "i8"), ("distance", "f8")], align=True)


@inline
def rank(found: Records, count: int, item: int, squared: float) -> int:
    """Insert an item among the first `count`, unless it falls off the end, and return the count."""
    place = count
    while place > 0:
        other = found[place - 1]
        if other.distance < squared or (other.distance == squared and other.node < item):
            break
        if place < len(found):
            found[place].node, found[place].distance = other.node, other.distance
        place -= 1
    if place < len(found):
        found[place].node, found[place].distance = item, squared
    return min(count + 1, len(found))


@inline
def take_roots(found: Records, count: int) -> None:
    for place in range(count):
        found[place].distance = math.sqrt(found[place].distance)


@inline
def report(found: Records, count: int, nodes: Ints, distances: Floats) -> None:
    """Those that were not found are -1, infinitely far away."""
    for place in range(len(nodes)):
        nodes[place] = found[place].node if place < count else -1
        distances[place] = found[place].distance if place < count else np.inf
