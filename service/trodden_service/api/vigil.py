"""Keeping the event loop awake between the calls of an agent that steps quickly."""

import asyncio
import time

from trodden.protocol import polling


class Vigil:
    """After an answer, the loop polls for a moment, if the call came that soon after the last."""

    def __init__(self) -> None:
        self._until = 0.0
        self._is_kept = False

    def answered(self, arrived: float) -> None:
        is_worth_it = arrived < self._until
        self._until = time.perf_counter() + polling.SECONDS
        if is_worth_it and not self._is_kept:
            self._is_kept = True
            asyncio.get_running_loop().call_soon(self._keep)

    def _keep(self) -> None:
        self._is_kept = polling.keep_polling(self._until)
        if self._is_kept:
            asyncio.get_running_loop().call_soon(self._keep)
