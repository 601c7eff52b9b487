"""A binary heap of nodes. A node that gets cheaper is pushed again, and its old entry ignored."""

import numpy as np

from trodden_service.core.arrays import Records
from trodden_service.core.jit import inline
from trodden_service.core.navigation.graph import Graph
from trodden_service.core.navigation.records import Record, layout, record
from trodden_service.core.navigation.structs import Struct

ENTRY = layout(key="f8", node="i8")
FILL = layout(size="i8")


class Heap(Struct):
    fill: Record
    entries: Records


def new_heap(graph: Graph) -> Heap:
    """Room for the worst case. The pages that are never touched cost no memory."""
    return Heap(record(FILL), np.empty(2 * (len(graph.edges) + len(graph.nodes)) + 16, ENTRY))


@inline
def push(heap: Heap, key: float, node: int) -> None:
    heap.fill.size += 1
    _rise(heap.entries, heap.fill.size - 1, key, node)


@inline
def pop(heap: Heap) -> tuple[float, int]:
    entries = heap.entries
    key, node = entries[0].key, entries[0].node
    heap.fill.size -= 1
    last, place = heap.fill.size, 0
    # The last entry belongs near the bottom, so the gap sinks all the way, with nothing to predict.
    while 2 * place + 2 < last:
        child = 2 * place + 1
        child += entries[np.uint64(child + 1)].key < entries[np.uint64(child)].key
        entries[np.uint64(place)] = entries[np.uint64(child)]
        place = child
    if 2 * place + 1 < last and entries[2 * place + 1].key < entries[last].key:
        entries[place], place = entries[2 * place + 1], 2 * place + 1
    _rise(entries, place, entries[last].key, entries[last].node)
    return key, node


@inline
def _rise(entries: Records, place: int, key: float, node: int) -> None:
    while place > 0 and entries[(place - 1) >> 1].key > key:
        entries[place] = entries[(place - 1) >> 1]
        place = (place - 1) >> 1
    entries[place].key, entries[place].node = key, node
