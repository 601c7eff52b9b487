"""A map as storage sees it: named arrays, and patches to their rows.

Every kind has the arrays "nodes" and "edges", which become SQL tables. The others are its own.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from trodden_service.core.arrays import Ints, Records

EDGE = np.dtype(
    [("source", "<i8"), ("target", "<i8"), ("length", "<f8"), ("long", "?"), ("one_way", "?")]
)


@cache
def node_dtype(dim: int) -> np.dtype[Any]:
    return np.dtype([("position", "<f8", (dim,)), ("visits", "<i8")])


class Patch(NamedTuple):
    """An array now has `length` rows, and those at `ids` are `rows`.

    The ids ascend, and include every row that is new. The patch owns its arrays, and may outlive
    the map's lock.
    """

    length: int
    ids: Ints
    rows: Records

    @classmethod
    def whole(cls, array: Records) -> "Patch":
        return cls(len(array), np.arange(len(array)), array.copy())

    @classmethod
    def of(cls, array: Records, ids: Ints) -> "Patch":
        return cls(len(array), ids, array[ids])


State = dict[str, Records]
Changes = dict[str, Patch | None]  # None removes an array
