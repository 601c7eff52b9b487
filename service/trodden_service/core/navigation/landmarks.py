"""Distances from a few far-flung nodes, which give A* its lower bounds.

Stale bounds would give wrong routes, so the table is mended before it is used. That is put off
until it would have paid for itself, and meanwhile A* goes by straight lines.
"""

import numpy as np

from trodden_service.core.arrays import Floats, Ints, with_room
from trodden_service.core.navigation.astar import LANDMARKS, NO_TABLE
from trodden_service.core.navigation.fields import NO_TOLLS, Field, sweep
from trodden_service.core.navigation.graph import Graph
from trodden_service.core.navigation.heap import Heap
from trodden_service.core.navigation.marks import Backlog

# A new table counts a little less than each length. That slack absorbs drift, which would
# otherwise lower the distance of every node behind the one that moved.
FIRST_SHARE = 0.998
REGROWN = 1.5  # landmarks are chosen again when the map has grown by this factor

# Work, in nodes swept
PLAIN_ROUTE_SHARE = 1 / 8  # of the map
WORK_PER_CHANGE = 2  # at the least
WORK_PER_SWEEP = 50  # to start one


class Landmarks:
    def __init__(self) -> None:
        self.backlog = Backlog()
        self._table = NO_TABLE
        self._chosen_among = 0
        self._credit = 0.0
        self._swept = 0.0  # for each landmark, by the last mending. One shortcut can reach far.

    def table_for(self, graph: Graph, heap: Heap, routes: int) -> Floats:
        """Exact bounds for this many routes, or no table if it is not yet worth making."""
        count = int(graph.size["nodes"])
        is_outgrown = count > REGROWN * self._chosen_among
        if not self.backlog and not is_outgrown:
            return self._table
        self._credit += routes * count * PLAIN_ROUTE_SHARE
        work = count if is_outgrown else min(count, WORK_PER_CHANGE * len(self.backlog))
        if self._credit < LANDMARKS * max(work, self._swept + WORK_PER_SWEEP):
            return NO_TABLE
        changed, self._credit = self.backlog.take(), 0.0
        if work == count:
            self._choose(graph, heap, count)
        else:
            self._mend(graph, heap, count, changed)
        return self._table

    def _choose(self, graph: Graph, heap: Heap, count: int) -> None:
        """Take each landmark as far from the earlier ones as can be."""
        self._table, self._chosen_among = np.empty((count, LANDMARKS)), count
        # A component without a landmark is taken to be as wide as a square of its size.
        spacing = graph.edges["length"][: graph.size["edges"]].sum() / max(graph.size["edges"], 1)
        width = 2 * spacing * np.sqrt(graph.nodes["followers"][:count])
        nearest = np.full(count, np.inf)
        for column in range(LANDMARKS):
            landmark = np.argmax(np.where(nearest == np.inf, width, nearest), keepdims=True)
            costs = np.full((count, 1), np.inf)
            sweep(graph, heap, _bounds(costs, 0, FIRST_SHARE), landmark[:0], landmark, np.zeros(1))
            self._table[:, column] = costs[:, 0]
            np.minimum(nearest, costs[:, 0], out=nearest)

    def _mend(self, graph: Graph, heap: Heap, count: int, changed: Ints) -> None:
        self._table = with_room(self._table, count, np.inf)
        fields = (_bounds(self._table, column, 1.0) for column in range(LANDMARKS))
        swept = sum(sweep(graph, heap, each, changed, changed[:0], np.zeros(0)) for each in fields)
        self._swept = swept / LANDMARKS


def _bounds(costs: Floats, column: int, share: float) -> Field:
    return Field(costs, column, np.empty(len(costs), np.int32), NO_TOLLS, share)
