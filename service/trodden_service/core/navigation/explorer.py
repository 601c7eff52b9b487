"""Frontier exploration by several agents, each keeping to its frontier until that is settled.

A frontier is settled when a node grows beyond it, or when its agent stops getting nearer.
"""

from dataclasses import dataclass

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.core.navigation.frontier import PROBE, compass, is_frontier, nearest_frontier
from trodden_service.core.navigation.map import NavigationMap
from trodden_service.core.navigation.planner import Planner
from trodden_service.core.navigation.records import NONE, mark_row
from trodden_service.core.navigation.space import distance_between

# In radii
AT_NODE = 0.5
PROGRESS = 0.001
STILL = 0.02  # for each observation

# In observations of one agent
PATIENCE_STILL = 3
PATIENCE_MOVING = 40  # an agent with momentum must first turn round
FORGOTTEN = 1000

MAX_CLAIMS = 1024


@dataclass
class Claim:
    agent: str | None
    node: int
    direction: int
    probe: Floats
    position: Floats  # the agent's, when it last asked
    target: Floats
    asked_at: int
    is_probing: bool = False
    least_left: float = np.inf
    idle: float = 0


class Explorer:
    def __init__(self, chart: NavigationMap, planner: Planner) -> None:
        self._map, self._planner = chart, planner
        self._directions = compass(chart.dim, int(chart.world.rules["drop_axis"]))
        self._claims: list[Claim] = []
        self.observations = 0

    def targets(self, positions: Floats, agents: list[str] | None) -> Floats:
        """The point for each agent to head for, or NaN where nothing is left to explore."""
        crowd = max(len(self._claims), 1)
        self._claims = [
            claim
            for claim in self._claims[-MAX_CLAIMS:]
            if self.observations - claim.asked_at < FORGOTTEN * crowd
        ]
        targets, renewed = np.full(positions.shape, np.nan), list[Claim]()
        for row, position in enumerate(positions):
            agent = agents[row] if agents else None
            claim = self._take_claim(agent, position)
            if claim is None or not self._advance(claim, position, crowd):
                claim = self._new_claim(agent, position, self._claims + renewed)
            if claim is not None:
                targets[row] = claim.target
                renewed.append(claim)
        self._claims += renewed
        return targets

    def _radii(self, start: Floats, end: Floats) -> float:
        return distance_between(self._map.world.space, start, end) / self._map.radius

    def _take_claim(self, agent: str | None, position: Floats) -> Claim | None:
        """An agent with no name is known by being on the way from where it was to its target."""

        def detour(place: int) -> float:
            claim = self._claims[place]
            came, left = self._radii(claim.position, position), self._radii(position, claim.target)
            return came + left - self._radii(claim.position, claim.target)

        places = [place for place, claim in enumerate(self._claims) if claim.agent == agent]
        if not places:
            return None
        place = places[0] if agent else min(places, key=detour)
        return self._claims.pop(place) if agent or detour(place) < 2 * PROBE else None

    def _new_claim(self, agent: str | None, position: Floats, others: list[Claim]) -> Claim | None:
        taken = np.array([claim.probe for claim in others]).reshape(-1, self._map.dim)
        node, direction = nearest_frontier(
            self._map.world, self._planner.desk, position, self._directions, taken
        )
        if node == NONE:
            return None
        here = position.copy()
        claim = Claim(agent, node, direction, np.empty_like(here), here, here, self.observations)
        return claim if self._advance(claim, position, 1) else None

    def _advance(self, claim: Claim, position: Floats, crowd: int) -> bool:
        """Set the claim's next target, or return False if it is settled."""
        world, at = self._map.world, self._map.positions[claim.node]
        if not is_frontier(world, claim.node, self._directions, claim.direction, claim.probe):
            return False
        from_node = self._radii(position, at)
        is_probing = from_node <= (2 * PROBE if claim.is_probing else AT_NODE)
        if is_probing != claim.is_probing:
            claim.is_probing, claim.least_left = is_probing, np.inf
        if is_probing:
            claim.target, left = claim.probe, self._radii(position, claim.probe)
        else:
            way = next(self._planner.routes(position[None], at[None], straight=True))
            if way is None:
                return False
            ahead = (point for point in way.waypoints if self._radii(position, point) > STILL)
            claim.target, left = next(ahead), way.length / self._map.radius
        if self._has_stalled(claim, position, left, crowd):
            world.graph.nodes["tried"][claim.node] |= 1 << claim.direction
            mark_row(world.graph.unsaved_nodes, claim.node)
            return False
        claim.position, claim.asked_at = position.copy(), self.observations
        return True

    def _has_stalled(self, claim: Claim, position: Floats, left: float, crowd: int) -> bool:
        if left < claim.least_left - PROGRESS:
            claim.least_left, claim.idle = left, 0
            return False
        steps = (self.observations - claim.asked_at) / crowd
        claim.idle += steps
        is_still = self._radii(claim.position, position) < STILL * steps
        return claim.idle >= (PATIENCE_STILL if is_still and claim.is_probing else PATIENCE_MOVING)
