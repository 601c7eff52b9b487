"""PostgreSQL, which any number of replicas may share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from sqlalchemy import Connection, Table, create_engine, func, make_url, select
from sqlalchemy.exc import DBAPIError

from trodden.errors import StorageError, Unavailable
from trodden_service.store.database import Database

# A replica that freezes in a transaction must not hold up the others for long.
_SETTINGS = "-c idle_in_transaction_session_timeout=2s -c lock_timeout=5s -c synchronous_commit=on"
_MIGRATION_LOCK = 0x54524F44  # advisory locks are named by numbers
_TURN_LOCKS = _MIGRATION_LOCK + 1
_PASSING = (psycopg.OperationalError, psycopg.errors.IdleInTransactionSessionTimeout)


class Postgres(Database):
    placeholder = "%s"
    shared = True

    def __init__(self, url: str, *, read_only: bool) -> None:
        address = make_url(url)
        self.name = address.set(query={}).render_as_string(hide_password=True)
        options = f"{_SETTINGS} {address.query.get('options', '')}"
        self._engine = create_engine(
            address.set(drivername="postgresql+psycopg"),
            connect_args={"options": options, "connect_timeout": 5},
            pool_size=16,
            max_overflow=-1,  # the threads that use it are bounded already
        )
        with self.writing() as db:
            self._take_time(db)
            db.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            if read_only:
                self.is_current(db)
            else:
                self.migrate(db)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._translated(), self._engine.begin() as db:
            yield db

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.writing() as db:
            db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            self._take_time(db)
            yield db

    @contextmanager
    def peeking(self, name: str | None) -> Iterator[Connection]:
        with self._translated(), self._engine.connect() as db:
            db.execution_options(isolation_level="AUTOCOMMIT")
            if name:
                wait = f"SELECT pg_advisory_xact_lock_shared({_TURN_LOCKS}, hashtext(%s))"
                db.exec_driver_sql(wait, (name,))
            yield db

    @contextmanager
    def turn(self, name: str) -> Iterator[None]:
        with self._translated(), self._engine.connect() as db:
            db.execute(select(func.pg_advisory_xact_lock(_TURN_LOCKS, func.hashtext(name))))
            try:
                yield
            finally:
                with suppress(DBAPIError):  # A turn that timed out has ended already.
                    db.rollback()

    def replace_rows(self, db: Connection, table: Table, columns: Sequence[list[Any]]) -> None:
        ids = "{" + ",".join(map(str, columns[1])) + "}"
        old = f"DELETE FROM {table.name} WHERE map_id = %s AND id = ANY(%s::int[])"
        db.exec_driver_sql(old, (columns[0][0], ids))
        cursor: Any = db.connection.cursor()
        with cursor, cursor.copy(f"COPY {table.name} FROM STDIN") as copy:
            for row in zip(*columns, strict=True):
                copy.write_row(row)

    def close(self) -> None:
        self._engine.dispose()

    @staticmethod
    def _take_time(db: Connection) -> None:
        db.exec_driver_sql(
            "SET LOCAL idle_in_transaction_session_timeout = '5min'; SET LOCAL lock_timeout = 0"
        )

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, psycopg.Error) as error:
            cause = getattr(error, "orig", error)
            passing = isinstance(cause, _PASSING) and not isinstance(cause, psycopg.errors.DiskFull)
            kind = Unavailable if passing else StorageError
            raise kind(f"{self.name} cannot be used: {cause}") from error
