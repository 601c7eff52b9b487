"""Work out from its first lines how a text file is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from trodden_service.formats.trajectories.columns import axis_families, simplified
from trodden_service.formats.trajectories.table import recognise_poses

SAMPLED_ROWS = 100
MOST_COLUMNS = 10_000
G2O_POSES = {
    "VERTEX_SE2": ["", "step", "x", "y", "theta"],
    "VERTEX_SE3:QUAT": ["", "step", "x", "y", "z", "qx", "qy", "qz", "qw"],
}

_DELIMITERS = ("\t", ";", ",", "|", None)  # None is any run of white space
_NUMBER = re.compile(r"[+-]?((\d++(\.\d*+|,\d++)?|\.\d++)(e[+-]?\d++)?|nan|inf)", re.IGNORECASE)
# An empty row or a comment. A spreadsheet's #N/A or #DIV/0! is neither: it is a bad value.
_NO_CONTENT = re.compile(r'[\s,;|"]*+$|\s*+(%|//|#(?!N/A|[A-Z/0]++[!?]))')
_UNITS = {"m", "cm", "mm", "km", "s", "ms", "ns", "rad", "deg", "-"}


class Layout(NamedTuple):
    format: str
    names: list[str]
    delimiter: str | None
    first_line: int  # of the data, counted from 1
    header: str = ""
    tag: str = ""  # if only some lines are poses, their first word


def split(line: str, delimiter: str | None) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        line = line if delimiter else line.strip().replace("\t", " ")
        rows = csv.reader([line], delimiter=delimiter or " ", skipinitialspace=True)
        return [cell.strip() for cell in next(rows)]
    except csv.Error:  # an enormous cell
        return [line]


def has_content(line: str) -> bool:
    return not _NO_CONTENT.match(line)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def find_layout(lines: list[str], axes: Sequence[str]) -> Layout:
    """`axes` are the columns that the user named, which help to find the header."""
    text = "\n".join(lines)
    for tag, names in G2O_POSES.items():
        if tag in text:
            return Layout("g2o", names, None, 1, tag=tag)
    sample = list(islice(filter(has_content, lines), SAMPLED_ROWS))
    delimiter = max(_DELIMITERS, key=lambda delimiter: _fitness(sample, delimiter))
    rows = [_trimmed(split(line, delimiter)) for line in sample]
    widths = Counter(len(row) for row in reversed(rows) if any(map(is_number, row)))
    if not widths:
        raise ValueError("there are no rows of numbers")
    width = widths.most_common(1)[0][0]
    if width > MOST_COLUMNS:
        raise ValueError(f"a row may have at most {MOST_COLUMNS:,} columns")
    start = lines.index(next(line for line in sample if _is_data(split(line, delimiter), width)))
    header = _find_header(lines[: start + SAMPLED_ROWS], start, delimiter, width, axes)
    if header is not None:
        names = _names(lines[header], delimiter)
        if axis_families(names) or not _recognised(lines[start], delimiter):
            units = header + 1 < start and _gives_units(split(lines[header + 1], delimiter))
            return Layout("text", names, delimiter, header + 2 + units, lines[header])
    format, names = _recognised(lines[start], delimiter) or ("text", [""] * width)
    return Layout(format, names, delimiter, start + 1)


def _fitness(sample: list[str], delimiter: str | None) -> tuple[bool, int, int]:
    """The right delimiter shows a header, then the most numbers, then the fewest other cells."""
    rows = [split(line, delimiter)[:100] for line in sample]
    cells = [cell for row in rows for cell in row if cell]
    numbers = sum(map(is_number, cells))
    return numbers > 0 and any(map(axis_families, rows[:10])), numbers, numbers - len(cells)


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _names(line: str, delimiter: str | None) -> list[str]:
    return _trimmed(split(line.lstrip("#%/"), delimiter)[:MOST_COLUMNS])


def _gives_units(cells: list[str]) -> bool:
    return not any(map(is_number, cells)) and any(cell.strip("[]()") in _UNITS for cell in cells)


def _is_data(cells: list[str], width: int) -> bool:
    cells = _trimmed(cells)
    numbers = sum(map(is_number, cells))
    return numbers > len(cells) / 2 or (numbers > 0 and len(cells) == width)


def _find_header(
    lines: list[str], start: int, delimiter: str | None, width: int, axes: Sequence[str]
) -> int | None:
    """The line that names the axes, or else the last above the data with a word for each column."""
    named = {simplified(axis) for axis in axes}
    widest = max(width, len(split(lines[start], delimiter)))
    fallback = None
    for index in range(max(start - SAMPLED_ROWS, 0), len(lines)):
        names = _names(lines[index], delimiter)
        could_be_prose = delimiter is None or not has_content(lines[index])
        if any(map(is_number, names)) or (could_be_prose and not width <= len(names) <= widest):
            continue
        if axis_families(names) or (named and named <= set(map(simplified, names))):
            return index
        if index < start and len(names) >= width:
            fallback = index
    return fallback


def _recognised(line: str, delimiter: str | None) -> tuple[str, list[str]] | None:
    cells = _trimmed(split(line, delimiter))
    if not all(map(is_number, cells)):
        return None
    return recognise_poses(np.array([float(cell.replace(",", ".")) for cell in cells]))
