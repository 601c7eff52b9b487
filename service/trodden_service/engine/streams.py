"""What a map remembers of each stream, in a table of bounded size."""

from collections import OrderedDict
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from trodden_service.core.arrays import Records
from trodden_service.core.state import Patch


class Stream(NamedTuple):
    next_seq: int = 0
    cursor: bytes | None = None
    earned: float = np.nan  # so far in this episode. NaN before its first reward


class _Row(NamedTuple):
    """As stored. NumPy drops the zeros at the end of a string, so a cursor ends in a full stop."""

    name: bytes
    written: int
    next_seq: int
    earned: float
    cursor: bytes


@cache
def _dtype(name_bytes: int, cursor_bytes: int) -> np.dtype[Any]:
    formats = [f"S{name_bytes}", "<i8", "<i8", "<f8", f"S{cursor_bytes}"]
    return np.dtype(list(zip(_Row._fields, formats, strict=True)))


class Streams:
    """When it is full, a new stream takes the row of the one that has been silent longest."""

    def __init__(self, stored: Records | None, limit: int) -> None:
        stored = np.empty(0, _dtype(8, 8)) if stored is None else stored
        self._limit = limit
        self._widths = stored.dtype["name"].itemsize, stored.dtype["cursor"].itemsize
        self._rows = [_Row(*row) for row in stored.tolist()]
        by_age = np.argsort(stored["written"]).tolist()
        self._places = OrderedDict((self._rows[place].name, place) for place in by_age)
        self._clock = int(stored["written"].max(initial=0))
        self._changed: set[int] = set()

    def __getitem__(self, name: str) -> Stream:
        place = self._places.get(name.encode())
        if place is None:
            return Stream()
        row = self._rows[place]
        return Stream(row.next_seq, row.cursor[:-1] if row.cursor else None, row.earned)

    def __setitem__(self, name: str, stream: Stream) -> None:
        self._clock += 1
        cursor = b"" if stream.cursor is None else stream.cursor + b"."
        row = _Row(name.encode(), self._clock, stream.next_seq, stream.earned, cursor)
        place = self._places.pop(row.name, len(self._rows))
        if place == self._limit:
            _, place = self._places.popitem(last=False)
        self._places[row.name] = place
        self._rows[place : place + 1] = [row]
        self._changed.add(place)
        if len(row.name) > self._widths[0] or len(cursor) > self._widths[1]:
            self._widths = _fitting(self._widths[0], row.name), _fitting(self._widths[1], cursor)
            self._changed.update(range(len(self._rows)))

    def array(self) -> Records:
        return np.array(self._rows, _dtype(*self._widths))

    def take_patch(self) -> Patch | None:
        if not self._changed:
            return None
        ids, self._changed = sorted(self._changed), set()
        rows = np.array([self._rows[place] for place in ids], _dtype(*self._widths))
        return Patch(len(self._rows), np.array(ids), rows)


def _fitting(width: int, value: bytes) -> int:
    return max(width, 1 << (len(value) - 1).bit_length())
