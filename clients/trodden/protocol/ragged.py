"""Rows of different lengths, kept as two arrays until someone wants the rows."""

from itertools import pairwise
from typing import Any

from numpy.typing import NDArray


class Ragged:
    """In JSON it is a list of lists, and in msgpack a map of these two fields."""

    def __init__(self, values: NDArray[Any], ends: NDArray[Any]) -> None:
        self.values = values  # of one row after another
        self.ends = ends  # of each row, in `values`

    def rows(self) -> list[NDArray[Any]]:
        return self._cut(self.values)

    def lists(self) -> list[list[float]]:
        return self._cut(self.values.tolist())

    def _cut(self, values: Any) -> list[Any]:
        return [values[start:end] for start, end in pairwise([0, *self.ends.tolist()])]
