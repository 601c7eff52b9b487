"""The nearest items found so far.

Ties go to the lower id, so an answer does not depend on the order in which items are tried.
"""

import math
from typing import Any

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.jit import helper, inline

# Until `finish`, the distances are squared.
NEIGHBOUR = np.dtype([("node", "i8"), ("distance", "f8")], align=True)
FEW = 32  # so many are kept in order. More are kept as they come and, once full, as a heap.


@inline
def rank(found: Records, count: int, item: int, squared: float) -> int:
    """Add an item to the first `count`, dropping the farthest if need be. Return the new count."""
    if len(found) > FEW:
        return _add_to_heap(found, count, item, squared)
    place = count
    while place > 0 and is_beyond(found[place - 1], item, squared):
        if place < len(found):
            found[place] = found[place - 1]
        place -= 1
    if place < len(found):
        found[place].node, found[place].distance = item, squared
    return min(count + 1, len(found))


@inline
def farthest(found: Records) -> int:
    """Where the item is that would be dropped next, once there is no more room."""
    return 0 if len(found) > FEW else len(found) - 1


@inline
def to_beat(found: Records, count: int, otherwise: float) -> float:
    return float(found[farthest(found)].distance) if count == len(found) else otherwise


@inline
def is_beyond(entry: Any, item: int, squared: float) -> bool:
    return bool((entry.distance > squared) | ((entry.distance == squared) & (entry.node > item)))


@helper
def finish(found: Records, count: int) -> None:
    """Put the items in order, with their true distances."""
    if len(found) > FEW:
        _heapify(found[:count])
        for last in range(count - 1, 0, -1):
            item, squared = found[last].node, found[last].distance
            found[last] = found[0]
            _sink(found[:last], 0, item, squared)
    for place in range(count):
        found[place].distance = math.sqrt(found[place].distance)


@helper
def _add_to_heap(found: Records, count: int, item: int, squared: float) -> int:
    if count == len(found):
        if is_beyond(found[0], item, squared):
            _sink(found, 0, item, squared)
        return count
    found[count].node, found[count].distance = item, squared
    if count + 1 == len(found):
        _heapify(found)
    return count + 1


@helper
def _heapify(heap: Records) -> None:
    for place in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, place, heap[place].node, heap[place].distance)


@helper
def _sink(heap: Records, place: int, item: int, squared: float) -> None:
    """Put an item at this place, or as far below it as it belongs. The farthest is on top."""
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap):
            child += is_beyond(heap[child + 1], heap[child].node, heap[child].distance)
        if not is_beyond(heap[child], item, squared):
            break
        heap[place] = heap[child]
        place = child
    heap[place].node, heap[place].distance = item, squared


@inline
def report(found: Records, count: int, nodes: Ints, distances: Floats) -> None:
    """Those that were not found are -1, infinitely far away."""
    for place in range(len(nodes)):
        nodes[place] = found[place].node if place < count else -1
        distances[place] = found[place].distance if place < count else np.inf
