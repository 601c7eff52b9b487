"""Read the rows of a text file, a block at a time."""

import math
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from trodden_service.core.arrays import Floats
from trodden_service.formats.reading import open_text, require_text, shown
from trodden_service.formats.trajectories.columns import label
from trodden_service.formats.trajectories.layout import (
    SAMPLED_ROWS,
    find_layout,
    has_content,
    is_number,
    split,
)
from trodden_service.formats.trajectories.table import Block, Cell, Column

BLOCK_CHARACTERS = LINE_CHARACTERS = 2**20

_SWAP_MARKS = str.maketrans(",.", ".,")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", ""), 0.0),
}


class TextTable:
    line_word = "line"

    def __init__(self, path: Path, axes: Sequence[str] = ()) -> None:
        self._path = path
        with open_text(path) as file:
            head = _next_lines(file)
        self._layout = find_layout(head, axes)
        self.format, self.names = self._layout.format, self._layout.names
        rows = filter(self._is_row, head[self._layout.first_line - 1 :])
        self._sample = [split(line, self._layout.delimiter) for line in islice(rows, SAMPLED_ROWS)]

    def blocks(self, columns: list[Column]) -> Iterator[Block]:
        commas = self._has_decimal_commas(columns)
        with open_text(self._path) as file:
            for _ in range(self._layout.first_line - 1):
                file.readline()
            start = self._layout.first_line
            while lines := _next_lines(file):
                try:
                    yield self._read_at_once(lines, start, columns, commas)
                except ValueError:
                    yield self._read_line_by_line(lines, start, columns, commas)
                start += len(lines)

    def _has_decimal_commas(self, columns: list[Column]) -> bool:
        """One mark holds for the whole file, so that 1,234 among 0.5s is refused, not misread."""
        cells = [cell for place, _ in columns for cell in self._sampled(place)]
        with_comma = [cell for cell in cells if "," in cell and is_number(cell)]
        if len(with_comma) <= sum("." in cell and is_number(cell) for cell in cells):
            return False
        if self._layout.delimiter != ";" and all(map(_THOUSANDS.fullmatch, with_comma)):
            raise ValueError(
                f"the comma in {with_comma[0]} could mark decimals or thousands: "
                "save the file with decimal points and no thousands separators"
            )
        return True

    def _is_row(self, line: str) -> bool:
        if self._layout.tag:
            return line.lstrip().startswith(self._layout.tag)
        return has_content(line) and line.lstrip("\ufeff") != self._layout.header

    def _read_at_once(
        self, lines: list[str], start: int, columns: list[Column], commas: bool
    ) -> Block:
        """Raises ValueError unless every line is a plain row."""
        delimiter, text = self._layout.delimiter, "\n".join(lines)
        commented = any(mark in text for mark in "#%/") and not all(map(has_content, lines))
        if commented or self._layout.tag or (commas and delimiter == ","):
            raise ValueError
        if commas:
            lines = text.translate(_SWAP_MARKS).split("\n")
        cells = dict(columns)
        fields = [(f"f{at}", "f8" if at in cells else "U1") for at in range(len(self.names))]
        converters: dict[int | str, Callable[[str], float]] = {
            place: _converter(cell, commas=False)
            for place, cell in columns
            if cell is Cell.LABEL or not all(is_number(text) for text in self._sampled(place))
        }
        with warnings.catch_warnings(action="ignore"):  # about lines that are all empty
            table = np.loadtxt(lines, fields, None, delimiter, converters, quotechar='"', ndmin=1)
        if len(table) != len(lines):
            raise ValueError
        values = np.stack([table[f"f{place}"] for place, _ in columns]).T
        return Block(np.arange(start, start + len(lines)), values)

    def _sampled(self, place: int) -> list[str]:
        return [row[place] for row in self._sample if place < len(row)]

    def _read_line_by_line(
        self, lines: list[str], start: int, columns: list[Column], commas: bool
    ) -> Block:
        readers = [(column, _converter(column.cell, commas)) for column in columns]
        numbers = [number for number, line in enumerate(lines, start) if self._is_row(line)]
        rows = [self._read_row(number, lines[number - start], readers) for number in numbers]
        values: Floats = np.array(rows).reshape(len(rows), len(columns))
        return Block(np.array(numbers, np.int64), values)

    def _read_row(
        self, number: int, line: str, readers: list[tuple[Column, Callable[[str], float]]]
    ) -> list[float]:
        cells, width = split(line.replace("−", "-"), self._layout.delimiter), len(self.names)
        if len(cells) < width or any(cells[width:]):
            raise ValueError(f"line {number} has {len(cells)} values, not {width}: {shown(line)}")
        values = []
        for (place, cell), convert in readers:
            try:
                values.append(convert(cells[place]))
            except (ValueError, KeyError):
                fix = " (--use time=none ignores the times)" * (cell is Cell.TIME)
                raise ValueError(
                    f"line {number}: {label(self.names, place)} is {shown(cells[place])}, "
                    f"which is not {cell.value}{fix}"
                ) from None
        return values


def _next_lines(file: TextIO) -> list[str]:
    text, rest_of_line = file.read(BLOCK_CHARACTERS), file.readline(LINE_CHARACTERS)
    require_text(text)
    if len(rest_of_line) == LINE_CHARACTERS:
        raise ValueError(f"a line may have at most {LINE_CHARACTERS:,} characters")
    return (text + rest_of_line).removesuffix("\n").split("\n") if text else []


def _converter(cell: Cell, commas: bool) -> Callable[[str], float]:
    def number(text: str) -> float:
        return float(text.translate(_SWAP_MARKS) if commas else text)

    def time(text: str) -> float:
        if is_number(text.strip()):
            return number(text)
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    def flag(text: str) -> float:
        return number(text) if is_number(text.strip()) else _FLAGS[text.strip().lower()]

    def optional(text: str) -> float:
        return number(text) if text.strip() else math.nan

    def label(text: str) -> float:
        """Labels are only ever compared with each other."""
        return float(hash(text.strip().translate(_SWAP_MARKS if commas else {})) >> 20)

    converters: dict[Cell, Callable[[str], float]] = {
        Cell.NUMBER: number if commas else float,
        Cell.TIME: time,
        Cell.OPTIONAL: optional,
        Cell.FLAG: lru_cache(64)(flag),
        Cell.LABEL: lru_cache(64)(label),
    }
    return converters[cell]
