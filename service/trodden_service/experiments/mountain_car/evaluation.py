"""Greedy episodes, all run side by side."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from trodden.protocol.messages import ActionQuery, Interpolation
from trodden_service.core.arrays import Floats, Ints
from trodden_service.experiments.mountain_car.tasks import Cohort, Task, step
from trodden_service.kinds.base import Model

Policy = Callable[[Floats], Ints]

FAILURE = 500  # an episode of this many steps has failed


class Effort(NamedTuple):
    seeds: int
    episodes: int
    checkpoints: int
    tests: int  # greedy episodes at each checkpoint
    control_steps: tuple[int, ...]  # the checkpoints of the control map


class Curve(NamedTuple):
    """How one seed learns."""

    steps: Ints  # of training, by each checkpoint
    lengths: Ints  # (checkpoints, tests)


def greedy(model: Model, scheme: Interpolation | None = None) -> Policy:
    def policy(positions: Floats) -> Ints:
        query = ActionQuery(positions=positions, interpolation=scheme)
        return np.asarray(model.actions(query).actions)

    return policy


def episode_lengths(policy: Policy, task: Task, starts: Floats) -> Ints:
    lengths = np.zeros(len(starts), np.int64)
    for cohort in _before_each_step(policy, task, starts):
        lengths += ~cohort.terminated
    return lengths


def trajectory(policy: Policy, task: Task, start: Floats) -> Floats:
    cohorts = _before_each_step(policy, task, start[None])
    return np.array([cohort.observations[0].copy() for cohort in cohorts])


def _before_each_step(policy: Policy, task: Task, starts: Floats) -> Iterator[Cohort]:
    cohort, actions = task.cohort(starts), np.zeros(len(starts), np.int64)
    for _ in range(FAILURE):
        running = ~cohort.terminated
        if not running.any():
            return
        yield cohort
        actions[running] = policy(cohort.observations[running])
        step(cohort, actions)
