"""The experiment from start to end: explore, run errands, and compare the learners."""

from contextlib import ExitStack
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import trodden
from trodden.protocol.navigation import Goal, NavigationSpec
from trodden_service.core.arrays import Floats
from trodden_service.experiments.game_world import figures
from trodden_service.experiments.game_world.bot import Bot
from trodden_service.experiments.game_world.errands import errand_numbers, run_errand
from trodden_service.experiments.game_world.exploring import Expedition
from trodden_service.experiments.game_world.floors import Floors
from trodden_service.experiments.game_world.level import METRE, STEP_HEIGHT, Level
from trodden_service.experiments.game_world.server import served
from trodden_service.experiments.learners import (
    COLOUR,
    LINKS,
    PLANNED_ON,
    PLANNER,
    Curve,
    Trial,
    curve_numbers,
    curves_figure,
    learning_curve,
)
from trodden_service.experiments.study import Study
from trodden_service.store.archive import unpack

LEVEL = "MAP02"  # of Freedoom: Phase 2. It has many ledges.
RADII = (12, 18, 24)  # in the paper's proportions
DRAWN_RADIUS = 18
GOAL_ROOM = 1  # of the level's starts
SEED = 0

MAP: dict[str, Any] = {
    "dim": 3,
    "drops": {"axis": 2},
    "tolerance": STEP_HEIGHT / 2,  # so that what is too high for a step is a drop
    "max_step": 3 * METRE,
    "seed": SEED,
}
STATS = ("observations", "nodes", "edges", "long_links", "one_way_edges", "mean_hops")

Maps = dict[tuple[int, str], trodden.Map]  # by radius and model


class Effort(NamedTuple):
    bots: int
    rounds: int
    errands: int
    episodes_per_node: int
    runs: int
    planner_episodes: int
    planner_runs: int


FULL = Effort(
    bots=4,
    rounds=60,
    errands=100,
    episodes_per_node=15,
    runs=5,
    planner_episodes=1000,
    planner_runs=100,
)
QUICK = Effort(
    bots=2, rounds=5, errands=5, episodes_per_node=1, runs=2, planner_episodes=200, planner_runs=2
)


def run_stages(study: Study) -> None:
    effort, level = QUICK if study.quick else FULL, Level(LEVEL)
    study.record("settings", effort._asdict() | {"level": LEVEL, "map": MAP})
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        level.write(wad := folder / "level.wad")
        bots = [stack.enter_context(Bot(wad, LEVEL)) for _ in range(effort.bots)]
        url = stack.enter_context(served(folder / "maps.db"))
        maps = _new_maps(stack.enter_context(trodden.connect(url)))

        expedition = Expedition(bots, list(maps.values()), level.starts, SEED)
        for _ in study.progress("Exploring", range(effort.rounds)):
            expedition.play_round()
        _describe(study, maps)
        archives = {key: chart.archive() for key, chart in maps.items()}  # errands close some ways
        _run_errands(study, effort, level, bots[0], maps, expedition.footholds())
        bots[0].put(level.starts[GOAL_ROOM])
        goal = Goal(position=bots[0].position.tolist(), radius=2 * METRE)
    _compare_learners(study, effort, archives, goal)


def _new_maps(world: trodden.World) -> Maps:
    return {
        (radius, name): world.create_map(
            f"r{radius}-{links.model}", radius=radius, long_links=links, **MAP
        )
        for radius, (name, links) in product(RADII, LINKS.items())
    }


def _describe(study: Study, maps: Maps) -> None:
    numbers: dict[int, dict[str, Any]] = {radius: {} for radius in RADII}
    for (radius, name), chart in maps.items():
        stats = chart.stats()
        numbers[radius][name] = {measure: stats[measure] for measure in STATS}
    study.record("networks", numbers)
    study.save("6-network", figures.network(maps[DRAWN_RADIUS, "no links"].picture(), DRAWN_RADIUS))


def _run_errands(
    study: Study, effort: Effort, level: Level, bot: Bot, maps: Maps, places: Floats
) -> None:
    rng, floors = np.random.default_rng([SEED, 1]), Floors(level)
    errands = {
        radius: [
            run_errand(bot, maps[radius, PLANNED_ON], places, rng)
            for _ in study.progress(f"Errands, r = {radius}", range(effort.errands))
        ]
        for radius in RADII
    }
    study.record("errands", {radius: errand_numbers(errands[radius], floors) for radius in RADII})
    study.save("errands", figures.errands(floors, errands[min(RADII)]))


def _compare_learners(
    study: Study, effort: Effort, archives: dict[tuple[int, str], bytes], goal: Goal
) -> None:
    jobs = [
        (learner, archives[radius, PLANNED_ON if learner == PLANNER else learner], goal, effort)
        for radius, learner in product(RADII, COLOUR)
    ]
    done = iter(study.each("Learning", _learn, jobs))
    curves = {radius: {learner: next(done) for learner in COLOUR} for radius in RADII}
    numbers = {
        radius: {learner: curve_numbers(curve) for learner, curve in curves[radius].items()}
        for radius in RADII
    }
    study.record("learners", numbers)
    study.save("7-learning", curves_figure(curves, columns=len(RADII)))


def _learn(job: tuple[str, bytes, Goal, Effort]) -> Curve:
    learner, archive, goal, effort = job
    spec, state = unpack(archive)
    trial = Trial(goal, effort.episodes_per_node * len(state["nodes"]), effort.runs, SEED)
    if learner == PLANNER:
        trial = trial._replace(episodes=effort.planner_episodes, runs=effort.planner_runs)
    return learning_curve(learner, NavigationSpec.model_validate_json(spec), state, trial)
