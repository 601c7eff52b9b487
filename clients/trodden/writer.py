"""Recording an agent step by step, without waiting for the disk at each step.

A writer holds its rows until the map has committed them. A query takes along the rows that the map
has not seen yet, so it answers as if they had been observed. Only `flush` asks for a commit: it
sends all the held rows, and `seq` lets the map skip those that it has.
"""

import math
import threading
import time
import uuid
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from trodden.errors import Conflict, InvalidInput, TooLarge
from trodden.protocol.calls import CALLS, Request
from trodden.transport import Transport

_HOLD_SECONDS = 1.0


class Writers:
    """The writers of one `Map` that hold rows, and the calls that have to see those rows."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.lock = threading.RLock()
        self.holding: dict[Writer, None] = {}

    def call(self, request: Request) -> Any:
        if self.holding:
            with self.lock:
                if request.call.step and not request.call.writes:
                    try:
                        return self._call_with_rows(request)
                    except (Conflict, InvalidInput, TooLarge):
                        pass  # The rows are bad, or a restart left a gap. Flushing sees to both.
                for writer in list(self.holding):
                    writer.flush()
        return self.transport.call(request)

    def _call_with_rows(self, request: Request) -> Any:
        ahead = [writer.batch_from(writer.shown) for writer in self.holding if writer.unseen]
        call, name, item, body, _ = request
        reply = self.transport.call(Request(call, name, item, body, ahead or None))
        for writer in self.holding:
            writer.shown += writer.unseen
        return reply


class Writer:
    """One agent's stream. `flush` and `close` return once every row is durable, or raise.

    If the map refuses the rows, they are dropped. After any other error they are still held.
    """

    def __init__(
        self, writers: Writers, name: str, dim: int, stream: str | None, batch: int
    ) -> None:
        self.stream = stream or uuid.uuid4().hex
        self.shown = 0  # how many of the held rows have gone along with a query
        self._writers = writers
        self._name = name
        self._dim = dim
        self._batch = batch
        self._rows: list[tuple[Any, ...]] = []
        self._flush_by = math.inf
        self._seq = self._observe({"positions": [], "stream": stream}) if stream else 0
        self._broken = True  # nothing is known to join the next row to the last

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def append(
        self,
        position: ArrayLike,
        *,
        action: int | None = None,
        reward: float | None = None,
        terminated: bool = False,
        first: bool = False,
    ) -> None:
        """The agent took `action`, got `reward` and arrived at `position`.

        `first` starts an episode, as a writer's first row always does.
        """
        array = np.asarray(position, np.float64)
        if array.shape != (self._dim,):
            raise InvalidInput(f"a position has dimension {self._dim}, not shape {array.shape}")
        point, reward = array.tolist(), None if reward is None else float(reward)
        if not math.isfinite(sum(point, reward or 0.0)):
            raise InvalidInput(f"NaN or infinite: position {point}, reward {reward}")
        with self._writers.lock:
            if not self._rows:
                self._writers.holding[self] = None
                self._flush_by = time.monotonic() + _HOLD_SECONDS
            first = bool(first or self._broken)
            self._rows.append((point, first, action, reward, bool(terminated)))
            self._broken = False
            if len(self._rows) >= self._batch or time.monotonic() > self._flush_by:
                self.flush()

    def flush(self) -> None:
        with self._writers.lock:
            if not self._rows:
                return
            try:
                self._seq = self._observe(self.batch_from(0))
            except (Conflict, InvalidInput, TooLarge):
                self._release()
                self._broken = True
                self._seq = self._observe({"positions": [], "stream": self.stream})
                raise
            self._release()

    def close(self) -> None:
        self.flush()

    @property
    def unseen(self) -> int:
        return len(self._rows) - self.shown

    def batch_from(self, start: int) -> dict[str, Any]:
        positions, first, actions, rewards, terminated = zip(*self._rows[start:], strict=True)
        column: Any = list if len(positions) == 1 else np.array  # one row travels faster as lists
        batch = {"positions": column(positions), "stream": self.stream, "seq": self._seq + start}
        for name, flags in (("first", first), ("terminated", terminated)):
            if any(flags):
                batch[name] = column(flags)
        if actions.count(None) < len(actions):  # an episode's first row has neither of these
            batch["actions"] = column([action or 0 for action in actions])
        if rewards.count(None) < len(rewards):
            batch["rewards"] = column([reward or 0.0 for reward in rewards])
        return batch

    def _observe(self, batch: dict[str, Any]) -> int:
        reply = self._writers.transport.call(Request(CALLS["observe"], self._name, body=batch))
        return int(reply.next_seq)

    def _release(self) -> None:
        self._rows.clear()
        self.shown = 0
        del self._writers.holding[self]
