"""What several kinds ask of a request, or of an archive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits
from trodden.protocol.messages import NearestQuery, Observations, ValueQuery
from trodden_service.core.arrays import Flags, Ints, Records


def episode_flags(batch: Observations, ended: bool) -> tuple[Flags, Flags]:
    """Which rows start an episode, and which are terminal. `ended` speaks of the row before."""
    rows = len(batch.positions)
    terminated = np.zeros(rows, bool) if batch.terminated is None else batch.terminated
    first = np.empty(rows, bool)
    first[0], first[1:] = ended, terminated[:-1]
    return first if batch.first is None else first | batch.first, terminated


def check_actions(actions: Ints, joined: Flags, count: int) -> None:
    """Only the rows that are `joined` to the one before need a real action."""
    wrong = joined & (actions.view(np.uint64) >= count)  # which a negative one is too
    if np.count_nonzero(wrong):
        row = wrong.argmax()
        raise InvalidInput(
            f"row {row} has action {actions[row]}, but this map's actions are 0 to {count - 1}"
        )


def check_value_query(query: ValueQuery, actions: int, kind: str) -> None:
    refuse_goal(query.goal, kind)
    if len(query.positions) * actions > limits.RESULT_VALUES:
        raise TooLarge(f"positions × actions is past the limit, {limits.RESULT_VALUES:,}")


def refuse_goal(goal: str | None, kind: str) -> None:
    if goal is not None:
        raise InvalidInput(f"only navigation maps have goals, and this is a {kind} map")


def refuse_visible(query: NearestQuery, kind: str) -> None:
    if query.visible:
        raise InvalidInput(f"a {kind} map knows no walls, so it cannot take visible")


def require(is_sound: object, what: str) -> None:
    """For the checks on an uploaded archive."""
    if not is_sound:
        raise InvalidInput(f"{what} is out of range")


def check_clock(clock: Records) -> None:
    require(all(0 <= count < 2**62 for count in clock.item()), "a count of the clock")


def is_moderate(*arrays: NDArray[Any]) -> bool:
    """Whether every number, in every field, is finite and far from overflowing a square."""
    return all(
        is_moderate(*(array[field] for field in array.dtype.names))
        if array.dtype.names
        else (np.abs(array) <= limits.MAGNITUDE**2).all()
        for array in arrays
    )
