"""One seed of the paper's experiment: train a lattice map, and test it along the way."""

from typing import NamedTuple, get_args

import numpy as np

from trodden.protocol.lattice import DsomSpec, Schedule, SomSpec
from trodden.protocol.messages import Interpolation
from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.experiments.mountain_car.evaluation import (
    Curve,
    Effort,
    episode_lengths,
    greedy,
    trajectory,
)
from trodden_service.experiments.mountain_car.tasks import ACTIONS, Task
from trodden_service.experiments.mountain_car.training import trained
from trodden_service.kinds.lattice import DsomModel, LatticeModel, SomModel

SCHEMES: tuple[Interpolation, ...] = get_args(Interpolation)
LATTICES = {"SOM": None, "DSOM": "calba", "Rougier's DSOM": "rougier"}  # and each DSOM's form


class LatticeRun(NamedTuple):
    curve: Curve  # with BMU lookup
    final_lengths: Ints  # (schemes, tests)
    successes: int  # training episodes that reached the goal
    positions: Floats
    best_actions: Ints
    edges: Records
    trajectory: Floats  # a greedy one, from the middle of the starts


def run_lattice(effort: Effort, task: Task, lattice: str, seed: int) -> LatticeRun:
    model, rng = _new_map(task, lattice, seed, effort.episodes), np.random.default_rng([seed, 1])
    tests, steps, lengths, successes = task.starts(rng, effort.tests), [], [], 0
    for starts in np.split(task.starts(rng, effort.episodes), effort.checkpoints):
        model, reached = trained(model, task, starts)
        successes += reached
        steps.append(model.lattice.visits.sum() - model.lattice.clock["episodes"][0])
        lengths.append(episode_lengths(greedy(model, "bmu"), task, tests))
    final = [episode_lengths(greedy(model, scheme), task, tests) for scheme in SCHEMES]
    nodes, edges = model.graph()
    middle = np.mean([task.start_low, task.start_high], axis=0)
    return LatticeRun(
        curve=Curve(np.array(steps), np.array(lengths)),
        final_lengths=np.array(final),
        successes=successes,
        positions=nodes["position"].copy(),
        best_actions=greedy(model, "bmu")(nodes["position"]),
        edges=edges,
        trajectory=trajectory(greedy(model, "bmu"), task, middle),
    )


def _new_map(task: Task, lattice: str, seed: int, episodes: int) -> LatticeModel:
    fields = {"dim": len(task.low), "low": task.low, "high": task.high, "actions": ACTIONS}
    fields |= {"schedule": Schedule(episodes=episodes), "seed": seed}
    if form := LATTICES[lattice]:
        return DsomModel(DsomSpec.model_validate(fields | {"form": form}), {})
    return SomModel(SomSpec.model_validate(fields), {})
