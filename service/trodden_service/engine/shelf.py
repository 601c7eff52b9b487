"""Which maps are in memory."""

import threading
import time
from weakref import WeakValueDictionary

from trodden_service.engine.committer import Committer
from trodden_service.engine.open_map import OpenMap, Stale
from trodden_service.store.maps import Head, Store

MOST_MAPS = 256
MOST_BYTES = 2**30  # of stored arrays. With their indexes, maps take about three times that
IDLE_SECONDS = 600.0


class Shelf:
    def __init__(self, store: Store, committer: Committer) -> None:
        self._store = store
        self._committer = committer
        self._maps: dict[str, OpenMap] = {}
        self._gates: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def maps(self) -> list[OpenMap]:
        return list(self._maps.values())

    def at_hand(self, name: str) -> OpenMap | None:
        """The map, if it is known to be current without asking the database."""
        return None if self._store.database.shared else self._current(name, None)

    def get(self, name: str, *, give_way: bool = True) -> OpenMap:
        """The map, with every write that has been acknowledged so far, by any replica."""
        head = self._store.head(name, give_way=give_way) if self._store.database.shared else None
        if opened := self._current(name, head):
            return opened
        with self.gate(name):
            opened = self._current(name, head) or self._load(name)
        self.evict()
        return opened

    def gate(self, name: str) -> threading.RLock:
        """The lock under which a map is loaded."""
        with self._lock:
            return self._gates.setdefault(name, threading.RLock())

    def forget(self, name: str) -> None:
        with self._lock:
            if opened := self._maps.pop(name, None):
                self._committer.drop(opened, Stale("the map was deleted"))

    def evict(self) -> None:
        """Close idle maps, and the least lately used while there are too many."""
        by_age = sorted(self.maps(), key=lambda opened: opened.used)
        count, size = len(by_age), sum(opened.size for opened in by_age)
        for opened in by_age:
            crowded = count > MOST_MAPS or (size > MOST_BYTES and opened is not by_age[-1])
            idle = time.monotonic() - opened.used > IDLE_SECONDS
            if (crowded or idle or opened.failure) and self._close(opened):
                count, size = count - 1, size - opened.size

    def _close(self, opened: OpenMap) -> bool:
        if not opened.lock.acquire(blocking=False):
            return False
        try:
            if not (opened.failure or opened.is_at_rest()):
                return False
            opened.failure = opened.failure or Stale("the map was closed")
        finally:
            opened.lock.release()
        with self._lock:
            if self._maps.get(opened.head.name) is opened:
                del self._maps[opened.head.name]
        return True

    def _current(self, name: str, head: Head | None) -> OpenMap | None:
        opened = self._maps.get(name)
        if opened is None or opened.failure:
            return None
        if head and (head.id, head.version) > (opened.head.id, opened.head.version):
            return None
        opened.used = time.monotonic()
        return opened

    def _load(self, name: str) -> OpenMap:
        known = None
        if behind := self._maps.get(name):
            with behind.lock:
                if not (behind.failure or behind.authors or behind.pending()):
                    known = behind.head, behind.state()
                self._committer.drop(behind, Stale("another writer changed the map first"))
        self._committer.wait()
        opened = OpenMap(*self._store.load(name, known))
        with self._lock:
            self._maps[name] = opened
        return opened
