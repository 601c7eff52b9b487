"""Sets of rows that have changed, and wait to be saved or planned on."""

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Ints
from trodden_service.core.jit import inline, kernel, lean_kernel
from trodden_service.core.navigation.records import NONE

Marks = NDArray[np.int32]  # a linked list, with its head in slot 0


def no_marks(rows: int = 0) -> Marks:
    return np.zeros(rows + 1, np.int32)


@inline
def mark(marks: Marks, row: int) -> None:
    if marks[row + 1] == 0:
        marks[row + 1] = marks[0] or NONE
        marks[0] = row + 1


@kernel
def _unmark_all(marks: Marks) -> Ints:
    count, slot = 0, marks[0]
    while slot > 0:
        count, slot = count + 1, marks[slot]
    rows = np.empty(count, np.int64)
    for place in range(count):
        slot = marks[0]
        rows[place] = slot - 1
        marks[0], marks[slot] = max(marks[slot], 0), 0
    return rows


def take_marked(marks: Marks) -> Ints:
    """Empty the set, and return its rows in order."""
    rows = _unmark_all(marks)
    rows.sort()
    return rows


@lean_kernel
def mark_row(marks: Marks, row: int) -> None:
    mark(marks, row)


class Backlog:
    """Row numbers that wait for one reader. Its length is never less than the distinct ones."""

    def __init__(self) -> None:
        self._parts: list[Ints] = []
        self._length = self._merged = 0

    def __len__(self) -> int:
        return self._length

    def add(self, rows: Ints) -> None:
        self._parts.append(rows)
        self._length += len(rows)
        if self._length + len(self._parts) > 2 * self._merged + 1024:  # keeps an unread one bounded
            self._parts = [self.take()]
            self._length = self._merged = len(self._parts[0])

    def take(self) -> Ints:
        parts, self._parts, self._length, self._merged = self._parts, [], 0, 0
        return np.unique(np.concatenate([np.zeros(0, np.int64), *parts]))
