"""One seed of a control map with its default settings, on the same tasks and tests."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from trodden.protocol.control import ControlSpec
from trodden.protocol.messages import ActionQuery, Observations
from trodden_service.experiments.mountain_car.evaluation import (
    Curve,
    Effort,
    episode_lengths,
    greedy,
)
from trodden_service.experiments.mountain_car.tasks import ACTIONS, EPISODE_CAP, Task, step
from trodden_service.kinds.control import ControlModel


def run_control(effort: Effort, task: Task, seed: int) -> Curve:
    model = ControlModel(ControlSpec(dim=len(task.low), actions=ACTIONS, seed=seed), {})
    rng = np.random.default_rng([seed, 1])
    tests, lengths = task.starts(rng, effort.tests), []
    for steps, _ in enumerate(islice(_exploring(model, task, rng), effort.control_steps[-1]), 1):
        if steps in effort.control_steps:
            lengths.append(episode_lengths(greedy(model), task, tests))
    return Curve(np.array(effort.control_steps), np.array(lengths))


def _exploring(model: ControlModel, task: Task, rng: np.random.Generator) -> Iterator[None]:
    """Take one step each time, and make the plans that fall due."""
    while True:
        _, positions, rewards, terminated = cohort = task.cohort(task.starts(rng, 1))
        _, cursor = model.observe(Observations(positions=positions), None)
        for _ in range(EPISODE_CAP):
            actions = model.actions(ActionQuery(positions=positions, explore=True)).actions
            step(cohort, actions)
            row = Observations(
                positions=positions, actions=actions, rewards=rewards, terminated=terminated
            )
            _, cursor = model.observe(row, cursor)
            if plan := model.next_job():
                plan()()
            yield
            if terminated[0]:
                break
