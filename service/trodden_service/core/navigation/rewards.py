"""Goals and puddles, found from the rewards and endings that agents report.

The plan maximises the undiscounted return. With a discount, a far goal is worth nothing, and any
puddle outweighs it.
"""

from typing import Any, NamedTuple

import numpy as np

from trodden_service.core.arrays import Flags, Floats, Ints, Records, with_room
from trodden_service.core.navigation.planner import Sinks
from trodden_service.core.navigation.records import NONE, Backlog
from trodden_service.core.navigation.walking import BREAK

# Where ordinary steps are free, travelling a radius is charged this share of the best reward.
PRICE_OF_TIME = 0.01
ORDINARY = 0.9  # the quantile of the nodes' step rewards that is taken for dry ground


def ledger_dtype(dim: int) -> np.dtype[Any]:
    """For each node: its steps with their total reward and length, and its endings with theirs."""
    totals = [("reward", "<f8"), ("length", "<f8"), ("payoff", "<f8")]
    return np.dtype([("steps", "<i8"), ("endings", "<i8"), *totals, ("finish", "<f8", (dim,))])


class Task(NamedTuple):
    """The return from a node is `best` less `price` times the cost of its way to a sink."""

    sinks: Sinks
    tolls: Floats
    finishes: Floats
    best: float
    price: float


class Ledger:
    def __init__(self, rows: Records) -> None:
        self._rows, self._count = rows, len(rows)
        self.unsaved = Backlog()

    @property
    def rows(self) -> Records:
        return self._rows[: self._count]

    def credit(
        self, nodes: Ints, positions: Floats, steps: Floats, rewards: Floats, ended: Flags
    ) -> None:
        if nodes.max() == NONE:
            return
        ended = ended & (nodes != NONE)
        stepped = (steps != BREAK) & ~ended & (nodes != NONE)
        count = max(self._count, int(nodes.max()) + 1)
        self.unsaved.add(np.concatenate([nodes[stepped | ended], np.arange(self._count, count)]))
        self._rows, self._count = with_room(self._rows, count), count
        rows = self._rows
        for name, amounts in (
            ("steps", 1),
            ("reward", rewards[stepped]),
            ("length", steps[stepped]),
        ):
            np.add.at(rows[name], nodes[stepped], amounts)
        np.add.at(rows["endings"], nodes[ended], 1)
        np.add.at(rows["payoff"], nodes[ended], rewards[ended])
        # A node need not lie in the goal, so keep a point that does.
        finishing = ended | (stepped & (rewards > 0) & (rows["endings"][nodes] == 0))
        rows["finish"][nodes[finishing]] = positions[finishing]

    def task(self, count: int, radius: float) -> Task:
        rows = with_room(self.rows, count)[:count]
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
        return Task(sinks, loss / price, np.ascontiguousarray(rows["finish"]), best, price)
