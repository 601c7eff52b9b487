"""Turn a table's blocks into checked rows, and mark where its episodes start."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from trodden.protocol import limits
from trodden_service.core.arrays import Flags, Floats, Records
from trodden_service.formats.trajectories.agents import one_agent_after_another
from trodden_service.formats.trajectories.columns import ROLES, Choice, label
from trodden_service.formats.trajectories.table import Block, Cell, Column, Table


@cache
def row_dtype(dim: int) -> np.dtype[Any]:
    numbers = [(name, "<f8") for name in ("time", "action", "reward")]
    return np.dtype([("position", "<f8", (dim,)), *numbers, ("first", "?"), ("terminated", "?")])


class RowReader:
    def __init__(self, table: Table, choice: Choice, actions: int | None) -> None:
        self._table, self._actions, self._dim = table, actions, len(choice.axes)
        self._columns = [Column(place, Cell.NUMBER) for place in choice.axes]
        self._columns += [Column(place, ROLES[role][0]) for role, place in choice.roles.items()]
        self._index = {role: index for index, role in enumerate(choice.roles, self._dim)}

    def __iter__(self) -> Iterator[Records]:
        blocks = self._table.blocks(self._columns)
        if "agent" in self._index:
            blocks = one_agent_after_another(blocks, self._index["agent"])
        previous = None
        for block in blocks:
            if len(block.values):
                first = self._starts(block.values, previous)
                previous = block.values[-1]
                self._fill_blanks(block.values, first)
                self._check(block)
                yield self._rows(block.values, first)

    def _of(self, *roles: str) -> list[int]:
        return [self._index[role] for role in roles if role in self._index]

    def _starts(self, values: Floats, previous: Floats | None) -> Flags:
        first = np.zeros(len(values), bool)
        if previous is None:
            first[0], previous = True, values[0]
        for index in self._of("agent", "episode"):
            first |= np.r_[previous[index], values[:-1, index]] != values[:, index]
        for index in self._of("terminated", "truncated"):
            first |= np.r_[previous[index], values[:-1, index]] != 0
        for index in self._of("first"):
            first |= values[:, index] != 0
        return first

    def _fill_blanks(self, values: Floats, first: Flags) -> None:
        """No action leads to an episode's first row, so its action and reward may be blank."""
        for index in self._of("action"):
            values[first, index] = 0
        for index in self._of("reward"):
            values[first & np.isnan(values[:, index]), index] = 0

    def _check(self, block: Block) -> None:
        faults = []
        for index, (place, cell) in enumerate(self._columns):
            values = block.values[:, index]
            sound, expected = self._soundness(index, cell, values)
            if not sound.all():
                row = np.argmin(sound)
                name = label(self._table.names, place)
                faults.append((block.lines[row], f"{name} is {values[row]:g}, not {expected}"))
        if faults:
            line, fault = min(faults, key=lambda fault: fault[0])
            raise ValueError(f"{self._table.line_word} {line}: {fault}")

    def _soundness(self, index: int, cell: Cell, values: Floats) -> tuple[Flags, str]:
        if self._actions and index in self._of("action"):
            sound = (values >= 0) & (values < self._actions) & (values == np.floor(values))
            return sound, f"one of the map's actions, 0 to {self._actions - 1}"
        if cell is Cell.FLAG:
            return (values == 0) | (values == 1), cell.value
        limit = 1e30 if cell is Cell.TIME else limits.MAGNITUDE
        return np.abs(values) <= limit, f"a finite number within ±{limit:g}"

    def _rows(self, values: Floats, first: Flags) -> Records:
        rows = np.zeros(len(values), row_dtype(self._dim))
        rows["position"], rows["first"] = values[:, : self._dim] + 0.0, first  # -0.0 becomes 0.0
        for role in self._index.keys() & {"time", "action", "reward", "terminated"}:
            rows[role] = values[:, self._index[role]]
        return rows
