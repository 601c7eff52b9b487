"""The thread that folds the journal and closes idle maps."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from trodden.errors import TroddenError
from trodden_service.engine.committer import Committer
from trodden_service.engine.shelf import Shelf
from trodden_service.store import fold
from trodden_service.store.database import Database

log = logging.getLogger(__name__)

# A map is folded once it has been quiet for a round, or has this much in the journal.
_ROUND_SECONDS = 1.0
_FOLD_BYTES = 64 * 2**20
_FOLD_ENTRIES = 10_000
_FOLD_SECONDS = 60.0


class Housekeeper:
    def __init__(self, database: Database, shelf: Shelf, committer: Committer) -> None:
        self._database = database
        self._shelf = shelf
        self._committer = committer
        self._waiting: dict[int, tuple[int, float]] = {}  # each backlog's version, and since when
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="trodden-fold", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def fold_all(self) -> None:
        with _logged():
            for backlog in fold.backlogs(self._database):
                with _logged():
                    fold.fold(self._database, backlog.map_id)

    def _run(self) -> None:
        while not self._closing.wait(_ROUND_SECONDS):
            with _logged():
                self._tidy_memory()
                self._fold_due()

    def _tidy_memory(self) -> None:
        for opened in self._shelf.maps():
            if opened.lock.acquire(blocking=False):
                try:
                    if opened.authors:  # rows that came ahead of a query, and were never flushed
                        self._committer.request(opened)
                finally:
                    opened.lock.release()
        self._shelf.evict()

    def _fold_due(self) -> None:
        now, before, self._waiting = time.monotonic(), self._waiting, {}
        for backlog in fold.backlogs(self._database):
            version, since = before.get(backlog.map_id, (0, now))
            quiet = version == backlog.version
            long = backlog.size > _FOLD_BYTES or backlog.entries > _FOLD_ENTRIES
            if quiet or long or now - since > _FOLD_SECONDS:
                self._fold(backlog.map_id)
            else:
                self._waiting[backlog.map_id] = backlog.version, since

    def _fold(self, map_id: int) -> None:
        with _logged():
            for _ in fold.folding(self._database, map_id):
                if self._closing.wait(0.001):  # the pause lets a waiting commit in
                    return


@contextmanager
def _logged() -> Iterator[None]:
    """Housekeeping that fails loses nothing, and is tried again later."""
    try:
        yield
    except TroddenError as error:
        log.warning("The journal could not be folded yet: %s", error)
    except Exception:
        log.exception("Housekeeping failed")
