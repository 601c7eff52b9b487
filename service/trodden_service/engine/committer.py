"""The one thread that commits. Calls that wait together share a transaction."""

import logging
import queue
import threading
import time

from trodden.errors import TroddenError
from trodden_service.engine.open_map import OpenMap, Stale, Ticket
from trodden_service.store.maps import Entry, Store

log = logging.getLogger(__name__)

# A long call cuts the map's changes before it starts, so it is never worth waiting for.
_LOCK_SECONDS = 0.005
# A commit holds the GIL for as long as several calls do, so a crowd gains from fewer of them.
_CROWD = 8
_GATHER_SECONDS = 0.001


class Committer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._due: queue.SimpleQueue[OpenMap | threading.Event | None] = queue.SimpleQueue()
        self._requests = 0  # since the last round. Only a hint, so no lock guards it.
        self._thread = threading.Thread(target=self._run, name="trodden-commit", daemon=True)
        self._thread.start()

    def request(self, opened: OpenMap, *, cut: bool = False) -> None:
        """Under the map's lock: have its changes committed. `pending` is then their ticket."""
        is_new = opened.wanted is None
        self._requests += 1
        opened.want_commit()
        if cut:
            opened.cut()
        if is_new or cut:
            self._due.put(opened)

    def drop(self, opened: OpenMap, failure: Exception) -> None:
        """Give up on a map in memory. Whoever waits for its uncommitted changes gets `failure`."""
        opened.failure = opened.failure or failure
        self._due.put(opened)

    def wait(self) -> None:
        """Return once no commit of a map that has been dropped is under way."""
        self._due.put(round_ended := threading.Event())
        while self._thread.is_alive() and not round_ended.wait(1):
            pass

    def close(self) -> None:
        self._due.put(None)
        self._thread.join()

    def _run(self) -> None:
        closing = was_crowded = False
        while not (closing and self._due.empty()):
            first = self._due.get()
            if was_crowded:
                time.sleep(_GATHER_SECONDS)
            was_crowded, self._requests = self._requests >= _CROWD, 0
            due = {first, *(self._due.get() for _ in range(self._due.qsize()))}
            closing |= None in due
            for waiter in due:
                if isinstance(waiter, threading.Event):
                    waiter.set()
            self._commit([opened for opened in due if isinstance(opened, OpenMap)])
            del due, first, waiter  # or an evicted map would stay in memory

    def _commit(self, group: list[OpenMap]) -> None:
        entries: list[Entry] = []
        tickets: list[tuple[OpenMap, Ticket]] = []
        for opened in group:
            self._cut(opened)
            while opened.cuts:
                cut, ticket = opened.cuts.popleft()
                if opened.failure:
                    ticket.set_exception(opened.failure)
                    continue
                tickets.append((opened, ticket))
                entries += cut
        failures = self._store_entries(entries)
        for opened, ticket in tickets:
            if failure := failures.get(opened.head.id):
                self.drop(opened, failure)
                ticket.set_exception(failure)
            else:
                ticket.set_result(None)

    def _cut(self, opened: OpenMap) -> None:
        if opened.wanted is None:
            return
        if not opened.lock.acquire(timeout=_LOCK_SECONDS):
            self._due.put(opened)
            return
        try:
            if not opened.failure:
                opened.cut()
        except Exception as error:
            log.exception("Map %r could not give its changes", opened.head.name)
            opened.failure = TroddenError(f"internal error: {error!r}")
        finally:
            if opened.wanted:
                opened.cuts.append(([], opened.wanted))
                opened.wanted = None
            opened.lock.release()

    def _store_entries(self, entries: list[Entry]) -> dict[int, Exception]:
        """Return why each map that was not committed was not."""
        try:
            refused = self._store.commit(entries) if entries else ()
        except Exception as error:
            log.error("A commit failed: %s", error)
            return {entry.map_id: error for entry in entries}
        return {map_id: Stale("another writer changed the map first") for map_id in refused}
