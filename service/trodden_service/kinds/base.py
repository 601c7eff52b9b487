"""The one interface that the engine uses for every kind of map."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from trodden.protocol.messages import (
    ActionQuery,
    Actions,
    Nearest,
    NearestQuery,
    Observations,
    QValues,
    ValueQuery,
)
from trodden_service.core.arrays import Floats, Ints, Records
from trodden_service.core.state import Changes, State

# Slow work that runs without the map's lock, and returns the step that applies it under the lock.
Job = Callable[[], Callable[[], None]]


class NodeValues(NamedTuple):
    """What each node is worth (NaN where that is unknown), and its best action if it has any."""

    values: Floats
    actions: Ints | None = None


class Model(ABC):
    """A map in memory.

    The engine holds the map's lock around every call, and has checked the size and dimension of
    `positions`. A method that raises a TroddenError has changed nothing. A kind may answer
    further calls, such as `routes`, by having a method of that name.
    """

    kind: ClassVar[str]
    generation: int | None = None  # set by kinds that renumber their nodes

    @abstractmethod
    def __init__(self, spec: Any, state: State) -> None:
        """Open a map from its stored arrays, or start one if there are none."""

    @classmethod
    @abstractmethod
    def warm_up(cls) -> None:
        """Compile, or load from the cache, every kernel that this kind uses."""

    @classmethod
    def warm_up_parts(cls) -> list[Callable[[], None]]:
        """The same in parts that can be done in any order, so that two processes can share it."""
        return [cls.warm_up]

    @abstractmethod
    def state(self) -> State:
        """All that decides the map's future. The arrays may be views, valid under the lock."""

    @abstractmethod
    def take_changes(self) -> Changes:
        """What changed in `state` since the last call. For a new map, that is all of it."""

    @abstractmethod
    def observe(self, batch: Observations, cursor: bytes | None) -> tuple[Ints, bytes]:
        """Learn from rows not seen before, and return each one's node and the new cursor.

        A cursor is what the kind remembers of a stream between batches. A new stream has none.
        """

    @abstractmethod
    def nearest(self, query: NearestQuery) -> Nearest: ...

    @abstractmethod
    def q_values(self, query: ValueQuery) -> QValues: ...

    @abstractmethod
    def actions(self, query: ActionQuery) -> Actions:
        """Choose actions. Only a query with `explore` may change the state."""

    @abstractmethod
    def graph(self) -> tuple[Records, Records]:
        """Copies of the arrays "nodes" and "edges"."""

    @abstractmethod
    def node_values(self, goal: str | None) -> NodeValues: ...

    @classmethod
    def check_state(cls, spec: Any, state: State) -> None:
        """Raise InvalidInput if an archive's arrays would lead a kernel out of bounds.

        The engine has checked the graph, and the types of the arrays that a new map has.
        """
        return

    @abstractmethod
    def check_cursor(self, cursor: bytes) -> None:
        """Raise if `observe` could not have returned this cursor, which is from an archive."""

    def row_work(self, call: str) -> int:
        """About how many operations one position takes, where that can be many thousands."""
        return 0

    def own_stats(self) -> dict[str, Any]:
        """The statistics that this kind has beside those of its graph."""
        return {}

    def next_job(self) -> Job | None:
        """Work that is due off the request path. A map runs one job at a time."""
        return None
