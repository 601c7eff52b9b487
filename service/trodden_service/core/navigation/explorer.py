"""Frontier exploration by several agents, each keeping to its frontier until that is settled.

A frontier is settled when a node grows beyond it, when an agent has tried it, or when agents keep
setting out for it and never finish. So exploring a bounded world always ends.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.navigation.frontier import (
    best_frontier,
    leads_on,
    new_lanes,
    settle,
    settle_bump,
)
from trodden_service.core.navigation.map import NavigationMap
from trodden_service.core.navigation.planner import Planner
from trodden_service.core.navigation.records import NONE
from trodden_service.core.navigation.scout import Habits, Leg, Scout
from trodden_service.core.navigation.zones import Zones

Frontier = tuple[int, int]  # a node and one of its lanes

AT_NODE = 0.5  # in radii
ATTEMPTS = 3  # that may be cut short, as by the end of an episode
FORGOTTEN = 200  # observations for each agent, after which one that has not asked is gone
MAX_AGENTS = 1024


@dataclass(eq=False)
class Errand:
    agent: str | None
    scout: Scout
    asked_at: int
    frontier: Frontier | None = None
    attempt: int = 0
    zones: Zones = field(init=False)  # as they were when it was planned
    end: Floats = field(init=False)
    steps: Iterator[None] = field(init=False)


class Explorer:
    def __init__(self, chart: NavigationMap, planner: Planner) -> None:
        self._map, self._planner = chart, planner
        scale, vertical = chart.world.space["scale"][: chart.dim], chart.world.rules["drop_axis"]
        self._lanes = new_lanes(scale, chart.radius, vertical)
        self._errands: list[Errand] = []
        self._attempts = Counter[Frontier]()
        self._habits = Habits()
        self.observations = 0

    def targets(self, positions: Floats, agents: list[str] | None) -> Floats:
        """The point for each agent to head for, or NaN where nothing is left to explore."""
        since = self.observations - FORGOTTEN * len(self._errands)
        self._errands = [each for each in self._errands[-MAX_AGENTS:] if each.asked_at >= since]
        targets, unmatched = np.empty(positions.shape), self._errands.copy()
        for row in range(len(positions)):
            position = positions[row].copy()
            errand, stride = self._errand_of(agents[row] if agents else None, position, unmatched)
            if not self._advance(errand, position, stride):
                self._assign(errand)
            targets[row] = errand.scout.target if errand.frontier else np.nan
        return targets

    def _errand_of(
        self, agent: str | None, position: Floats, unmatched: list[Errand]
    ) -> tuple[Errand, float]:
        """And how far its agent has come. One with no name is taken for the nearest."""
        nearest, stride = None, np.inf
        for errand in unmatched:
            if errand.agent == agent and (gap := errand.scout.distance_to(position)) < stride:
                nearest, stride = errand, gap
        if nearest and nearest.scout.could_be_at(position, stride):
            unmatched.remove(nearest)
            return nearest, stride
        if nearest and agent:
            unmatched.remove(nearest)
            self._errands.remove(nearest)
        scout = Scout(self._map, self._habits, position)
        self._errands.append(Errand(agent, scout, self.observations))
        return self._errands[-1], 0.0

    def _advance(self, errand: Errand, position: Floats, stride: float) -> bool:
        """Move the errand on by a step, and return whether there is more of it."""
        world, frontier = self._map.world, errand.frontier
        has_stepped, errand.asked_at = self.observations > errand.asked_at, self.observations
        if has_stepped:
            errand.scout.step_to(position, stride)
        if frontier is None:
            return False
        if errand.zones is not world.zones or not leads_on(world, self._lanes, *frontier):
            del self._attempts[frontier]
            return False
        if not has_stepped:  # only to ask uses up nothing
            return True
        self._attempts[frontier] = errand.attempt
        return next(errand.steps, False) is None

    def _assign(self, errand: Errand) -> None:
        world, scout, errand.frontier = self._map.world, errand.scout, None
        ends = [other.end for other in self._errands if other.frontier]
        taken = np.array(ends).reshape(-1, self._map.dim)
        while True:
            desk = self._planner.desk
            frontier = best_frontier(world, desk, self._lanes, scout.position, scout.target, taken)
            if frontier[0] == NONE:
                return
            leads_on(world, self._lanes, *frontier)
            start, errand.end = self._lanes.trial.copy()
            errand.attempt, errand.zones = self._attempts[frontier] + 1, world.zones
            errand.steps = self._try(errand, frontier, start)
            if errand.attempt <= ATTEMPTS and next(errand.steps, False) is None:
                errand.frontier = frontier
                return
            self._settle(frontier)

    def _settle(self, frontier: Frontier) -> None:
        settle(self._map.world, *frontier)
        del self._attempts[frontier]

    def _try(self, errand: Errand, frontier: Frontier, start: Floats) -> Iterator[None]:
        (node, lane), scout = frontier, errand.scout
        if (yield from self._travel(scout, node, straight=True)) or (
            yield from self._travel(scout, node, straight=False)
        ):
            errand.attempt = ATTEMPTS  # an episode that ends this near is likely to end here again
            for point in (start, errand.end) if self._lanes.penalties[lane] else (errand.end,):
                if not (yield from scout.head_for(point)):
                    settle_bump(self._map.world, self._lanes, scout.position, point)
                    break
        self._settle(frontier)

    def _travel(self, scout: Scout, node: int, straight: bool) -> Leg:
        there, near = self._map.positions[node].copy(), AT_NODE * self._map.radius
        if scout.distance_to(there) <= near:
            return True
        way = next(self._planner.routes(scout.position[None], there[None], straight))
        if way is None:
            return False
        for place, point in enumerate(way.waypoints[1:], 2):
            reach = near if place == len(way.waypoints) else 0.0
            if not (
                (yield from scout.head_for(point, reach)) or (yield from scout.get_round(point))
            ):
                return False
        return True
