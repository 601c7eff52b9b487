"""Patches as checksummed bytes, and many patches as one."""

import ast
import math
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any

import msgpack
import numpy as np

from trodden.errors import StorageError
from trodden_service.core.arrays import Ints, Records
from trodden_service.core.state import Changes, Patch, State

# SQLite and PostgreSQL take at most 1 GB in one value.
PART_BYTES = 2**26


def encode_in_parts(changes: Changes) -> list[bytes]:
    """Blobs that make these changes together. There is only one unless they are large."""
    parts: list[Changes] = [{}]
    room = PART_BYTES
    for name, patch in changes.items():
        for piece in _pieces(patch) if patch else [None]:
            size = piece.rows.nbytes if piece else 0
            if size > room or name in parts[-1]:
                parts.append({})
                room = PART_BYTES
            parts[-1][name], room = piece, room - size
    return [encode(part) for part in parts]


def _pieces(patch: Patch) -> list[Patch]:
    if patch.rows.nbytes <= PART_BYTES:
        return [patch]
    step = max(1, PART_BYTES // row_bytes(patch.rows))
    cuts = (slice(start, start + step) for start in range(0, len(patch.ids), step))
    return [Patch(patch.length, patch.ids[cut], patch.rows[cut]) for cut in cuts]


def encode(changes: Changes) -> bytes:
    packer = msgpack.Packer(autoreset=False)
    packer.pack({name: _fields(patch) for name, patch in changes.items()})
    with packer.getbuffer() as body:
        return b"".join((zlib.crc32(body).to_bytes(4), body))


def decode(data: bytes) -> Changes:
    """The patches' arrays are read-only."""
    body = memoryview(data)[4:]
    if zlib.crc32(body).to_bytes(4) != data[:4]:
        raise StorageError("the database is damaged: a checksum does not match. Restore a backup")
    return {name: fields and _patch(*fields) for name, fields in msgpack.unpackb(body).items()}


def last_rows(length: int, rows: Records) -> Patch:
    """The patch that ends an array of this length with these rows."""
    return Patch(length, np.arange(length - len(rows), length), rows)


def whole(state: State) -> Changes:
    return {name: last_rows(len(array), array) for name, array in state.items()}


def merged(history: Iterable[Changes]) -> Changes:
    """The changes that do at once what these do in turn."""
    return {name: _merged(run) if run else None for name, run in _runs(history).items()}


def assembled(history: Iterable[Changes]) -> State:
    """The arrays that these changes make out of nothing."""
    return {name: overlaid(run, 0, run[-1].length) for name, run in _runs(history).items() if run}


def overlaid(run: list[Patch], start: int, stop: int) -> Records:
    """Rows `start` to `stop` of the array that these patches make."""
    newest = run[-1].rows
    array = np.zeros((stop - start, *newest.shape[1:]), newest.dtype)
    for patch in run:
        inside = slice(*np.searchsorted(patch.ids, (start, stop)))
        _opaque(array)[patch.ids[inside] - start] = _opaque(patch.rows)[inside]
    return array


def row_bytes(array: Records) -> int:
    return array.itemsize * math.prod(array.shape[1:])


def alike(one: Records, other: Records) -> bool:
    return one.dtype == other.dtype and one.shape[1:] == other.shape[1:]


def _runs(history: Iterable[Changes]) -> dict[str, list[Patch]]:
    """Each array's patches since it was last removed or replaced."""
    runs: dict[str, list[Patch]] = {}
    for changes in history:
        for name, patch in changes.items():
            run = runs.setdefault(name, [])
            if run and (not patch or _is_whole(patch) or not alike(patch.rows, run[-1].rows)):
                run.clear()
            if patch:
                run.append(patch)
    return runs


def _merged(run: list[Patch]) -> Patch:
    if len(run) == 1:
        return run[0]
    ids = np.concatenate([patch.ids for patch in run])
    newest = np.full(max(patch.length for patch in run), -1)
    np.maximum.at(newest, ids, np.arange(len(ids)))
    changed = np.flatnonzero(newest[: run[-1].length] >= 0)
    rows = np.concatenate([_opaque(patch.rows) for patch in run])[newest[changed]]
    return Patch(run[-1].length, changed, rows.view(run[-1].rows.dtype))


def _is_whole(patch: Patch) -> bool:
    return len(patch.ids) == patch.length


def _opaque(rows: Records) -> Records:
    """NumPy copies records field by field, and plain bytes several times faster."""
    return rows.view(f"V{rows.itemsize}")


def _fields(patch: Patch | None) -> tuple[Any, ...] | None:
    if patch is None:
        return None
    length, ids, rows = patch
    at_end = len(ids) == 0 or ids[0] == length - len(ids)
    id_bytes = b"" if at_end else ids.astype("<u4").tobytes()
    data = np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data
    return int(length), id_bytes, _describe(rows.dtype), rows.shape, data


def _patch(length: int, id_bytes: bytes, dtype: str, shape: list[int], data: bytes) -> Patch:
    rows = np.frombuffer(data, _dtype(dtype)).reshape(shape)
    if not id_bytes:
        return last_rows(length, rows)
    ids: Ints = np.frombuffer(id_bytes, "<u4").astype(np.int64)
    return Patch(length, ids, rows)


@cache
def _describe(dtype: np.dtype[Any]) -> str:
    return repr(np.lib.format.dtype_to_descr(dtype))


@cache
def _dtype(description: str) -> np.dtype[Any]:
    return np.lib.format.descr_to_dtype(ast.literal_eval(description))
