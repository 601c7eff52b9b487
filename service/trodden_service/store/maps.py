"""Maps in a database: create, commit, load and delete."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, text

from trodden.errors import Conflict, InvalidInput, NotFound, StorageError
from trodden_service.core.state import Changes, State
from trodden_service.store import patches, schema
from trodden_service.store.database import Database
from trodden_service.store.schema import chunks, folds, journal, maps
from trodden_service.store.sqlite import Sqlite


class Head(NamedTuple):
    """A map's row in `maps`."""

    id: int
    name: str
    spec: str
    version: int


class Entry(NamedTuple):
    """A row of `journal`."""

    map_id: int
    version: int
    changes: bytes


_HEAD = select(maps).where(maps.c.name == bindparam("name"))
_CREATE = text(
    "INSERT INTO maps (name, spec, version) VALUES (:name, :spec, :version) "
    "ON CONFLICT (name) DO NOTHING"
)


def open_database(target: str, *, read_only: bool = False) -> Database:
    """Open an SQLite file or a PostgreSQL URL. Read-only, it may be in use by a server."""
    target = target.removeprefix("sqlite:///")
    scheme, is_url, _ = target.partition("://")
    if not is_url and target not in ("", ":memory:"):
        return Sqlite(Path(target).expanduser(), read_only=read_only)
    if not scheme.startswith("postgres"):
        raise InvalidInput(f"a database is a file or a postgresql:// URL, not {scheme!r}")
    try:
        from trodden_service.store.postgres import Postgres
    except ImportError as error:
        raise StorageError(f"PostgreSQL needs Trodden's extra `postgres`: {error}") from error
    return Postgres(target, read_only=read_only)


class Store:
    def __init__(self, target: str, *, read_only: bool = False) -> None:
        self.database = open_database(target, read_only=read_only)

    def close(self) -> None:
        self.database.close()

    def heads(self) -> list[Head]:
        with self.database.peeking(None) as db:
            return [Head(*row) for row in db.execute(select(maps).order_by(maps.c.name))]

    def head(self, name: str, *, give_way: bool = False) -> Head:
        """With `give_way`, wait for a process that is taking its turn on this map."""
        with self.database.peeking(name if give_way else None) as db:
            return _head(db, name)

    def create(self, name: str, spec: str, state: State) -> None:
        parts = patches.encode_in_parts(patches.whole(state))
        with self.database.writing() as db:
            row = {"name": name, "spec": spec, "version": len(parts)}
            if not db.execute(_CREATE, row).rowcount:
                raise Conflict(f"there is already a map named {name!r}")
            map_id = _head(db, name).id
            db.execute(insert(folds).values(map_id=map_id, version=0))
            for version, part in enumerate(parts, 1):
                db.execute(insert(journal), Entry(map_id, version, part)._asdict())

    def commit(self, entries: Sequence[Entry]) -> set[int]:
        """Append entries in one transaction. Return the maps on which another writer came first."""
        refused, mark = set(), self.database.placeholder
        advance = f"UPDATE maps SET version = {mark} WHERE id = {mark} AND version = {mark}"
        append = f"INSERT INTO journal VALUES ({mark}, {mark}, {mark})"
        # Every write waits for this, so it goes straight to the driver.
        with self.database.writing() as db, closing(db.connection.cursor()) as cursor:
            # In order of map, so that replicas cannot deadlock.
            for map_id, group in groupby(sorted(entries), attrgetter("map_id")):
                run = list(group)
                cursor.execute(advance, (run[-1].version, map_id, run[0].version - 1))
                if not cursor.rowcount:
                    refused.add(map_id)
                    continue
                for entry in run:
                    cursor.execute(append, entry)
        return refused

    def load(self, name: str, known: tuple[Head, State] | None = None) -> tuple[Head, State]:
        """Read a map. Given an earlier state of it, read only what is new, if that is possible."""
        with self.database.reading() as db:
            head = _head(db, name)
            if known and known[0].id == head.id:
                missed = list(entries_after(db, head.id, known[0].version))
                if len(missed) == head.version - known[0].version:
                    return head, patches.assembled([patches.whole(known[1]), *missed])
            stored = select(chunks.c.data).where(chunks.c.map_id == head.id)
            folded = map(patches.decode, db.scalars(stored.order_by(*chunks.primary_key)))
            return head, patches.assembled(chain(folded, entries_after(db, head.id, 0)))

    def delete(self, map_id: int) -> None:
        with self.database.writing() as db:
            # First the rows that a fold and a commit lock, so that neither can add any more.
            db.execute(delete(folds).where(folds.c.map_id == map_id))
            db.execute(delete(maps).where(maps.c.id == map_id))
            for table in (journal, chunks, schema.nodes, schema.edges):
                db.execute(delete(table).where(table.c.map_id == map_id))


def entries_after(db: Connection, map_id: int, version: int) -> Iterator[Changes]:
    later = select(journal.c.changes).where(journal.c.map_id == map_id, journal.c.version > version)
    yield from map(patches.decode, db.scalars(later.order_by(journal.c.version)))


def _head(db: Connection, name: str) -> Head:
    row = db.execute(_HEAD, {"name": name}).first()
    if row is None:
        raise NotFound(f"there is no map named {name!r}")
    return Head(*row)
