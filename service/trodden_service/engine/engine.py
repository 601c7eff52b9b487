"""Calls on maps: one at a time on each, and answered once what they saw is durable."""

import logging
import os
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from trodden.errors import Conflict, StorageError, TroddenError, Unavailable
from trodden.protocol.calls import Request
from trodden_service.engine import checks
from trodden_service.engine.catalog import CATALOG
from trodden_service.engine.committer import Committer
from trodden_service.engine.handlers import handle
from trodden_service.engine.housekeeper import Housekeeper
from trodden_service.engine.open_map import OpenMap, Stale, Ticket
from trodden_service.engine.shelf import Shelf
from trodden_service.engine.training import train_in_slices
from trodden_service.kinds.base import Job
from trodden_service.store.maps import Store

log = logging.getLogger(__name__)

_QUICK_VALUES = 4096  # coordinates, times k, in a call that is not worth a thread
_QUICK_WORK = 5_000_000
_QUICK_SECONDS = 0.025
_QUICK_LOCK_SECONDS = 0.002
_ATTEMPTS = 8


class Answer(NamedTuple):
    """A reply that may be given once its ticket, if it has one, has succeeded."""

    reply: Any
    ticket: Ticket | None


def setback(request: Request) -> type[TroddenError]:
    """The failures of a ticket after which to call again. A read outlives others' failed writes."""
    return Stale if request.writes else TroddenError


def _wait(ticket: Ticket | None, retried: type[TroddenError]) -> None:
    try:
        if ticket:
            ticket.result()
    except retried as error:
        raise Stale(str(error)) from error


class _Guard:
    """If a call breaks off, perhaps with the map half changed, go back to the database."""

    def __init__(self, opened: OpenMap, committer: Committer) -> None:
        self._opened, self._committer = opened, committer

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if not (error is None or isinstance(error, TroddenError)):
            self._committer.drop(self._opened, Stale("the map is being reloaded"))


