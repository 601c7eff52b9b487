"""One seed at one radius: a walk, the three networks that it grows, and the four learners."""

from typing import Any, NamedTuple

import numpy as np

from trodden.protocol import limits
from trodden.protocol.messages import Observations
from trodden.protocol.navigation import Goal, NavigationSpec, Walls
from trodden_service.core.arrays import Floats, Records
from trodden_service.experiments.learners import (
    LINKS,
    PLANNED_ON,
    PLANNER,
    Curve,
    Trial,
    learning_curve,
)
from trodden_service.experiments.small_world.walk import WALLS, random_walk
from trodden_service.kinds.navigation import NavigationModel
from trodden_service.metrics.summary import graph_stats

STRIDE = 0.1  # radii
GOAL = Goal(position=[0.95, 0.95], radius=0.0583)  # as much of the world as x, y > 0.9

# Divided by r², so that they grow with the network
STEPS = 150
EPISODES = 6

PLANNER_EPISODES = 400  # by when it has found the reward
EPISODES_ON_A_MAP = 50_000  # Q-learning has fewer runs where each is long, and so smooth


class Effort(NamedTuple):
    radii: tuple[float, ...]
    seeds: int
    runs: int  # on each map, at most
    drawn_radius: float


class Run(NamedTuple):
    graphs: dict[str, tuple[Records, Records]]
    stats: dict[str, dict[str, Any]]
    curves: dict[str, Curve]


def run_seed(effort: Effort, job: tuple[float, int]) -> Run:
    radius, seed = job
    walk = random_walk(np.random.default_rng(seed), STRIDE * radius, round(STEPS / radius**2))
    episodes = round(EPISODES / radius**2)
    runs = int(np.clip(EPISODES_ON_A_MAP // episodes, 1, effort.runs))
    learning = Trial(GOAL, episodes, runs, first_seed=seed * effort.runs)
    planning = learning._replace(episodes=PLANNER_EPISODES, runs=effort.runs)

    run = Run({}, {}, {})
    for name, links in LINKS.items():
        spec = NavigationSpec(dim=2, radius=radius, visibility="walls", long_links=links, seed=seed)
        model = _grown(spec, walk)
        run.graphs[name] = model.graph()
        run.stats[name] = graph_stats(*run.graphs[name])
        run.curves[name] = learning_curve(name, spec, model.state(), learning)
        if name == PLANNED_ON:
            run.curves[PLANNER] = learning_curve(PLANNER, spec, model.state(), planning)
    return run


def _grown(spec: NavigationSpec, walk: Floats) -> NavigationModel:
    model, cursor = NavigationModel(spec, {}), None
    model.set_walls(Walls(segments=WALLS))
    for row in range(0, len(walk), limits.BATCH_ROWS):
        batch = Observations(positions=walk[row : row + limits.BATCH_ROWS])
        _, cursor = model.observe(batch, cursor)
    return model
