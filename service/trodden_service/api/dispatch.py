"""From the event loop to the engine: small calls run on the loop, and the rest in threads."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from trodden.errors import TroddenError
from trodden.protocol.calls import Request
from trodden_service.engine.checks import parsed
from trodden_service.engine.engine import Engine
from trodden_service.engine.open_map import Stale

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_SMALL_BYTES = 2**16


class Dispatcher:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        # Apart, so that statistics and training cannot take every thread from agents' steps.
        self._step_threads = ThreadPoolExecutor(64, "trodden-step")
        self._other_threads = ThreadPoolExecutor(16, "trodden-call")

    async def answer(
        self, read: Callable[[], Request], size: int, write: Callable[[Any], Result]
    ) -> Result:
        """Decode a request of `size` bytes with `read`, and encode its reply with `write`."""
        run = asyncio.get_running_loop().run_in_executor
        if size > _SMALL_BYTES:
            request = await run(self._step_threads, lambda: parsed(read()))
        else:
            request = parsed(read())
        if answer := self.engine.quick(request):
            with suppress(Stale):
                if answer.ticket:
                    await asyncio.wrap_future(answer.ticket)
                return write(answer.reply)
        threads = self._step_threads if request.call.step else self._other_threads
        return await run(threads, lambda: write(self.engine.call(request)))

    def close(self) -> None:
        self._step_threads.shutdown()
        self._other_threads.shutdown()
        self.engine.close()


def explained(error: Exception) -> TroddenError:
    """The error to report. One that was not foreseen goes to the log."""
    if isinstance(error, TroddenError):
        return error
    log.error("A call failed", exc_info=error)
    return TroddenError(f"internal error ({type(error).__name__}): see the server's log")
