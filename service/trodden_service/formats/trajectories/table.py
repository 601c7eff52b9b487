"""What a trajectory file is to the rest of the package: named columns, read in blocks."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple, Protocol

import numpy as np

from trodden_service.core.arrays import Floats, Ints


class Cell(Enum):
    """What the cells of a column hold, in the words of an error message."""

    NUMBER = "a number"
    OPTIONAL = "a number (or blank, where an episode starts)"
    TIME = "a number or an ISO 8601 time"
    FLAG = "true or false"
    LABEL = "a label"


class Column(NamedTuple):
    place: int
    cell: Cell


class Block(NamedTuple):
    lines: Ints  # where each row is in the file
    values: Floats  # a column for each that was asked for


class Table(Protocol):
    format: str
    names: list[str]  # a column with no name has ""
    line_word: str  # what the file's rows are called

    def blocks(self, columns: list[Column]) -> Iterator[Block]: ...


def recognise_poses(row: Floats) -> tuple[str, list[str]] | None:
    """The format and column names of a file with no header, if its first row is a known pose."""
    with np.errstate(all="ignore"):
        if len(row) in (12, 16):
            rotation = row[:12].reshape(3, 4)[:, :3]
            if np.allclose(rotation @ rotation.T, np.eye(3), atol=0.02):
                names = ["", "", "", "x", "", "", "", "y", "", "", "", "z", "", "", "", ""]
                return "KITTI", names[: len(row)]
        if len(row) in (8, 17) and abs(np.linalg.norm(row[4:8]) - 1) < 0.02:
            names = ["time", "x", "y", "z"] + [""] * (len(row) - 4)
            return "TUM" if len(row) == 8 else "EuRoC", names
    return None
