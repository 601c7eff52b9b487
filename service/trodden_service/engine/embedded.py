"""The engine as a client's transport."""

import atexit
import copy
import os
import threading
from collections import Counter
from typing import Any

from trodden.errors import Unavailable
from trodden.protocol.calls import Request
from trodden_service.engine.checks import parsed
from trodden_service.engine.engine import Engine

# A file has one engine, however often this process connects to it.
_engines: dict[str, Engine] = {}
_users: Counter[str] = Counter()
_lock = threading.Lock()


class Embedded:
    def __init__(self, target: str) -> None:
        # A forked process must not take its parent's engine, whose threads it does not have.
        self._key = f"{os.getpid()} {target if '://' in target else os.path.realpath(target)}"
        with _lock:
            if self._key not in _engines:
                _engines[self._key] = Engine(target)
            _users[self._key] += 1
            self._engine: Engine | None = _engines[self._key]
        self._process = os.getpid()
        atexit.register(self.close)

    def call(self, request: Request) -> Any:
        if self._engine is None or self._process != os.getpid():
            raise Unavailable("the database is closed, or belongs to the process that opened it")
        request = parsed(request)
        if request.call.step or request.call.name == "routes":
            return self._engine.call(request)
        # As over a network, the map and its caller must not come to share arrays.
        reply = self._engine.call(request._replace(body=copy.deepcopy(request.body)))
        return copy.deepcopy(reply)

    def close(self) -> None:
        atexit.unregister(self.close)
        with _lock:
            if self._engine and self._process == os.getpid():
                self._engine = None
                _users[self._key] -= 1
                if not _users[self._key]:
                    _engines.pop(self._key).close()
