"""What an operator sees: Prometheus metrics, and the log."""

import logging
import time
from functools import cache, partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from trodden.errors import Forbidden, Overloaded, TroddenError, Unauthorized
from trodden.protocol.calls import Request
from trodden_service.api.dispatch import Dispatcher

log = logging.getLogger(__name__)

_BUCKETS = (0.0002, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)
_SLOW_SECONDS = 10.0
_QUIET_SECONDS = 60.0  # between two lines about the same sort of refusal


class Monitor:
    """No label holds anything that a user has named, so the number of series is bounded."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        seconds = Histogram(
            "trodden_call_seconds",
            "From a call's arrival to its answer",
            ["call", "transport"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._seconds = cache(seconds.labels)
        self._errors = Counter(
            "trodden_errors", "Requests refused or failed", ["status"], registry=registry
        )
        self._rows = Counter("trodden_observations", "Rows acknowledged", registry=registry)
        self._gauge_load(dispatcher)
        self._quiet_until: dict[int, float] = {}

    def acknowledged(self, request: Request) -> None:
        if request.call.name == "observe":
            self._rows.inc(len(request.body.positions))

    def finished(self, call: str, transport: str, name: str, started: float) -> None:
        seconds = time.perf_counter() - started
        self._seconds(call, transport).observe(seconds)
        level = logging.INFO if seconds > _SLOW_SECONDS else logging.DEBUG
        log.log(level, "%s on map %.130r over %s took %.4f s", call, name, transport, seconds)

    def failed(self, error: Exception, call: str, name: str) -> TroddenError:
        """The error to report. One that was not foreseen goes to the log."""
        if not isinstance(error, TroddenError):
            log.error("%s on map %.130r failed", call, name, exc_info=error)
            error = TroddenError(f"internal error ({type(error).__name__}): see the server's log")
        self.refused(error)
        return error

    def refused(self, error: TroddenError) -> None:
        self._errors.labels(error.status).inc()
        level, now = logging.DEBUG, time.monotonic()
        worrying = isinstance(error, Unauthorized | Forbidden | Overloaded)
        if worrying and now >= self._quiet_until.get(error.status, 0):
            level, self._quiet_until[error.status] = logging.WARNING, now + _QUIET_SECONDS
        log.log(level, "Refused with %d: %r", error.status, str(error))

    def _gauge_load(self, dispatcher: Dispatcher) -> None:
        registry, maps = self.registry, dispatcher.engine.shelf.maps
        count = Gauge("trodden_open_maps", "Maps in memory", registry=registry)
        count.set_function(lambda: len(maps()))
        size = Gauge("trodden_open_map_bytes", "Their stored arrays", registry=registry)
        size.set_function(lambda: sum(opened.size for opened in maps()))
        held = Gauge("trodden_held", "Running or waiting", ["what"], registry=registry)
        most = Gauge("trodden_held_limit", "Past it comes 429", ["what"], registry=registry)
        for budget in dispatcher.budgets():
            held.labels(budget.name).set_function(partial(getattr, budget, "held"))
            most.labels(budget.name).set(budget.most)
