"""What the engine keeps of every map, whatever its kind: streams, counts and returns."""

import time
from collections import OrderedDict

import numpy as np

from trodden.errors import Conflict
from trodden.protocol import limits
from trodden.protocol.messages import COLUMNS, NearestQuery, Observations, Observed
from trodden_service.core.state import Changes, Patch, State
from trodden_service.engine.returns import episode_returns
from trodden_service.engine.streams import NEW_STREAM, Stream, Streams
from trodden_service.kinds.base import Model
from trodden_service.kinds.checks import is_moderate, require

PREFIX = "ledger."  # of its arrays in a map's state
_RETURNS = 1000
_AGENTS = 256
_AGENT_SECONDS = 60.0


class Ledger:
    def __init__(self, state: State) -> None:
        counts = state.get(f"{PREFIX}counts", np.zeros(3, np.int64)).tolist()
        self.observations, self.episodes, self.frozen = counts[0], counts[1], bool(counts[2])
        self.returns = state.get(f"{PREFIX}returns", np.empty(0))
        self._streams = Streams(state.get(f"{PREFIX}streams"), limits.STREAMS)
        self._senders = Streams(state.get(f"{PREFIX}senders"), limits.SENDERS)
        self._taken = self._counts()
        self._agents: OrderedDict[str, tuple[float, list[float]]] = OrderedDict()

    def observe(self, model: Model, batch: Observations) -> Observed:
        """Give the model the rows that it does not hold yet. The rest get their nearest nodes."""
        stream = self._streams[batch.stream] if batch.stream else NEW_STREAM
        held = self._rows_held(batch, stream)
        if held < len(batch.positions):
            news = _from_row(batch, held, stream.next_seq) if held else batch
            nodes, cursor = model.observe(news, stream.cursor)
            earned = self._tally(news, stream.earned)
            stream = Stream(stream.next_seq + len(news.positions), cursor, earned)
            self._record(news, stream)
        else:
            nodes = np.empty(0, np.int64)
        if held:
            nearest = model.nearest(NearestQuery(positions=batch.positions[:held]))
            nodes = np.concatenate((nearest.nodes[:, 0], nodes))
        next_seq = stream.next_seq if batch.stream else None
        return Observed(nodes, next_seq, model.generation)

    def check(self, model: Model) -> None:
        """Refuse what no map could have recorded, as an archive may hold."""
        streams, senders = self._streams.array(), self._senders.array()
        counts = np.r_[self.observations, self.episodes, streams["next_seq"]]
        counts = np.r_[counts, streams["written"], senders["written"]]
        require(((counts >= 0) & (counts < 2**62)).all(), "a count")
        earned = streams["earned"]
        require(is_moderate(self.returns, earned[~np.isnan(earned)]), "a return")
        for name in streams["name"]:
            if (cursor := self._streams[name.decode()].cursor) is not None:
                model.check_cursor(cursor)

    def agents(self) -> dict[str, list[float]]:
        """The last position of each stream that has lately written to this process."""
        since = time.monotonic() - _AGENT_SECONDS
        return {name: position for name, (when, position) in self._agents.items() if when > since}

    def state(self) -> State:
        return {
            f"{PREFIX}counts": np.array(self._counts(), np.int64),
            f"{PREFIX}returns": self.returns,
            f"{PREFIX}streams": self._streams.array(),
            f"{PREFIX}senders": self._senders.array(),
        }

    def take_changes(self) -> Changes:
        changes = {"streams": self._streams.take_patch(), "senders": self._senders.take_patch()}
        counts = self._counts()
        if counts != self._taken:
            changes["counts"] = Patch.whole(np.array(counts, np.int64))
        if self.episodes != self._taken[1]:
            changes["returns"] = Patch.whole(self.returns)
        self._taken = counts
        return {PREFIX + name: patch for name, patch in changes.items() if patch}

    def _counts(self) -> tuple[int, int, int]:
        return self.observations, self.episodes, self.frozen

    def _rows_held(self, batch: Observations, stream: Stream) -> int:
        if batch.receipt and batch.receipt[1] < self._senders[batch.receipt[0]].next_seq:
            return len(batch.positions)
        if batch.seq is None:
            return 0
        if batch.seq > stream.next_seq:
            raise Conflict(
                f"there is a gap in stream {batch.stream!r}: seq is {batch.seq}, "
                f"but the next row must be {stream.next_seq}"
            )
        return min(stream.next_seq - batch.seq, len(batch.positions))

    def _record(self, batch: Observations, stream: Stream) -> None:
        self.observations += len(batch.positions)
        if batch.receipt:
            self._senders[batch.receipt[0]] = Stream(batch.receipt[1] + 1)
        if batch.stream:
            self._streams[batch.stream] = stream
            self._agents[batch.stream] = time.monotonic(), batch.positions[-1].tolist()
            self._agents.move_to_end(batch.stream)
            if len(self._agents) > _AGENTS:
                self._agents.popitem(last=False)

    def _tally(self, batch: Observations, earned: float) -> float:
        ended, earned = episode_returns(batch, earned)
        if len(ended):
            self.episodes += len(ended)
            self.returns = np.concatenate((self.returns, ended))[-_RETURNS:].copy()
        return earned


def _from_row(batch: Observations, start: int, seq: int) -> Observations:
    columns = {name: getattr(batch, name) for name in ("positions", *COLUMNS)}
    rest = {name: column[start:] for name, column in columns.items() if column is not None}
    return batch.model_copy(update={**rest, "seq": seq})
