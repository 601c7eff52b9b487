"""From the event loop to the engine: small calls run on the loop, and the rest in threads."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from trodden.errors import Forbidden
from trodden.protocol import limits
from trodden.protocol.calls import CALLS, Request
from trodden_service.api.decoding import SMALL_BYTES
from trodden_service.api.lanes import Budget, Lane, Result
from trodden_service.api.vigil import Vigil
from trodden_service.engine.checks import parsed
from trodden_service.engine.engine import Engine, setback
from trodden_service.engine.open_map import Ticket

READ_ONLY = "the token is read-only, and this call would change the map"

_REPORTS = ("stats", "graph", "archive")
_BUILDS = ("train", "cover", "restore", "set_network", "set_walls")


class Dispatcher:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.vigil = Vigil()
        self._commits: dict[Ticket, asyncio.Event] = {}
        self.sockets = Budget("sockets", limits.SOCKETS)
        self.body_bytes = Budget("body bytes", limits.HELD_BYTES)
        self._calls = Budget("calls", limits.HELD_CALLS)
        # Apart, so that no sort of call can take every thread from another.
        steps = Lane("steps", 64, limits.HELD_CALLS)
        reports = Lane("reports", 4, limits.HELD_SLOW_CALLS)
        builds = Lane("builds", 4, limits.HELD_SLOW_CALLS)
        others = Lane("other calls", 32, limits.HELD_CALLS)
        self._decoding = Lane("bodies to decode", 2, limits.HELD_CALLS)
        self._lanes = steps, reports, builds, others, self._decoding
        self._lane_of = {name: steps if call.step else others for name, call in CALLS.items()}
        self._lane_of |= dict.fromkeys(_REPORTS, reports) | dict.fromkeys(_BUILDS, builds)

    def budgets(self) -> list[Budget]:
        return [self.sockets, self.body_bytes, self._calls, *(lane.budget for lane in self._lanes)]

    async def check(self, read: Callable[[], Request], size: int) -> Request:
        """Decode a request of `size` bytes with `read`, and check it."""
        if size > SMALL_BYTES:
            return await self._decoding.run(lambda: parsed(read()))
        return parsed(read())

    async def answer(
        self, request: Request, may_write: bool, encode: Callable[[Any], Result]
    ) -> Result:
        if not may_write and (request.writes or request.ahead):
            raise Forbidden(READ_ONLY)
        self._calls.take()
        try:
            if answer := self.engine.quick(request):
                if answer.ticket is None:
                    return encode(answer.reply)
                with suppress(setback(request)):
                    await self._committed(answer.ticket)
                    return encode(answer.reply)
            lane = self._lane_of[request.call.name]
            return await lane.run(lambda: encode(self.engine.call(request)))
        finally:
            self._calls.give_back()

    async def _committed(self, ticket: Ticket) -> None:
        """The calls that share a commit share one wake-up of the loop too."""
        done = self._commits.get(ticket)
        if done is None:
            done = self._commits[ticket] = asyncio.Event()
            wake = asyncio.get_running_loop().call_soon_threadsafe
            ticket.add_done_callback(lambda _: wake(lambda: self._commits.pop(ticket).set()))
        await done.wait()
        ticket.result()

    def close(self) -> None:
        for lane in self._lanes:
            lane.close()
        self.engine.close()
