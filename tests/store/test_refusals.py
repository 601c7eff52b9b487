import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from trodden import InvalidInput, StorageError
from trodden_service.store.maps import Store


def run_sql(target, statement):
    with closing(Store(str(target))) as store, store.database.writing() as db:
        db.exec_driver_sql(statement)


def assert_refused_untouched(path, cause):
    before = path.read_bytes()
    with pytest.raises(StorageError, match=cause):
        Store(str(path))
    assert path.read_bytes() == before


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "maps.db"
    with closing(Store(str(path))) as store:
        store.create("map", "{}", {"values": np.full(50_000, 7, np.uint8)})
    return path


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("x,y\n1,2\n" * 100)
    assert_refused_untouched(notes, "not a Trodden database")
    assert list(tmp_path.iterdir()) == [notes]


def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as db:
        db.execute("CREATE TABLE maps (price)")
    assert_refused_untouched(path, "not a Trodden database")


def test_a_database_from_a_newer_version_is_refused(database):
    run_sql(database, "UPDATE trodden_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer version"):
        Store(database)


def test_a_truncated_file_is_refused(path):
    path.write_bytes(path.read_bytes()[:-20_000])
    assert_refused_untouched(path, "damaged")


def test_one_wrong_byte_in_a_map_is_noticed(path):
    path.write_bytes(path.read_bytes().replace(b"\7" * 100, b"\7" * 99 + b"\6", 1))
    with closing(Store(str(path))) as store, pytest.raises(StorageError, match="damaged"):
        store.load("map")


def test_a_file_that_a_server_has_is_refused_by_any_path_to_it(server, tmp_path):
    (link := tmp_path / "link.db").symlink_to(server.db)
    with pytest.raises(StorageError, match="in use by another process"):
        Store(str(link))


@pytest.mark.parametrize("target", ["", ":memory:", "mysql://me:secret@host/maps"])
def test_what_is_neither_a_file_nor_postgresql_is_refused(target):
    with pytest.raises(InvalidInput, match="a file or a postgresql") as refusal:
        Store(target)
    assert "secret" not in str(refusal.value)


KILL_IN_MIGRATION = """
import os, sys, sqlalchemy
from trodden_service.store.maps import Store

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if "CREATE TABLE chunks" in statement:
        os.kill(os.getpid(), 9)

Store(sys.argv[1])
"""


def test_a_migration_that_is_killed_leaves_a_database_that_opens(database):
    killed = subprocess.run([sys.executable, "-c", KILL_IN_MIGRATION, database])
    assert killed.returncode == -signal.SIGKILL
    with closing(Store(database)) as store:
        assert store.heads() == []
