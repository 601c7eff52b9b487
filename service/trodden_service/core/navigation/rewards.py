"""Goals and puddles, found from the rewards and endings that agents report.

The plan maximises the undiscounted return. With a discount, a far goal is worth nothing, and any
puddle outweighs it.
"""

from typing import NamedTuple

import numpy as np

from trodden_service.core.arrays import Flags, Floats, Ints, Records, with_room
from trodden_service.core.jit import lean_kernel
from trodden_service.core.navigation.marks import Marks, mark, no_marks, take_marked
from trodden_service.core.navigation.planner import Sinks
from trodden_service.core.navigation.records import NONE, layout
from trodden_service.core.navigation.space import copy_point
from trodden_service.core.navigation.structs import Struct
from trodden_service.core.navigation.walking import BREAK
from trodden_service.core.state import Changes, Patch, State

# Where ordinary steps are free, travelling a radius is charged this share of the best reward.
PRICE_OF_TIME = 0.01
ORDINARY = 0.9  # the quantile of the nodes' step rewards that is taken for dry ground

# For each node: its steps with their total reward and length, and its endings with their payoff.
TOTALS = layout(steps="<i8", reward="<f8", length="<f8", endings="<i8", payoff="<f8")


class Task(NamedTuple):
    """The return from a node is `best` less `price` times the cost of its way to a sink."""

    sinks: Sinks
    tolls: Floats
    finishes: Floats
    best: float
    price: float


class Tally(Struct):
    totals: Records
    finishes: Floats  # a node need not lie in the goal, so each keeps a point that does
    unsaved: Marks


@lean_kernel
def _credit(
    tally: Tally, nodes: Ints, positions: Floats, steps: Floats, rewards: Floats, ended: Flags
) -> tuple[bool, bool]:
    """Return whether any ordinary step paid or cost, and whether any episode ended."""
    any_paid = any_ended = False
    for row, node in enumerate(nodes):
        if node == NONE or (steps[row] == BREAK and not ended[row]):
            continue
        totals = tally.totals[node]
        if ended[row]:
            totals.endings += 1
            totals.payoff += rewards[row]
            any_ended = True
        else:
            totals.steps += 1
            totals.reward += rewards[row]
            totals.length += steps[row]
            any_paid |= rewards[row] != 0
        if ended[row] or (rewards[row] > 0 and totals.endings == 0):
            copy_point(positions[row], tally.finishes[node])
        mark(tally.unsaved, node)
    return any_paid, any_ended


class Rewards:
    """It has a row for every node that there was when rewards were last reported."""

    def __init__(self, totals: Records, finishes: Floats) -> None:
        self._tally = Tally(totals.astype(TOTALS), finishes.copy(), no_marks(len(totals)))
        self.count = self._saved = len(totals)
        self._steps_pay = bool(totals["reward"].any())

    def arrays(self) -> State:
        tally, count = self._tally, self.count
        return {"rewards": tally.totals[:count], "finishes": tally.finishes[:count]}

    def take_patches(self) -> Changes:
        if not self._tally.unsaved[0] and self._saved == self.count:
            return {}
        ids = take_marked(self._tally.unsaved)
        if self._saved < self.count:
            ids, self._saved = np.union1d(ids, np.arange(self._saved, self.count)), self.count
        return {name: Patch.of(array, ids) for name, array in self.arrays().items()}

    def make_room(self, count: int) -> None:
        self.count, tally = count, self._tally
        if count > len(tally.totals):
            totals, finishes = with_room(tally.totals, count), with_room(tally.finishes, count)
            self._tally = Tally(totals, finishes, with_room(tally.unsaved, len(totals) + 1))

    def credit(
        self, nodes: Ints, positions: Floats, steps: Floats, rewards: Floats, ended: Flags
    ) -> bool:
        """Return whether the task may have changed. While steps are free, only endings count."""
        any_paid, any_ended = _credit(self._tally, nodes, positions, steps, rewards, ended)
        self._steps_pay |= any_paid
        return self._steps_pay or any_ended

    def task(self, count: int, radius: float) -> Task:
        rows = with_room(self._tally.totals, count)[:count]
        stepped, ended = rows["steps"] > 0, rows["endings"] > 0
        step_reward = rows["reward"] / np.maximum(rows["steps"], 1)
        payoff = rows["payoff"] / np.maximum(rows["endings"], 1)
        ordinary = min(0.0, np.quantile(step_reward[stepped], ORDINARY)) if stepped.any() else 0.0
        step = rows["length"].sum() / max(rows["steps"].sum(), 1) or radius

        is_goal = ended & (payoff > ordinary * (1 - 1e-9))
        if not is_goal.any() and ordinary < 0:  # every step costs, so to end is the goal
            is_goal = ended & (payoff > 2 * ordinary)
        if not is_goal.any():  # nothing good ends, so go where steps pay
            is_goal = ~ended & (step_reward > 0)
            payoff = np.where(is_goal, step_reward, payoff)
        best = float(payoff[is_goal].max()) if is_goal.any() else 0.0
        price = -ordinary / step or PRICE_OF_TIME * (best or 1.0) / radius

        loss = np.where(stepped, np.maximum(ordinary - step_reward, 0), 0) / step
        loss += np.where(ended & ~is_goal, np.maximum(best - payoff, 0), 0) / radius
        sinks = Sinks(np.flatnonzero(is_goal), (best - payoff[is_goal]) / price)
        return Task(sinks, loss / price, with_room(self._tally.finishes, count), best, price)
