"""What each call does to an open map, under its lock.

A handler that has slow work to do on copies returns a function, which runs without the lock.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from trodden.errors import InvalidInput
from trodden.protocol import maps
from trodden.protocol.calls import Request
from trodden.protocol.messages import Observed
from trodden_service.core.arrays import Records
from trodden_service.engine.open_map import OpenMap
from trodden_service.kinds.base import NodeValues
from trodden_service.store import archive


def handle(opened: OpenMap, request: Request) -> Any:
    """Calls that the engine does not answer itself go to the model's method of the same name."""
    call = request.call
    if handler := _HANDLERS.get(call.name):
        return handler(opened, request.body)
    method = getattr(opened.model, call.name, None)
    if method is None:
        raise InvalidInput(f"a {opened.spec.kind} map does not take the call {call.name!r}")
    arguments = () if request.body is None else (request.body,)
    return method(*arguments) if request.item is None else method(request.item, *arguments)


def _observe(opened: OpenMap, batch: Any) -> Observed:
    return opened.ledger.observe(opened.model, batch)


def _freeze(opened: OpenMap, wish: maps.Frozen) -> maps.Frozen:
    opened.ledger.frozen = wish.frozen
    return wish


def _stats(opened: OpenMap, _: None) -> Callable[[], maps.Stats]:
    ledger = opened.ledger
    own = opened.model.own_stats() | {
        "observations": ledger.observations,
        "frozen": ledger.frozen,
        "episodes": ledger.episodes,
        "returns": ledger.returns.tolist(),
    }
    if opened.stats is None or opened.stats[0] != opened.edits:
        opened.stats = opened.edits, _once(_graph_stats, *opened.model.graph())
    of_graph = opened.stats[1]
    return lambda: maps.Stats(**(of_graph() | own))


def _graph_stats(nodes: Records, edges: Records) -> dict[str, Any]:
    from trodden_service.metrics import graph_stats  # slow to import

    return graph_stats(nodes, edges)


def _once(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """Defer a call. Threads that want it at the same time share it, and then it is remembered."""
    lock = threading.Lock()
    results: list[Any] = []

    def result() -> Any:
        nonlocal arguments
        with lock:
            if not results:
                results.append(function(*arguments))
                arguments = ()
        return results[0]

    return result


def _graph(opened: OpenMap, query: maps.GraphQuery) -> Callable[[], maps.Document]:
    nodes, edges = opened.model.graph()

    def export() -> maps.Document:
        from trodden_service.formats.graphs import export_graph  # slow to import

        content, media_type = export_graph(query.format, nodes, edges, opened.spec.model_dump())
        return maps.Document(content=content, media_type=media_type)

    return export


def _archive(opened: OpenMap, _: None) -> Callable[[], maps.Document]:
    state = {name: array.copy() for name, array in opened.state().items()}
    return lambda: maps.Document(content=archive.pack(opened.head.spec, state))


def _picture(opened: OpenMap, query: maps.PictureQuery) -> maps.Picture:
    model = opened.model
    nodes, edges = model.graph()
    unknown = NodeValues(np.full(len(nodes), np.nan))
    values, actions = model.node_values(query.goal) if query.values else unknown
    return maps.Picture(
        version=opened.head.version,
        positions=nodes["position"],
        visits=nodes["visits"],
        values=values.copy(),
        actions=None if actions is None else actions.copy(),
        edges=np.column_stack((edges["source"], edges["target"])),
        long=edges["long"],
        one_way=edges["one_way"],
        agents=opened.ledger.agents(),
        goals=model.goals().goals if hasattr(model, "goals") else {},
        walls=model.walls() if query.walls and hasattr(model, "walls") else None,
    )


_HANDLERS: dict[str, Callable[[OpenMap, Any], Any]] = {
    "observe": _observe,
    "freeze": _freeze,
    "stats": _stats,
    "graph": _graph,
    "archive": _archive,
    "picture": _picture,
    "settle": lambda *_: None,  # The engine sees to these two.
    "delete": lambda *_: None,
}
