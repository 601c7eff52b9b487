"""SQLite: one connection writes and checkpoints, and one process has the file."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, QueuePool, Table, create_engine
from sqlalchemy.exc import DBAPIError

from trodden.errors import NotFound, StorageError
from trodden_service.store.database import Database

_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",  # without it, macOS leaves the data in the drive's cache
    "wal_autocheckpoint = 4000",  # pages. A checkpoint holds up every writer, so have few.
    f"journal_size_limit = {32 * 2**20}",
    "secure_delete = OFF",
)
_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a Trodden database",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore a backup",
    sqlite3.SQLITE_FULL: "cannot be written, as the disk is full",
    sqlite3.SQLITE_IOERR: "cannot be read or written. The disk may be full",
    sqlite3.SQLITE_BUSY: "is in use by another process. If that is a server, connect to its URL",
}


class Sqlite(Database):
    placeholder = "?"

    def __init__(self, path: Path, *, read_only: bool) -> None:
        self.name = str(path)
        self._path = path.resolve()
        self._write_lock = threading.Lock()
        self._readers = create_engine(
            "sqlite://", creator=lambda: self._connect("ro"), poolclass=QueuePool, max_overflow=-1
        )
        with ExitStack() as resources, self._translated():
            resources.callback(self._readers.dispose)
            if read_only and not path.exists():
                raise NotFound(f"there is no database at {path}")
            if path.exists():
                self._inspect()
            if not read_only:
                self._claim(resources)
                self._open_writer(resources)
            self._resources = resources.pop_all()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._write_lock, self._translated(), self._writer.begin():
            self._driver.execute("BEGIN IMMEDIATE")
            yield self._writer

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._translated(), self._readers.connect() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    def replace_rows(self, db: Connection, table: Table, columns: Sequence[list[Any]]) -> None:
        # One statement for all the rows: `executemany` has to win the GIL back after each.
        values: list[Any] = [None] * (len(columns) * len(columns[0]))
        for place, column in enumerate(columns):
            values[place :: len(columns)] = column
        rows = ",".join([f"({','.join('?' * len(columns))})"] * len(columns[0]))
        db.exec_driver_sql(f"REPLACE INTO {table.name} VALUES {rows}", tuple(values))

    def close(self) -> None:
        self._readers.dispose()  # first, so that the writer is the one to checkpoint
        with self._write_lock:
            self._resources.close()

    def _connect(self, mode: str) -> sqlite3.Connection:
        address = f"{self._path.as_uri()}?mode={mode}"
        return sqlite3.connect(
            address, uri=True, isolation_level=None, check_same_thread=False, cached_statements=16
        )

    def _inspect(self) -> None:
        """Refuse a foreign, newer or damaged file, without writing to it."""
        with self.reading() as db:
            self.is_current(db)
            if (verdict := db.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
                raise StorageError(f"{self.name} {_CAUSES[sqlite3.SQLITE_CORRUPT]} ({verdict})")

    def _claim(self, resources: ExitStack) -> None:
        """SQLite's own lock on a file beside ours is portable, and dies with the process."""
        lock = sqlite3.connect(f"{self._path}.lock", timeout=0, check_same_thread=False)
        resources.enter_context(closing(lock))
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")

    def _open_writer(self, resources: ExitStack) -> None:
        self._driver = resources.enter_context(closing(self._connect("rwc")))
        for pragma in _PRAGMAS:
            self._driver.execute(f"PRAGMA {pragma}")
        engine = create_engine("sqlite://", creator=lambda: self._driver)
        self._writer = resources.enter_context(engine.connect())
        with self.writing() as db:
            self.migrate(db)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            what = _CAUSES.get(code, "cannot be used")
            raise StorageError(f"{self.name} {what} ({cause})") from error
