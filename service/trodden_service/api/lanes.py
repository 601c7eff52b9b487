"""Bounds on the work that the server holds. Past them a call is refused before it starts."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from trodden.errors import Overloaded

Result = TypeVar("Result")


class Budget:
    """Something that calls hold for a time. Only the event loop touches it."""

    def __init__(self, name: str, most: int) -> None:
        self.name = name
        self.most = most
        self.held = 0

    def take(self, amount: int = 1) -> None:
        if self.held + amount > self.most:
            raise Overloaded(f"the server is at its limit of {self.most:,} {self.name}")
        self.held += amount

    def give_back(self, amount: int = 1) -> None:
        self.held -= amount


class Lane:
    """Threads for one sort of call, with a queue that has an end."""

    def __init__(self, name: str, threads: int, most: int) -> None:
        self.budget = Budget(name, most)
        self._threads = ThreadPoolExecutor(threads, f"trodden {name}")

    async def run(self, work: Callable[[], Result]) -> Result:
        self.budget.take()
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        finally:
            self.budget.give_back()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
