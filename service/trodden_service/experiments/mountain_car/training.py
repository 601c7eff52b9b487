"""Whole episodes on a lattice map, without a return to Python at each step."""

import numba
import numpy as np

from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.lattice.layout import Lattice, Rule, Steps
from trodden_service.core.lattice.learning import Scratch, learn
from trodden_service.core.lattice.matching import match
from trodden_service.core.lattice.policies import Chooser, choose
from trodden_service.experiments.mountain_car.tasks import EPISODE_CAP, Cohort, Task, step
from trodden_service.kinds.lattice import LatticeModel


def trained(model: LatticeModel, task: Task, starts: Floats) -> tuple[LatticeModel, int]:
    """The map after an episode from each start, and how many of them reached the goal.

    Each step does what `actions(explore=True)` and `observe` do, by the same kernels.
    """
    model = type(model)(model.spec, model.state())
    lattice, scratch, chooser = model.lattice, Scratch.of(model.lattice), model.chooser()
    successes = 0
    for start in starts:
        cohort = task.cohort(start[None])
        first, action = np.ones(1, bool), np.full(1, -1)
        row = Steps(cohort.observations, first, action, cohort.rewards, cohort.terminated)
        buffers = np.full(1, -1), np.empty(1), np.empty((1, lattice.q.shape[1]))
        _episode(lattice, model.rule, chooser, scratch, cohort, row, *buffers)
        successes += int(cohort.terminated[0])
    return model, successes


# Not cached: its key would not cover the kernels that it calls.
@numba.njit(_nrt=False)  # type: ignore[untyped-decorator]
def _episode(
    lattice: Lattice,
    rule: Rule,
    chooser: Chooser,
    scratch: Scratch,
    cohort: Cohort,
    row: Steps,
    node: Ints,
    distance: Floats,
    q: Floats,
) -> None:
    learn(lattice, rule, scratch, row, node[0], node)
    row.first[0] = False
    for _ in range(EPISODE_CAP):
        previous = node[0]
        match(lattice, row.positions, scratch.squares, node, distance)
        for action in range(q.shape[1]):
            q[0, action] = lattice.q[node[0], action]
        choose(lattice, rule, chooser, q, row.actions)
        step(cohort, row.actions)
        learn(lattice, rule, scratch, row, previous, node)
        if cohort.terminated[0]:
            break
