"""What a map remembers of one agent between its batches. As bytes, that is its cursor."""

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats
from trodden_service.core.navigation.records import Record, layout
from trodden_service.core.navigation.structs import Struct

TRAIL_POINTS = 12
STATUS = layout(
    anchor="<i8",
    points="<i8",  # in the trail. A stream that is nowhere yet has none.
    fell="<i8",  # since the anchor
    usual_step="<f8",
    last_jump="<f8",
    like_jumps="<i8",  # in a row
)


class Stream(Struct):
    """Room for one stream at a time. The three fields after `memory` are views of it."""

    memory: NDArray[np.uint8]
    status: Record
    last_row: Floats  # NaN until there is one
    trail: Floats
    other_trail: Floats  # this and the next are scratch
    step_ends: Floats

    @classmethod
    def of(cls, dim: int) -> "Stream":
        memory = np.zeros(STATUS.itemsize + (1 + TRAIL_POINTS) * dim * 8, np.uint8)
        status = memory[: STATUS.itemsize].view(STATUS)[0]
        points = memory[STATUS.itemsize :].view("<f8").reshape(-1, dim)
        scratch = np.zeros((TRAIL_POINTS, dim)), np.zeros((2, dim))
        return cls(memory, status, points[0], points[1:], *scratch)

    def resume(self, cursor: bytes | None) -> None:
        if cursor is None:
            self.memory[:], self.last_row[:] = 0, np.nan
        else:
            self.memory.data[: len(cursor)] = cursor

    def cursor(self) -> bytes:
        size = STATUS.itemsize + (1 + int(self.status["points"])) * self.last_row.nbytes
        return self.memory[:size].tobytes()
