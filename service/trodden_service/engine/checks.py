"""The checks that every request passes before a model sees it."""

from typing import Any

import numpy as np
from pydantic import Field

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits
from trodden.protocol.calls import Request, parse
from trodden.protocol.fields import Message, Name
from trodden.protocol.messages import Observations
from trodden.protocol.navigation import Network
from trodden_service.kinds.base import Model


class _Ahead(Message):
    ahead: list[Observations] = Field(max_length=limits.AHEAD, fail_fast=True)


def parsed(request: Request) -> Request:
    """The request with messages for its bodies."""
    call, name, item, body, ahead = request
    if "{name}" in call.path:
        parse(Name, name, "name")
    if call.path.count("{") > 1:  # a goal or a zone
        parse(Name, item, "name")
    else:
        item = None
    if ahead is not None:
        ahead = parse(_Ahead, {"ahead": ahead}).ahead
        for batch in ahead:
            if batch.seq is None:
                raise InvalidInput("a batch that goes ahead needs a stream and a seq")
    return Request(call, name, item, parse(call.body, body, "body") if call.body else None, ahead)


def check_points(message: Any, dim: int) -> None:
    """Refuse points of another dimension, or too many. Give an empty batch its dimension."""
    fields = vars(message) if message else {}
    for name in ("positions", "starts", "ends"):
        if name not in fields:
            continue
        rows, width = fields[name].shape
        if rows == 0:
            fields[name] = np.empty((0, dim))
        elif width != dim:
            raise InvalidInput(f"{name} has dimension {width}, but the map's is {dim}")
        if rows > limits.BATCH_ROWS and not isinstance(message, Network):  # which has no parts
            raise TooLarge(f"{name} has {rows:,} rows: the limit is {limits.BATCH_ROWS:,}")
        if fields[name].nbytes > limits.BODY_BYTES:
            raise TooLarge(f"{name} takes more than the limit of {limits.BODY_BYTES:,} bytes")
        if rows * fields.get("k", 1) > limits.RESULT_VALUES:
            raise TooLarge(f"rows times k is past the limit of {limits.RESULT_VALUES:,}")


def work_of(request: Request, model: Model) -> int:
    """About how many operations a call takes, where its kind says that they can be many."""
    work = len(getattr(request.body, "positions", ())) * model.row_work(request.call.name)
    for batch in request.ahead or ():
        work += len(batch.positions) * model.row_work("observe")
    return work


def check_work(request: Request, model: Model) -> None:
    if (work := work_of(request, model)) > limits.WORK:
        raise TooLarge(
            f"on this map, so many rows would take about {work:.1e} operations, "
            f"and the limit is {limits.WORK:.0e}: send them in parts"
        )
