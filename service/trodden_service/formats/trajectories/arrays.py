"""Read NumPy files, a block at a time: an array, a structured array, or an .npz of columns."""

import math
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from trodden_service.core.arrays import Records
from trodden_service.formats.trajectories.layout import MOST_COLUMNS
from trodden_service.formats.trajectories.table import Block, Column, recognise_poses

BLOCK_VALUES = 2**18
UNPACKED_BYTES = 16 * 2**30


class _Part(NamedTuple):
    """Some columns: an array on disk, or one field of it."""

    path: Path
    field: str | None
    name: str

    def rows(self) -> Records:
        """Map the file afresh each time, so that pages already read do not stay in memory."""
        array = _mapped(self.path)
        return array[self.field] if self.field else array

    def width(self) -> int:
        return math.prod(self.rows().shape[1:])


class ArrayTable:
    line_word = "row"

    def __init__(self, path: Path, scratch: Path) -> None:
        files = _unpack(path, scratch) if zipfile.is_zipfile(path) else {"": path}
        parts = [
            _Part(file, field, field or (name if len(files) > 1 else ""))
            for name, file in files.items()
            for field in _mapped(file).dtype.names or [None]
        ]
        parts = [part for part in parts if _holds_rows_of_numbers(part.rows())]
        self._length = max((len(part.rows()) for part in parts), default=0)
        parts = [part for part in parts if len(part.rows()) == self._length]
        if not self._length or sum(part.width() for part in parts) > MOST_COLUMNS:
            raise ValueError(f"expected rows of numbers, with at most {MOST_COLUMNS:,} columns")
        self._columns = [(part, index) for part in parts for index in range(part.width())]
        self.format, self.names = "NumPy", [name for part in parts for name in _names(part)]
        if not any(self.names):
            first_row = parts[0].rows()[0].ravel().astype(float)
            self.format, self.names = recognise_poses(first_row) or (self.format, self.names)

    def blocks(self, columns: list[Column]) -> Iterator[Block]:
        chosen = [self._columns[column.place] for column in columns]
        step = BLOCK_VALUES // len(self.names)
        for start in range(0, self._length, step):
            lines = np.arange(start, min(start + step, self._length))
            pieces = {
                part: part.rows()[start : start + step].reshape(len(lines), -1)
                for part in {part for part, _ in chosen}
            }
            with np.errstate(all="ignore"):
                values = [pieces[part][:, index].astype(float) for part, index in chosen]
            yield Block(lines, np.stack(values).T)


def _holds_rows_of_numbers(array: Records) -> bool:
    """Rows may be matrices only if they are poses: any other third axis could be time."""
    shaped = array.ndim in (1, 2) or array.shape[1:] in ((3, 4), (4, 4))
    return array.dtype.kind in "biuf" and array.size > 0 and shaped


def _names(part: _Part) -> list[str]:
    width = part.width()
    if width == 1 or not part.name:
        return [part.name] * width
    return [f"{part.name}_{index}" for index in range(width)]


def _mapped(path: Path) -> Records:
    """Mapping never unpickles, and checks the header's shape against the size of the file."""
    try:
        with np.errstate(all="ignore"):
            return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise ValueError(f"this is not a NumPy array of numbers: {error}") from None


def _unpack(path: Path, scratch: Path) -> dict[str, Path]:
    files = {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            if sum(member.file_size for member in members) > UNPACKED_BYTES:
                raise ValueError(f"an .npz may unpack to at most {UNPACKED_BYTES >> 30} GB")
            for index, member in enumerate(members[:MOST_COLUMNS]):
                file = files[member.filename.removesuffix(".npy")] = scratch / f"{index}.npy"
                with archive.open(member) as source, file.open("wb") as target:
                    shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"this .npz is damaged: {error}") from None
    return files
