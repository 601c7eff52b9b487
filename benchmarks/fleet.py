"""Writers that go on through any trouble, and a check of what their maps hold afterwards."""

import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path
from typing import Any, Self

import numpy as np

import trodden

SPECS: dict[str, dict[str, Any]] = {
    "navigation": {"dim": 2, "radius": 0.02},
    "som": {"dim": 2, "low": [-1, -1], "high": [1, 1], "actions": 2},
    "dsom": {"dim": 2, "low": [-1, -1], "high": [1, 1], "actions": 2},
    "control": {"dim": 2, "actions": 2, "max_nodes": 50},
}


def walk(seed: int) -> Iterator[dict[str, Any]]:
    """An endless walk in batches of 1 to 20 rows, which every kind of map takes."""
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 6, 2)
    for number in count():
        rows = rng.integers(1, 21)
        path = angles + np.cumsum(rng.normal(0, 0.01, (rows, 2)), axis=0)
        angles = path[-1]
        yield {
            "positions": np.sin(path),
            "actions": rng.integers(2, size=rows),
            "rewards": rng.random(rows),
            "first": np.arange(rows) + number % 10 == 0,
        }


class Agent:
    """Its stream is numbered, unnumbered or absent, as each is resent in its own way."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.kind = list(SPECS)[number % len(SPECS)]
        self.is_alone = number < len(SPECS)
        self.map_name = f"{self.kind}-{'alone' if self.is_alone else 'shared'}"
        self.stream = None if number % 3 == 2 else f"agent-{number}"
        self.batches = self.rows = 0  # acknowledged
        self.longest_wait = 0.0

    def open(self, world: trodden.World) -> trodden.Map:
        return world.create_map(self.map_name, self.kind, **SPECS[self.kind])

    def write(self, target: trodden.Map, stop: threading.Event, rest: float) -> None:
        for batch in walk(self.number):
            seq = self.rows if self.number % 3 == 0 else None
            start = time.monotonic()
            reply = target.observe(**batch, stream=self.stream, seq=seq)
            self.longest_wait = max(self.longest_wait, time.monotonic() - start)
            self.batches += 1
            self.rows += len(batch["positions"])
            if self.stream and reply.next_seq != self.rows:
                raise AssertionError(f"{self.stream} sent {self.rows} rows, not {reply.next_seq}")
            if stop.wait(rest):
                return


class Fleet:
    """Agents that write in threads, half of them over HTTP, for as long as a `with` block lasts."""

    def __init__(self, url: str, size: int, rest: float = 0.02) -> None:
        self.agents = [Agent(number) for number in range(size)]
        self._worlds = [
            trodden.connect(url, websocket=flag, patience=120) for flag in (True, False)
        ]
        self._stop = threading.Event()
        self._threads = ThreadPoolExecutor(size)
        targets = [agent.open(self._worlds[agent.number // 4 % 2]) for agent in self.agents]
        self._writing = [
            self._threads.submit(agent.write, target, self._stop, rest)
            for agent, target in zip(self.agents, targets, strict=True)
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._stop.set()
        self._threads.shutdown()
        try:
            for writing in self._writing:
                writing.result()
            if not failure:
                self._check(self._worlds[0])
        finally:
            for world in self._worlds:
                world.close()

    @property
    def rows(self) -> int:
        return sum(agent.rows for agent in self.agents)

    def wait_for_all(self) -> float:
        """Wait for two more replies to every agent, and return the longest wait since last time."""
        goals = [agent.batches + 2 for agent in self.agents]
        for agent, goal, writing in zip(self.agents, goals, self._writing, strict=True):
            while agent.batches < goal:
                if writing.done():
                    writing.result()
                time.sleep(0.01)
        longest = max(agent.longest_wait for agent in self.agents)
        for agent in self.agents:
            agent.longest_wait = 0.0
        return longest

    def _check(self, world: trodden.World) -> None:
        for name in {agent.map_name for agent in self.agents}:
            sent = sum(agent.rows for agent in self.agents if agent.map_name == name)
            if (held := world.map(name).stats()["observations"]) != sent:
                raise AssertionError(f"{name} holds {held} rows, but acknowledged {sent}")
        with tempfile.TemporaryDirectory() as folder, trodden.connect(Path(folder, "db")) as calm:
            # When a control map plans depends on the clock, unless its agent calls `settle`.
            for agent in (a for a in self.agents if a.is_alone and a.kind != "control"):
                twin = agent.open(calm)
                for batch in islice(walk(agent.number), agent.batches):
                    twin.observe(**batch, stream=agent.stream)
                if twin.graph() != world.map(agent.map_name).graph():
                    raise AssertionError(
                        f"{agent.map_name} differs from one that was left in peace"
                    )
