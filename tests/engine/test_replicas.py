import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from types import SimpleNamespace

import pytest

import trodden
from benchmarks import replicas
from benchmarks.fleet import SPECS, walk
from trodden_service.engine.checks import parsed
from trodden_service.engine.engine import Engine
from trodden_service.store.maps import Store


@pytest.fixture
def worlds(postgres):
    """Two engines on one database, as two replicas have."""
    url = postgres.new_database()
    with ExitStack() as stack:
        engines = [stack.enter_context(closing(Engine(url))) for _ in range(2)]
        yield [
            trodden.World(SimpleNamespace(call=lambda request, at=engine: at.call(parsed(request))))
            for engine in engines
        ]


@pytest.mark.parametrize("kind", SPECS)
def test_replicas_that_take_turns_on_a_stream_make_the_map_of_one_server(kind, worlds, embedded):
    *shared, single = (w.create_map("depot", kind, **SPECS[kind]) for w in (*worlds, embedded))
    for turn, batch in enumerate(islice(walk(0), 20)):
        for target in (shared[turn % 2], single):
            target.observe(**batch, stream="agent")
            target.settle()
        other, point = shared[1 - turn % 2], batch["positions"][-1]
        assert other.nearest(point).distances == single.nearest(point).distances
    assert shared[0].graph() == single.graph()


def test_replicas_that_race_both_get_through_and_repeat_nothing(worlds):
    def write(number):
        depot = worlds[number % 2].create_map("depot", **SPECS["navigation"])
        batches = list(islice(walk(number), 15))
        for batch in batches:
            depot.observe(**batch)
        return sum(len(batch["positions"]) for batch in batches)

    with ThreadPoolExecutor(6) as threads:
        sent = sum(threads.map(write, range(6)))
    assert [world.map("depot").stats()["observations"] for world in worlds] == [sent, sent]


def test_a_replica_that_is_losing_a_race_does_not_report_a_gap(worlds, monkeypatch):
    loser, winner = (world.create_map("depot", dim=2, radius=1) for world in worlds)
    commit, held_up, go_on = Store.commit, threading.Event(), threading.Event()

    def slow_first_commit(store, entries):
        if not held_up.is_set():
            held_up.set()
            go_on.wait()
        return commit(store, entries)

    monkeypatch.setattr(Store, "commit", slow_first_commit)
    with ThreadPoolExecutor() as threads:
        doomed = threads.submit(loser.observe, [5, 5])
        held_up.wait()
        winner.observe([0, 0], stream="agent", seq=0)
        threading.Timer(0.2, go_on.set).start()
        assert loser.observe([0, 1], stream="agent", seq=1).next_seq == 2
        doomed.result()
    assert winner.stats()["observations"] == 3


def test_a_map_that_one_replica_replaces_is_replaced_on_the_other(worlds):
    stale = worlds[0].create_map("depot", dim=2, radius=1)
    stale.observe([[0, 0], [1, 1]])
    worlds[1].map("depot").delete()
    worlds[1].create_map("depot", dim=2, radius=1)
    assert stale.stats()["nodes"] == 0


def test_frozen_and_killed_replicas_and_a_crash_of_postgresql_lose_and_repeat_nothing(postgres):
    assert len(list(replicas.drill(postgres, victims=1, writers=8))) == 4
