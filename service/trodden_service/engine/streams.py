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


NEW_STREAM = Stream()


@cache
def _dtype(name_bytes: int, cursor_bytes: int) -> np.dtype[Any]:
    counts = [("written", "<i8"), ("next_seq", "<i8"), ("earned", "<f8")]
    return np.dtype([("name", f"S{name_bytes}"), *counts, ("cursor", f"S{cursor_bytes}")])


class Streams:
    """When it is full, a new stream takes the row of the one that has been silent longest."""

    def __init__(self, stored: Records | None, limit: int) -> None:
        stored = np.empty(0, _dtype(8, 8)) if stored is None else stored
        self._limit, self._dtype = limit, stored.dtype
        # By name, the longest silent first: its row, when it was written, and the stream.
        self._entries = OrderedDict[str, tuple[int, int, Stream]]()
        for place in np.argsort(stored["written"]).tolist():
            name, written, next_seq, earned, cursor = stored[place].item()
            stream = Stream(next_seq, cursor[:-1] if cursor else None, earned)
            self._entries[name.decode()] = place, written, stream
        self._clock = int(stored["written"].max(initial=0))
        self._changed: dict[int, str] = {}

    def __getitem__(self, name: str) -> Stream:
        entry = self._entries.get(name)
        return entry[2] if entry else NEW_STREAM

    def __setitem__(self, name: str, stream: Stream) -> None:
        entry = self._entries.pop(name, None)
        if entry is None and len(self._entries) == self._limit:
            _, entry = self._entries.popitem(last=False)
        place = entry[0] if entry else len(self._entries)
        self._clock += 1
        self._entries[name], self._changed[place] = (place, self._clock, stream), name

    def array(self) -> Records:
        return self._rows(sorted(self._entries, key=lambda name: self._entries[name][0]))

    def take_patch(self) -> Patch | None:
        if not self._changed:
            return None
        changed, self._changed = self._changed, {}
        ids = sorted(changed)
        rows = self._rows([changed[place] for place in ids])
        if rows.dtype == self._dtype:
            return Patch(len(self._entries), np.array(ids), rows)
        self._dtype = rows.dtype
        return Patch.whole(self.array())

    def _rows(self, names: list[str]) -> Records:
        """NumPy drops the zeros at the end of a string, so a cursor ends in a full stop."""
        name_bytes, cursor_bytes = self._dtype["name"].itemsize, self._dtype["cursor"].itemsize
        rows = []
        for name in names:
            _, written, (next_seq, cursor, earned) = self._entries[name]
            encoded, cursor = name.encode(), b"" if cursor is None else cursor + b"."
            name_bytes, cursor_bytes = _fitting(name_bytes, encoded), _fitting(cursor_bytes, cursor)
            rows.append((encoded, written, next_seq, earned, cursor))
        return np.array(rows, _dtype(name_bytes, cursor_bytes))


def _fitting(width: int, value: bytes) -> int:
    return width if len(value) <= width else 1 << (len(value) - 1).bit_length()
