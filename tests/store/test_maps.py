from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select

from trodden import Conflict, NotFound
from trodden_service.core.state import EDGE, Patch, node_dtype
from trodden_service.store import fold, patches, schema
from trodden_service.store.maps import Entry, Store


@pytest.fixture
def store(database):
    with closing(Store(database)) as opened:
        yield opened


class Scribbler:
    """Changes arrays in every way that a kind may, and commits the patches."""

    def __init__(self, store, seed=0, dim=2):
        self.store, self.rng = store, np.random.default_rng(seed)
        self.state = {"nodes": np.zeros(0, node_dtype(dim)), "edges": np.zeros(0, EDGE)}
        store.create("map", "{}", self.state)
        self.head = store.head("map")

    def commit(self):
        changes = {name: self._change(name) for name in ("nodes", "edges", "other")}
        parts = enumerate(patches.encode_in_parts(changes), self.head.version + 1)
        entries = [Entry(self.head.id, version, part) for version, part in parts]
        self.head = self.head._replace(version=entries[-1].version)
        assert not self.store.commit(entries)

    def _change(self, name):
        rng, old = self.rng, self.state.get(name)
        if name == "other" and (old is None or rng.random() < 0.4):
            if self.state.pop(name, None) is not None and rng.random() < 0.4:
                return None
            old = np.zeros((0, rng.integers(1, 90)), rng.choice(["f8", "i4", "u1"]))
        new = np.zeros((rng.choice([0, 3, 900, 2500]), *old.shape[1:]), old.dtype)
        new[: len(old)] = old[: len(new)]
        ids = np.flatnonzero((rng.random(len(new)) < 0.01) | (np.arange(len(new)) >= len(old)))
        for column in [new[field] for field in new.dtype.names or ()] or [new]:
            column[ids] = rng.random(column[ids].shape) * 100
        self.state[name] = new
        return Patch.of(new, ids)

    def check(self, state):
        assert state.keys() == self.state.keys()
        for name, array in self.state.items():
            np.testing.assert_array_equal(state[name], array, strict=True)


def rows(store, query):
    with store.database.reading() as db:
        return [tuple(row) for row in db.execute(query)]


@pytest.mark.parametrize("part_bytes", [patches.PART_BYTES, 20_000])
def test_a_map_loads_the_same_wherever_folds_were_cut_short(store, monkeypatch, part_bytes):
    monkeypatch.setattr(patches, "PART_BYTES", part_bytes)
    monkeypatch.setattr(fold, "_ENTRIES_AT_ONCE", 30)
    scribbler = Scribbler(store)
    for _ in range(25):
        for _ in range(scribbler.rng.integers(1, 4)):
            scribbler.commit()
        for _ in zip(
            range(scribbler.rng.integers(12)),
            fold.folding(store.database, scribbler.head.id),
            strict=False,
        ):
            scribbler.check(store.load("map")[1])
    fold.fold(store.database, scribbler.head.id)
    assert fold.backlogs(store.database) == []
    scribbler.check(store.load("map")[1])


def test_a_fold_that_wakes_up_late_does_not_undo_a_newer_one(store):
    scribbler = Scribbler(store, seed=3)
    scribbler.commit()
    late = fold.folding(store.database, scribbler.head.id)
    next(late)
    scribbler.commit()
    fold.fold(store.database, scribbler.head.id)
    list(late)
    scribbler.check(store.load("map")[1])


@pytest.mark.parametrize("dim", [1, 5])
def test_nodes_and_edges_are_tables_that_sql_can_read(store, dim):
    scribbler = Scribbler(store, dim=dim)
    while True:
        scribbler.commit()
        fold.fold(store.database, scribbler.head.id)
        if scribbler.head.version > 5 and all(
            len(a) == 900 for a in map(scribbler.state.get, ("nodes", "edges"))
        ):
            break
    stored = rows(store, select(*schema.nodes.c[2:]).order_by(schema.nodes.c.id))
    for (*axes, further, visits), node in zip(stored, scribbler.state["nodes"], strict=True):
        position = [axis for axis in axes if axis is not None] + list(np.frombuffer(further or b""))
        assert (position, visits) == (node["position"].tolist(), node["visits"])
    stored = rows(store, select(*schema.edges.c[2:]).order_by(schema.edges.c.id))
    assert stored == scribbler.state["edges"].tolist()


def test_a_reader_catches_up_from_the_journal_or_after_it_was_folded(store):
    scribbler = Scribbler(store, seed=1)
    scribbler.commit()
    known = store.load("map")
    scribbler.commit()
    scribbler.check(store.load("map", known)[1])
    fold.fold(store.database, scribbler.head.id)
    scribbler.commit()
    scribbler.check(store.load("map", known)[1])


def test_of_two_writers_of_one_version_the_second_is_refused_even_after_a_fold(store):
    scribbler = Scribbler(store)
    scribbler.commit()
    fold.fold(store.database, scribbler.head.id)
    rival = [
        Entry(scribbler.head.id, version, patches.encode({"nodes": None})) for version in (2, 3)
    ]
    assert store.commit(rival) == {scribbler.head.id}
    scribbler.check(store.load("map")[1])


def test_deleting_leaves_nothing_and_a_late_commit_cannot_reach_a_namesake(store):
    scribbler = Scribbler(store)
    scribbler.commit()
    fold.fold(store.database, scribbler.head.id)
    with pytest.raises(Conflict):
        store.create("map", "{}", {})
    store.delete(scribbler.head.id)
    with pytest.raises(NotFound):
        store.load("map")
    for table in schema.metadata.tables.values():
        assert rows(store, select(func.count()).select_from(table)) == [(0,)]
    store.create("map", "{}", {})
    assert store.commit([Entry(scribbler.head.id, 2, b"")]) == {scribbler.head.id}


def test_the_migrations_make_the_tables_that_the_code_expects(store):
    with store.database.reading() as db:
        context = MigrationContext.configure(db, opts={"version_table": schema.VERSION_TABLE})
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []
