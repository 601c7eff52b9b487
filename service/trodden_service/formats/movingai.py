"""The maps and scenarios of the Moving AI pathfinding benchmarks."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trodden.protocol import limits
from trodden.protocol.navigation import Grid
from trodden_service.core.arrays import Floats
from trodden_service.formats.reading import read_text, reading, shown

FREE, BLOCKED = ".GS", "@OTW"  # ground and swamp; out of bounds, trees and water
SCENARIO_CHARACTERS = 100_000_000

_HEADER_END = re.compile(r"^[ \t]*+map[ \t]*+\n", re.MULTILINE | re.IGNORECASE)
_NOT_TERRAIN = re.compile(f"[^{FREE}{BLOCKED}]")


class Scenarios(NamedTuple):
    """Journeys between the centres of cells, and the shortest 8-connected length of each."""

    starts: Floats
    goals: Floats
    lengths: Floats


def read_movingai_map(path: Path) -> Grid:
    with reading(path):
        header, *body = _HEADER_END.split(read_text(path, 2 * limits.GRID_CELLS), maxsplit=1)
        sizes = dict(re.findall(r"\b(height|width)[ \t]+([1-9]\d{0,8})\b", header.lower()))
        if not body or len(sizes) != 2:
            raise ValueError("a Moving AI map starts with the lines type, height, width and map")
        height, width = int(sizes["height"]), int(sizes["width"])
        if height * width > limits.GRID_CELLS:
            raise ValueError(f"a grid may have at most {limits.GRID_CELLS:,} cells")
        lines = enumerate(map(str.strip, body[0].split("\n")), start=header.count("\n") + 2)
        rows = [_checked_row(number, row, width) for number, row in lines if row]
        if len(rows) != height:
            raise ValueError(f"the height is {height}, but there are {len(rows)} rows")
        cells = np.frombuffer("".join(rows).encode(), np.uint8).reshape(height, width)
        return Grid(blocked=np.isin(cells, list(BLOCKED.encode())))


def _checked_row(number: int, row: str, width: int) -> str:
    if stray := _NOT_TERRAIN.search(row):
        raise ValueError(f"line {number}: {stray[0]!r} is not one of {FREE}{BLOCKED}")
    if len(row) != width:
        raise ValueError(f"line {number} has {len(row)} cells, but the width is {width}")
    return row


def read_scenarios(path: Path) -> Scenarios:
    with reading(path):
        lines = enumerate(read_text(path, SCENARIO_CHARACTERS).split("\n"), start=1)
        journeys = [
            _journey(number, line)
            for number, line in lines
            if line.strip() and not line.lstrip().lower().startswith("version")
        ]
    table = np.array(journeys).reshape(-1, 5)
    return Scenarios(table[:, 0:2] + 0.5, table[:, 2:4] + 0.5, table[:, 4])


def _journey(number: int, line: str) -> list[float]:
    """Count from the end of the line, since a map's name may have spaces in it."""
    fields = line.split()
    if len(fields) < 9 or not re.fullmatch(r"(\d{1,9} ){6}\d{1,9}(\.\d*)?", " ".join(fields[-7:])):
        raise ValueError(
            f"line {number}: {shown(line)} is not a bucket, a map, its width and height, "
            "a start, a goal and a length"
        )
    return [float(field) for field in fields[-5:]]