class Engine:
    """The maps of one database. It takes requests that `checks.parsed` has returned."""

    def __init__(self, target: str) -> None:
        self.store = Store(target)
        self._committer = Committer(self.store)
        self.shelf = Shelf(self.store, self._committer)
        self._housekeeper = Housekeeper(self.store.database, self.shelf, self._committer)
        self._job_slots = threading.Semaphore(os.cpu_count() or 1)
        self._closed = False

    def call(self, request: Request) -> Any:
        """Answer a request, blocking for as long as that takes."""
        if answer := CATALOG.get(request.call.name):
            return answer(self.store, request)
        if request.call.name == "delete":
            return self._delete(request)
        if request.call.name == "train":
            return train_in_slices(request, self._persist)
        return self._persist(request)

    def quick(self, request: Request) -> Answer | None:
        """Answer a small call on a map that is at hand, or return None if that would block.

        If the ticket fails with a `setback`, the request should go to `call`.
        """
        if not request.call.step or (opened := self.shelf.at_hand(request.name)) is None:
            return None
        values = request.body.positions.size * vars(request.body).get("k", 1)
        for batch in request.ahead or ():
            values += batch.positions.size
        if values > _QUICK_VALUES or checks.work_of(request, opened.model) > _QUICK_WORK:
            return None
        started = time.monotonic()
        if started < opened.slow_until or not opened.lock.acquire(timeout=_QUICK_LOCK_SECONDS):
            return None
        try:
            with _Guard(opened, self._committer):
                return None if opened.failure else self._apply(opened, request, slow=False)
        finally:
            opened.lock.release()
            # Some work cannot be foreseen, such as a replan. Give it a small share of the time.
            if (took := time.monotonic() - started) > _QUICK_SECONDS:
                opened.slow_until = started + 20 * took

    def close(self) -> None:
        """Finish the calls under way, commit, and fold. Planning that is running is abandoned."""
        self._closed = True
        self._housekeeper.close()
        for opened in self.shelf.maps():
            with opened.lock:
                ticket = opened.pending()
            if ticket:
                ticket.exception()
            with opened.lock:
                self._committer.drop(opened, Unavailable("the database has been closed"))
        self._committer.close()
        self._housekeeper.fold_all()
        self.store.close()

    def _delete(self, request: Request) -> None:
        with suppress(StorageError):  # a damaged map can still be deleted
            self._persist(request)  # which refuses a frozen one
        with self.shelf.gate(request.name):
            self.store.delete(self.store.head(request.name).id)
            self.shelf.forget(request.name)

    def _persist(self, request: Request) -> Any:
        try:
            return self._attempt(request, give_way=True)
        except Stale:
            pass
        # A replica that lost a race could lose again and again to one that is already current.
        with self.shelf.gate(request.name), self.store.database.turn(request.name):
            for _ in range(_ATTEMPTS):
                with suppress(Stale):
                    return self._attempt(request, give_way=False)
        raise Unavailable(f"map {request.name!r} keeps being changed by another writer")

    def _attempt(self, request: Request, *, give_way: bool) -> Any:
        if self._closed:
            raise Unavailable("the database has been closed")
        opened = self.shelf.get(request.name, give_way=give_way)
        try:
            reply, ticket = self._apply_in_turn(opened, request)
        except TroddenError:
            _wait(opened.latest, TroddenError)  # a refusal too may rest on changes that are lost
            raise
        if callable(reply):
            reply = reply()
        _wait(ticket, setback(request))
        return reply

    def _apply_in_turn(self, opened: OpenMap, request: Request) -> Answer:
        """Wait for the map's lock, and for its planning if the call has to."""
        settles = request.call.name in ("settle", "freeze")
        while True:
            with opened.lock, _Guard(opened, self._committer):
                opened.clear_the_way()
                job = self._start_job(opened) if settles else None
                if job is None:
                    checks.check_work(request, opened.model)
                    return self._apply(opened, request, slow=True)
            job.result()

    def _apply(self, opened: OpenMap, request: Request, *, slow: bool) -> Answer:
        call, ahead, writes = request.call, request.ahead or (), request.writes
        if opened.ledger.frozen and (writes or ahead) and call.name != "freeze":
            raise Conflict(f"map {request.name!r} is frozen")
        for message in (*ahead, request.body):
            checks.check_points(message, opened.spec.dim)
        senders = set()
        for batch in ahead:
            opened.ledger.observe(opened.model, batch)
            opened.touch(batch.stream)
            senders.add(batch.stream)
        reply = handle(opened, request)
        if writes:
            opened.touch(ahead[0].stream if ahead and not call.writes else None)
        if writes or ahead:
            self._start_job(opened)
        # Rows that came ahead are still held by their sender, so it alone need not wait.
        if not opened.authors <= senders:
            self._committer.request(opened, cut=slow)
        return Answer(reply, opened.pending())

    def _start_job(self, opened: OpenMap) -> Future[None] | None:
        """Under the lock: start the work that is due, and return any that is running."""
        if opened.job or opened.failure or opened.ledger.frozen:
            return opened.job
        if job := opened.model.next_job():
            opened.job = Future()
            arguments = opened, job, opened.job
            threading.Thread(target=self._run_job, args=arguments, daemon=True).start()
        return opened.job

    def _run_job(self, opened: OpenMap, job: Job, done: Future[None]) -> None:
        try:
            with self._job_slots:
                if opened.failure:
                    raise Stale("the map was dropped while its job waited")
                finish = job()
            with opened.lock, _Guard(opened, self._committer):
                opened.clear_the_way()
                finish()
                opened.touch()
                self._committer.request(opened, cut=True)
                opened.job = None
                self._start_job(opened)
        except Exception as error:
            if not isinstance(error, Stale):
                log.exception("Planning failed on map %r", opened.head.name)
            self._committer.drop(opened, Stale("the map is being reloaded"))
            done.set_exception(error)
        else:
            done.set_result(None)
