"""A control map's memory: a bounded store of transitions that forgets where it is most crowded."""

from typing import Any

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records, with_room
from trodden_service.core.state import Changes, Patch, State

CAPACITY = 65_536
TURNOVER = CAPACITY // 4  # how many are marked for replacement at a time
_STARTS = 16
_FINEST_CELL = 0.25  # in standard deviations
_CELLS = CAPACITY // 8


def transition_dtype(dim: int) -> np.dtype[Any]:
    point = ("<f8", (dim,))
    outcome = [("reward", "<f8"), ("arrival", *point), ("terminated", "?")]
    return np.dtype([("origin", *point), ("action", "<i8"), *outcome, ("serial", "<i8")])


def centre_and_spread(points: Floats) -> tuple[Floats, Floats]:
    """The mean and standard deviation on each axis, or 1 where only rounding varies.

    Wild values are reined in first, or one glitch of a sensor would shrink all else to a dot.
    """
    low, high = np.quantile(points, [0.01, 0.99], axis=0)
    slack = np.where(high > low, 3 * (high - low), np.inf)
    tame = points.clip(low - slack, high + slack)
    spread = tame.std(axis=0)
    return tame.mean(axis=0), np.where(spread > 1e-12 * np.abs(tame).max(axis=0), spread, 1.0)


def rescaled(transitions: Records, centre: Floats, scale: Floats) -> Records:
    rows = transitions.copy()
    for column in ("origin", "arrival"):
        rows[column] = (rows[column] - centre) / scale
    return rows


class Transitions:
    def __init__(self, dim: int, state: State) -> None:
        self._rows = state.get("transitions", np.zeros(0, transition_dtype(dim)))
        self._vacancies = state.get("vacancies", np.zeros(0, np.int64))
        self.starts: Floats = state.get("starts", np.zeros((0, dim)))
        self.count = int(self._rows["serial"].max(initial=-1)) + 1
        self._written: list[Ints] = [] if state else [np.arange(0)]
        self._replaced = set() if state else {"vacancies", "starts"}

    @property
    def kept(self) -> Records:
        return self._rows[: min(self.count, CAPACITY)]

    def add(self, rows: Records) -> None:
        while len(rows):
            slots = self._free_slots(len(rows))
            self._rows[slots], rows = rows[: len(slots)], rows[len(slots) :]
            self._rows["serial"][slots] = np.arange(self.count, self.count + len(slots))
            self.count += len(slots)
            self._written.append(slots)

    def add_starts(self, positions: Floats) -> None:
        """Remember where the latest episodes began."""
        self.starts = np.concatenate([self.starts, positions[-_STARTS:]])[-_STARTS:]
        self._replaced.add("starts")

    def is_sound(self, actions: int) -> bool:
        """Whether a store that came from outside can be added to and planned on."""
        rows, vacancies = self._rows, self._vacancies
        return bool(
            len(rows) == min(self.count, CAPACITY)
            and len(vacancies) == (TURNOVER if self.count > CAPACITY else 0)
            and ((vacancies >= 0) & (vacancies < CAPACITY)).all()
            and ((rows["action"] >= 0) & (rows["action"] < actions)).all()
            and min(self.count, 1) <= len(self.starts) <= _STARTS
        )

    def state(self) -> State:
        return {"transitions": self.kept, "vacancies": self._vacancies, "starts": self.starts}

    def take_changes(self) -> Changes:
        changes: Changes = {name: Patch.whole(self.state()[name]) for name in self._replaced}
        if self._written:
            changes["transitions"] = Patch.of(self.kept, np.unique(np.concatenate(self._written)))
        self._written, self._replaced = [], set()
        return changes

    def _free_slots(self, wanted: int) -> Ints:
        """Where the next transitions go. There may be fewer places than are wanted."""
        if self.count < CAPACITY:
            stop = min(self.count + wanted, CAPACITY)
            self._rows = with_room(self._rows, stop)
            return np.arange(self.count, stop)
        used = (self.count - CAPACITY) % TURNOVER
        if used == 0:
            self._vacancies = _most_redundant(self.kept)
            self._replaced.add("vacancies")
        return self._vacancies[used : used + wanted]


def _most_redundant(rows: Records) -> Ints:
    """The transitions with the most newer ones like them: same cell, action and ending.

    A good policy repeats itself. A plain queue would soon hold nothing else, and the model would
    forget what happens off the beaten path.
    """
    keys = _likeness(rows)
    order = np.lexsort((-rows["serial"], keys))
    newer = np.arange(len(rows)) - np.searchsorted(keys[order], keys[order])
    return order[np.lexsort((rows["serial"][order], -newer))[:TURNOVER]]


def _likeness(rows: Records) -> Floats:
    """A key that like transitions share. Cells are widened until most have company."""
    centre, spread = centre_and_spread(rows["origin"])
    points = (rows["origin"] - centre) / (_FINEST_CELL * spread)
    mixer = np.random.default_rng(0).random(len(centre) + 2)
    while True:
        cells = np.column_stack([points.round(), rows["action"], rows["terminated"]])
        keys: Floats = np.einsum("ra,a->r", cells, mixer)
        if len(np.unique(keys)) <= _CELLS:
            return keys
        points /= 1.5
