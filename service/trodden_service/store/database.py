"""What the store needs of a database, and the migrations that every database shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sqlalchemy import Connection, Table, inspect, text

from trodden.errors import StorageError
from trodden_service.store import schema


class Database(ABC):
    """Its methods raise StorageError or Unavailable, never the driver's errors."""

    name: str  # for messages, without any password
    placeholder: str  # for a parameter, in the driver's SQL
    shared = False  # other processes may write to it

    @abstractmethod
    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction that is durable once the block has ended."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """A snapshot, which holds up no writer."""

    @abstractmethod
    def replace_rows(self, db: Connection, table: Table, columns: Sequence[list[Any]]) -> None:
        """Write a few thousand of one map's nodes or edges, given column by column."""

    @abstractmethod
    def close(self) -> None: ...

    def peeking(self, name: str | None) -> AbstractContextManager[Connection]:
        """A connection for one query. Given a map's name, wait first for any `turn` on it."""
        return self.reading()

    def turn(self, name: str) -> AbstractContextManager[object]:
        """Keep other processes from starting on a map. That is for fairness, not for safety."""
        return nullcontext()

    def is_current(self, db: Connection) -> bool:
        """Whether there is nothing to migrate. Refuse a database that cannot be migrated."""
        tables = inspect(db).get_table_names()
        if not tables:
            return False
        if schema.VERSION_TABLE not in tables:
            raise StorageError(f"{self.name} is not a Trodden database: it has other tables")
        revision = db.scalar(text(f"SELECT version_num FROM {schema.VERSION_TABLE}")) or ""
        if revision > schema.REVISION:
            raise StorageError(
                f"{self.name} is from a newer version of Trodden (revision {revision}, where this "
                f"one knows {schema.REVISION}). Upgrade Trodden"
            )
        return bool(revision == schema.REVISION)

    def migrate(self, db: Connection) -> None:
        """Bring the tables up to date, all or nothing, in the caller's transaction."""
        if self.is_current(db):
            return
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config(attributes={"connection": db})
        settings.attributes["version_table"] = schema.VERSION_TABLE
        settings.set_main_option("script_location", "trodden_migrations:")
        command.upgrade(settings, "head")
