"""Folding a map's journal into its chunks and its `nodes` and `edges`.

A fold is many short transactions, so that commits go on between them. It can stop anywhere: it
writes only rows that the journal also holds, and it deletes from the journal last.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select, update

from trodden_service.core.arrays import Records
from trodden_service.core.state import Changes, Patch
from trodden_service.store import patches, schema
from trodden_service.store.database import Database
from trodden_service.store.maps import entries_after
from trodden_service.store.schema import chunks, folds, journal, maps

_CHUNK_BYTES = 2**16
# What one transaction does, in a few milliseconds.
_CHUNKS_AT_ONCE = 8
_ROWS_AT_ONCE = 2000
_ENTRIES_AT_ONCE = 500

Step = Callable[[Connection], object]


class Backlog(NamedTuple):
    """What one map has in the journal."""

    map_id: int
    version: int
    entries: int
    size: int


def backlogs(database: Database) -> list[Backlog]:
    totals = func.max(journal.c.version), func.count(), func.sum(func.length(journal.c.changes))
    with database.peeking(None) as db:
        rows = db.execute(select(journal.c.map_id, *totals).group_by(journal.c.map_id))
        return [Backlog(*row) for row in rows]


def fold(database: Database, map_id: int) -> None:
    for _ in folding(database, map_id):
        pass


def folding(database: Database, map_id: int) -> Iterator[None]:
    """Fold all that has been committed, yielding after each transaction."""
    with database.reading() as db:
        version = db.scalar(select(maps.c.version).where(maps.c.id == map_id)) or 0
        history = list(entries_after(db, map_id, 0))
    claim = update(folds).where(folds.c.map_id == map_id, folds.c.version <= version)
    steps = _steps(database, map_id, patches.merged(history), version - len(history), version)
    del history
    for step in steps:
        with database.writing() as db:
            if not db.execute(claim.values(version=version)).rowcount:
                return  # The map was deleted, or another replica is folding further.
            step(db)
        yield


def _steps(
    database: Database, map_id: int, changes: Changes, folded: int, version: int
) -> Iterator[Step]:
    for name, patch in changes.items():
        yield from _chunk_steps(map_id, name, patch)
        if patch and name in ("nodes", "edges"):
            yield from _table_steps(database, map_id, name, patch)
    for last in [*range(folded + _ENTRIES_AT_ONCE, version, _ENTRIES_AT_ONCE), version]:
        done = delete(journal).where(journal.c.map_id == map_id, journal.c.version <= last)
        yield partial(Connection.execute, statement=done)


def _chunk_steps(map_id: int, name: str, patch: Patch | None) -> Iterator[Step]:
    stale = delete(chunks).where(chunks.c.map_id == map_id, chunks.c.name == name)
    if patch is None:
        yield partial(Connection.execute, statement=stale)
        return
    size = max(1, _CHUNK_BYTES // max(1, patches.row_bytes(patch.rows)))
    last = max(patch.length - 1, 0) // size * size  # always written, as it tells the length
    starts = np.union1d(patch.ids // size * size, last).tolist()
    for at in range(0, len(starts), _CHUNKS_AT_ONCE):
        yield partial(_write_chunks, map_id, name, patch, starts[at : at + _CHUNKS_AT_ONCE], size)


def _write_chunks(
    map_id: int, name: str, patch: Patch, starts: list[int], size: int, db: Connection
) -> None:
    ours = chunks.c.map_id == map_id, chunks.c.name == name
    for start in starts:
        stop = min(start + size, patch.length)
        data = db.scalar(select(chunks.c.data).where(*ours, chunks.c.first_row == start))
        old = patches.decode(data)[name] if data else None
        run = [old, patch] if old and patches.alike(old.rows, patch.rows) else [patch]
        new = patches.encode({name: patches.last_rows(stop, patches.overlaid(run, start, stop))})
        end = stop if stop < patch.length else 2**62
        db.execute(delete(chunks).where(*ours, chunks.c.first_row.between(start, end - 1)))
        db.execute(
            insert(chunks), {"map_id": map_id, "name": name, "first_row": start, "data": new}
        )


def _table_steps(database: Database, map_id: int, name: str, patch: Patch) -> Iterator[Step]:
    table = schema.metadata.tables[name]
    for at in range(0, len(patch.ids), _ROWS_AT_ONCE):
        ids, rows = patch.ids[at : at + _ROWS_AT_ONCE], patch.rows[at : at + _ROWS_AT_ONCE]
        if name == "nodes":
            values = _node_columns(rows)
        else:
            values = [rows[column.name].tolist() for column in table.columns[2:]]
        columns = [[map_id] * len(ids), ids.tolist(), *values]
        yield partial(database.replace_rows, table=table, columns=columns)
    beyond = delete(table).where(table.c.map_id == map_id, table.c.id >= int(patch.length))
    yield partial(Connection.execute, statement=beyond)


def _node_columns(rows: Records) -> list[list[Any]]:
    positions, nothing = rows["position"], [None] * len(rows)
    axes = [*positions.T[:3].tolist(), nothing, nothing][:3]
    further = [row.tobytes() for row in positions[:, 3:]] if positions.shape[1] > 3 else nothing
    return [*axes, further, rows["visits"].tolist()]
