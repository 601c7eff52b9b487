"""A map in memory, and how far the database lags behind it."""

import threading
import time
from collections import deque
from concurrent.futures import Future
from typing import Any

from trodden.errors import Unavailable
from trodden.protocol.calls import parse
from trodden.protocol.specs import Spec
from trodden.protocol.wire import from_json
from trodden_service.core.state import Changes, State
from trodden_service.engine.ledger import PREFIX, Ledger
from trodden_service.kinds import model_class
from trodden_service.store import patches
from trodden_service.store.maps import Entry, Head

Ticket = Future[None]  # done once some changes are durable, or have been thrown away


class Stale(Unavailable):
    """The map in memory was dropped before the call's changes were stored. Make the call again."""


class OpenMap:
    """Changes are made in memory, then cut into a journal entry, then committed.

    `lock` guards everything here but `cuts` and `failure`, which the committer shares.
    """

    def __init__(self, head: Head, state: State) -> None:
        self.head = head  # its version is that of the last cut
        self.spec = parse(Spec, from_json(head.spec))
        self.ledger = Ledger(state)
        own = {name: array for name, array in state.items() if not name.startswith(PREFIX)}
        self.model = model_class(self.spec.kind)(self.spec, own)
        self._sizes = {name: array.nbytes for name, array in state.items()}
        self.size = sum(self._sizes.values())
        self.lock = threading.Lock()
        self.used = time.monotonic()
        self.slow_until = 0.0  # before this time, none of its calls counts as quick
        self.edits = 0  # rises whenever the map may have changed
        self.authors: set[str | None] = set()  # the streams, or None, behind the uncut changes
        self.wanted: Ticket | None = None  # for the uncut changes, once someone waits for them
        self.cuts: deque[tuple[list[Entry], Ticket]] = deque()
        self.latest: Ticket | None = None
        self.job: Future[None] | None = None
        self.stats: tuple[int, Any] | None = None  # of the graph, after so many edits
        self.failure: Exception | None = None

    def state(self) -> State:
        return self.model.state() | self.ledger.state()

    def touch(self, author: str | None = None) -> None:
        self.edits += 1
        self.authors.add(author)

    def want_commit(self) -> None:
        if self.wanted is None:
            self.wanted = self.latest = Ticket()

    def cut(self) -> None:
        """Take the changes that someone waits for. Many calls' changes go together."""
        if self.wanted is None:
            return
        entries = []
        if changes := self.model.take_changes() | self.ledger.take_changes():
            parts = enumerate(patches.encode_in_parts(changes), self.head.version + 1)
            entries = [Entry(self.head.id, version, part) for version, part in parts]
            self.head = self.head._replace(version=entries[-1].version)
            self._measure(changes)
        self.cuts.append((entries, self.wanted))
        self.wanted = None
        self.authors.clear()

    def clear_the_way(self) -> None:
        """Before what may take long: let the commit of earlier calls go on without the lock."""
        if self.failure:
            raise Stale("the map is being reloaded")
        self.cut()

    def pending(self) -> Ticket | None:
        """The last commit that was asked for, unless it has succeeded."""
        if self.latest and self.latest.done() and not self.latest.exception():
            self.latest = None
        return self.latest

    def is_at_rest(self) -> bool:
        return not (self.authors or self.pending() or self.job)

    def _measure(self, changes: Changes) -> None:
        for name, patch in changes.items():
            self._sizes[name] = patch.length * patches.row_bytes(patch.rows) if patch else 0
        self.size = sum(self._sizes.values())
