import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

import trodden
from benchmarks.fleet import SPECS, walk
from trodden_service.engine import shelf
from trodden_service.kinds import model_class
from trodden_service.store import archive, fold, patches
from trodden_service.store.maps import Store

LINE = np.linspace((0, 0), (9, 0), 30)


def engine_of(world):
    return world._transport._engine


def feed(target, batches):
    for batch in batches:
        target.observe(**batch, stream="agent")
        if target.spec.kind != "navigation":  # whose explorers' errands under way are not stored
            target.act(batch["positions"], explore=True)
        target.settle()


def contents(target):
    return {name: array.tobytes() for name, array in archive.unpack(target.archive())[1].items()}


@pytest.mark.parametrize("kind", SPECS)
def test_a_map_that_is_reopened_or_moved_grows_as_one_that_never_stopped(kind, database, embedded):
    batches = list(islice(walk(0), 45))
    steady = embedded.create_map("steady", kind, **SPECS[kind])
    feed(steady, batches)
    for part in (batches[:15], batches[15:30]):
        with trodden.connect(database) as world:
            feed(target := world.create_map("stopped", kind, **SPECS[kind]), part)
            packed = target.archive()
    moved = embedded.restore_map("moved", packed)
    feed(moved, batches[30:])
    assert contents(moved) == contents(steady)


def test_a_map_too_large_for_one_value_is_committed_and_restored_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(patches, "PART_BYTES", 2000)
    with trodden.connect(tmp_path / "maps.db") as world:
        line = world.create_map("line", dim=2, radius=1)
        line.observe(np.linspace([0, 0], [500, 0], 2000))
        copy, graph = world.restore_map("copy", line.archive()), line.graph()
        assert min(listing.version for listing in world.maps()) > 10
        copy.observe([0, 9])
    with trodden.connect(tmp_path / "maps.db") as world:
        assert world.map("line").graph() == graph
        assert world.map("copy").graph()["nodes"][:-1] == graph["nodes"]


def test_closing_folds_the_journal(database):
    with trodden.connect(database) as world:
        world.create_map("depot", dim=2, radius=1).observe(LINE)
    with closing(Store(database)) as store:
        assert fold.backlogs(store.database) == []


def test_a_quiet_map_is_folded_in_the_background(embedded):
    embedded.create_map("depot", dim=2, radius=1).observe(LINE)
    for _ in range(200):
        if not fold.backlogs(engine_of(embedded).store.database):
            return
        threading.Event().wait(0.1)
    pytest.fail("the journal was never folded")


def test_maps_past_the_budget_leave_memory_and_come_back(embedded, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_MAPS", 3)
    maps = [embedded.create_map(f"map{number}", dim=2, radius=1) for number in range(8)]
    for half in (LINE[:15], LINE[15:]):
        for target in maps:
            target.observe(half, stream="agent")
    assert len(engine_of(embedded).shelf.maps()) == 3
    assert {target.stats()["components"] for target in maps} == {1}
    monkeypatch.setattr(shelf, "IDLE_SECONDS", 0)
    engine_of(embedded).shelf.evict()
    assert engine_of(embedded).shelf.maps() == []


def test_a_call_that_breaks_off_leaves_the_map_as_it_was_stored(embedded, monkeypatch):
    depot = embedded.create_map("depot", dim=2, radius=1)
    depot.observe(LINE)
    before, observe = depot.graph(), model_class("navigation").observe

    def interrupted(*arguments):
        observe(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(model_class("navigation"), "observe", interrupted)
    with pytest.raises(KeyboardInterrupt):
        depot.observe(LINE + 50)
    assert depot.graph() == before


def test_a_read_waits_for_the_commit_of_what_it_saw_and_never_shows_a_lost_write(embedded):
    depot = embedded.create_map("depot", dim=2, radius=1)
    depot.observe(LINE)
    store, committing, fail = engine_of(embedded).store, threading.Event(), threading.Event()

    def failing_commit(_):
        committing.set()
        fail.wait()
        raise trodden.StorageError("the disk is full")

    store.commit = failing_commit
    with ThreadPoolExecutor() as threads:
        write = threads.submit(depot.observe, LINE + 50)
        committing.wait()
        read = threads.submit(depot.nearest, [50, 50])
        with pytest.raises(TimeoutError):
            read.result(0.2)
        fail.set()
    assert isinstance(write.exception(), trodden.StorageError)
    assert read.result().distances[0] > 50


def test_connections_in_one_process_share_a_file(tmp_path):
    with trodden.connect(tmp_path / "maps.db") as first:
        with trodden.connect(tmp_path / "." / "maps.db") as second:
            second.create_map("depot", dim=2, radius=1).observe(LINE)
        assert first.map("depot").stats()["observations"] == len(LINE)
    with pytest.raises(trodden.Unavailable, match="closed"):
        first.maps()


def test_returns_do_not_depend_on_how_a_stream_is_cut(embedded):
    columns = {
        "first": np.array([1, 0, 0, 0, 0, 1, 0, 1, 1, 0], bool),
        "rewards": np.array([99, 1, 2, 4, 8, 99, 16, 99, 99, 32.0]),
        "terminated": np.array([0, 0, 1, 0, 0, 0, 1, 0, 0, 0], bool),
    }
    for size in (1, 3, 10):
        target = embedded.create_map(f"by{size}", dim=2, radius=1)
        for rows in (slice(at, min(at + size, 10)) for at in range(0, 10, size)):
            target.observe(LINE[rows], stream="agent", **{k: v[rows] for k, v in columns.items()})
        assert target.stats()["returns"] == [3, 12, 16]


def _edge_out_of_range(state):
    state["edges"]["target"][0] = 10**6


def _retyped(state):
    state["nodes"] = state["nodes"]["position"].copy()


@pytest.mark.parametrize("spoil", [_edge_out_of_range, _retyped, dict.clear])
def test_an_archive_with_unusable_arrays_is_refused(embedded, spoil):
    depot = embedded.create_map("depot", dim=2, radius=1)
    depot.observe(LINE)
    spec, state = archive.unpack(depot.archive())
    spoil(state)
    with pytest.raises(trodden.InvalidInput, match="does not hold a usable map"):
        embedded.restore_map("copy", archive.pack(spec, state))
    assert len(embedded.maps()) == 1


def test_a_damaged_or_pickled_archive_is_refused(embedded):
    packed = embedded.create_map("depot", dim=2, radius=1).archive()
    with (
        zipfile.ZipFile(pickled := io.BytesIO(packed), "a") as file,
        file.open("x.npy", "w") as npy,
    ):
        np.save(npy, np.array([{}]))
    for data in (packed[:-30], packed[:90] + b"??" + packed[92:], pickled.getvalue()):
        with pytest.raises(trodden.InvalidInput, match="damaged"):
            embedded.restore_map("copy", data)
