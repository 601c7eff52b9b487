"""Records: named fields that both Python and compiled code can read and change."""

from typing import Any

import numpy as np

NONE = -1  # in place of a node, an edge or any other index

Record = Any  # compiled code takes one by reference, so it sees and makes changes


def layout(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


def record(dtype: np.dtype[Any], **values: Any) -> Record:
    made = np.zeros(1, dtype)[0]
    for name, value in values.items():
        made[name] = value
    return made
