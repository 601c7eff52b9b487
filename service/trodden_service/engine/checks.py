"""The checks that every request and every archive passes before a model sees it."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits
from trodden.protocol.calls import Request, parse
from trodden.protocol.fields import Name
from trodden.protocol.messages import Observations
from trodden_service.core.state import State
from trodden_service.kinds.base import Model
from trodden_service.store.patches import alike

_AHEAD = Annotated[list[Observations], Field(max_length=limits.AHEAD, fail_fast=True)]


def parsed(request: Request) -> Request:
    """The request with messages for its bodies."""
    call, name, item, body, ahead = request
    if "{name}" in call.path:
        parse(Name, name, "name")
    if "{goal}" in call.path or "{zone}" in call.path:
        parse(Name, item, "name")
    else:
        item = None
    if ahead is not None:
        ahead = parse(_AHEAD, ahead, "ahead")
        if any(batch.seq is None for batch in ahead):
            raise InvalidInput("a batch that goes ahead needs a stream and a seq")
    return Request(call, name, item, parse(call.body, body, "body") if call.body else None, ahead)


def rows_of(message: Any) -> int:
    return len(getattr(message, "positions", ()))


def check_points(message: Any, dim: int) -> None:
    """Refuse points of another dimension, or too many. Give an empty batch its dimension."""
    fields = vars(message) if message else {}
    for name in ("positions", "starts", "ends"):
        points = fields.get(name)
        if points is None:
            continue
        if len(points) == 0:
            fields[name] = np.empty((0, dim))
        elif points.shape[1] != dim:
            raise InvalidInput(f"{name} has dimension {points.shape[1]}, but the map's is {dim}")
        if len(points) > limits.BATCH_ROWS:
            raise TooLarge(f"{name} has {len(points):,} rows: the limit is {limits.BATCH_ROWS:,}")
        if points.nbytes > limits.BODY_BYTES:
            raise TooLarge(f"{name} takes more than the limit of {limits.BODY_BYTES:,} bytes")
        if len(points) * fields.get("k", 1) > limits.RESULT_VALUES:
            raise TooLarge(f"rows times k is past the limit of {limits.RESULT_VALUES:,}")


def work_of(request: Request, model: Model) -> int:
    """About how many operations a call takes, where its kind says that they can be many."""
    work = rows_of(request.body) * model.row_work(request.call.name)
    for batch in request.ahead or ():
        work += rows_of(batch) * model.row_work("observe")
    return work


def check_work(request: Request, model: Model) -> None:
    if (work := work_of(request, model)) > limits.WORK:
        raise TooLarge(
            f"on this map, so many rows would take about {work:.1e} operations, "
            f"and the limit is {limits.WORK:.0e}: send them in parts"
        )


def check_arrays(state: State, fresh: State) -> None:
    """Refuse a state that is not laid out as a new map's is. Kernels do not check bounds."""
    for name, model in fresh.items():
        array = state.get(name)
        has_text = any(model.dtype[field].kind == "S" for field in model.dtype.names or ())
        if array is None or not (
            array.dtype.names == model.dtype.names if has_text else alike(array, model)
        ):
            raise InvalidInput(f"its array {name!r} is missing, or of the wrong type")
    nodes, edges = state["nodes"], state["edges"]
    if not np.isfinite(nodes["position"]).all():
        raise InvalidInput("a node is not at a finite position")
    for end in (edges["source"], edges["target"]):
        if ((end < 0) | (end >= len(nodes))).any():
            raise InvalidInput("an edge ends at a node that does not exist")
