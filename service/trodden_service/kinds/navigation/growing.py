"""The calls that add to a navigation map: observations, walls and ready-made networks."""

import math

import numpy as np

from trodden.errors import Conflict, TooLarge
from trodden.protocol import limits
from trodden.protocol.messages import Observations
from trodden.protocol.navigation import Grid, Network, Size, Walls
from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.navigation.room import PIECE
from trodden_service.kinds.navigation.calls import Calls
from trodden_service.kinds.navigation.network import network_state


class GrowingCalls(Calls):
    def observe(self, batch: Observations, cursor: bytes | None) -> tuple[Ints, bytes]:
        held, chart, rows = self._held, self._held.chart, len(batch.positions)
        if self._spec.visibility == "walls" and held.walls is None:
            raise Conflict("this map's visibility is walls, and it has none yet: upload them first")
        positions, nowhere = self._geometry.places(batch.positions), np.zeros(rows, np.bool_)
        chart.stream.resume(cursor)
        steps, walked = chart.measure_steps(
            positions, nowhere if batch.first is None else batch.first
        )
        self._check_growth(rows, steps, walked)

        nodes = chart.walk(positions, steps)
        if chart.world.graph.reshaped[0]:
            held.solvers.clear()
        held.explorer.observations += rows
        if rows and not (batch.rewards is None and batch.terminated is None):
            rewards = np.zeros(rows) if batch.rewards is None else batch.rewards
            ended = nowhere if batch.terminated is None else batch.terminated
            held.rewards.make_room(chart.node_count)
            if held.rewards.credit(nodes, positions, steps, rewards, ended):
                held.solvers.pop(None, None)
        return nodes, chart.stream.cursor()

    def _check_growth(self, points: float, steps: Floats, length: float) -> None:
        radii = length / self._spec.radius
        if radii > limits.RADII_IN_A_STEP < steps.max() / self._spec.radius:
            raise TooLarge(f"row {steps.argmax()} spans more than {limits.RADII_IN_A_STEP:,} radii")
        # Above three dimensions a step costs more, and it leaves more behind.
        if radii > (most := limits.RADII_WALKED // max(1, self._spec.dim - 2)):
            raise TooLarge(
                f"this request covers {radii:,.0f} radii of path, and the limit is {most:,}: "
                "send it in parts, or use a larger radius"
            )
        if self._held.chart.node_count + points + radii / PIECE > limits.NODES:
            raise TooLarge(f"this could take the map past its limit of {limits.NODES:,} nodes")

    def set_walls(self, walls: Walls) -> Size:
        held = self._held
        had_walls, covers = held.walls is not None, held.notes.is_covered and walls.grid
        if covers:
            self._check_cover(covers)
        held.replace_walls(walls)
        if covers:
            held.chart.cover()
        elif had_walls and self._spec.reversible:
            held.chart.mend()
        return held.changed()

    def walls(self) -> Walls | None:
        return self._held.walls

    def cover(self) -> Size:
        grid = self._held.walls and self._held.walls.grid
        if not grid or self._spec.visibility == "trodden":
            raise Conflict("only a map whose visibility is walls, given as a grid, can be covered")
        if self._spec.dim != 2 or not self._spec.reversible:
            raise Conflict("only a reversible map of dimension 2 can be covered")
        self._check_cover(grid)
        self._held.chart.cover()
        self._held.notes.is_covered = True
        self._held.save("notes")
        return self._held.changed()

    def _check_cover(self, grid: Grid) -> None:
        per_cell = (grid.resolution / self._spec.radius) ** 2 * math.prod(self._spec.scale or [1])
        self._check_growth(
            int(np.count_nonzero(~grid.blocked)) * min(1, 2 * per_cell), np.zeros(0), 0
        )

    def set_network(self, network: Network) -> Size:
        held = self._held
        if held.chart.node_count:
            raise Conflict("a network can only start an empty map, and this one has nodes")
        state = network_state(network, self._geometry, self._spec.dim)
        keeps_ground = self._spec.visibility == "trodden"
        lengths = keeps_ground * state["edges"]["length"]
        self._check_growth(len(state["nodes"]), lengths, lengths.sum())
        held.load_graph(state)
        if held.walls:
            held.replace_walls(held.walls)
        if keeps_ground:
            held.chart.tread_all_edges()
        held.save(*state)
        return self._held.changed()
