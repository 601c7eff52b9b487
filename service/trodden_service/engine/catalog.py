"""The calls about which maps there are. None of them needs a map in memory."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from trodden.errors import Conflict, InvalidInput, NotFound
from trodden.protocol.calls import Request, parse
from trodden.protocol.maps import Listing, Maps
from trodden.protocol.specs import Spec
from trodden.protocol.wire import from_json
from trodden_service.core.state import State
from trodden_service.engine.ledger import Ledger
from trodden_service.engine.open_map import OpenMap
from trodden_service.kinds import model_class
from trodden_service.store import archive
from trodden_service.store.maps import Head, Store
from trodden_service.store.patches import alike


def _maps(store: Store, _: Request) -> Maps:
    specs = ((head, from_json(head.spec)) for head in store.heads())
    return Maps(
        maps=[
            Listing(name=head.name, kind=spec["kind"], dim=spec["dim"], version=head.version)
            for head, spec in specs
        ]
    )


def _spec(store: Store, request: Request) -> Any:
    return parse(Spec, from_json(store.head(request.name).spec))


def _create(store: Store, request: Request) -> Any:
    # Defaults that follow from other fields may be out of range, and the map could never be opened.
    spec = parse(Spec, request.body.model_dump())
    try:
        held = _spec(store, request)
    except NotFound:
        with suppress(Conflict):  # another request has just created it
            store.create(request.name, spec.model_dump_json(), _fresh_state(spec))
        held = _spec(store, request)
    old, new = held.model_dump(), spec.model_dump()
    for field in new:
        if old.get(field) != new[field]:
            raise Conflict(
                f"map {request.name!r} exists with another spec: "
                f"its {field} is {old.get(field)!r}, not {new[field]!r}"
            )
    return held


def _restore(store: Store, request: Request) -> Any:
    text, state = archive.unpack(request.body.content)
    try:
        spec = parse(Spec, from_json(text))
        _check_arrays(state, _fresh_state(spec))
        model_class(spec.kind).check_state(spec, state)
        opened = OpenMap(Head(0, request.name, text, 0), state)
        opened.ledger.check(opened.model)
        state = opened.state()
    except Exception as error:  # whatever a kind trips over, the archive is at fault
        raise InvalidInput(f"this archive does not hold a usable map: {error}") from error
    store.create(request.name, spec.model_dump_json(), state)
    return spec


def _check_arrays(state: State, fresh: State) -> None:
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


def _fresh_state(spec: Any) -> State:
    return model_class(spec.kind)(spec, {}).state() | Ledger({}).state()


CATALOG: dict[str, Callable[[Store, Request], Any]] = {
    "maps": _maps,
    "spec": _spec,
    "create": _create,
    "restore": _restore,
}
