"""Array types, and growing an array."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]

Scalar = TypeVar("Scalar", bound=np.generic)


def roomy(rows: int) -> int:
    """How many rows to make, so that a map does not copy them all as soon as it grows."""
    return rows + rows // 8 + 128


def with_room(array: NDArray[Scalar], rows: int, fill: float = 0) -> NDArray[Scalar]:
    """Return the array if it has this many rows, or else a longer copy with some to spare."""
    if len(array) >= rows:
        return array
    longer = np.zeros((max(rows, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    if fill:
        longer[len(array) :] = fill
    return longer
