"""A database of maps, on a server or in this process."""

import os
from importlib import import_module
from typing import Any, Self

from trodden.errors import InvalidInput
from trodden.map import Map
from trodden.protocol.calls import CALLS, Request
from trodden.protocol.maps import Document, Listing
from trodden.transport import Transport


class World:
    """The maps in one database. Threads may share it. Close it, or use it in a `with` block."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def maps(self) -> list[Listing]:
        listings: list[Listing] = self._transport.call(Request(CALLS["maps"])).maps
        return listings

    def map(self, name: str) -> Map:
        """Open a map, or raise NotFound."""
        return self._map("spec", name)

    def create_map(self, /, name: str, kind: str = "navigation", **spec: Any) -> Map:
        """Create a map, or open it if it has this very spec. Another spec raises Conflict."""
        return self._map("create", name, {"kind": kind, **spec})

    def restore_map(self, name: str, archive: bytes) -> Map:
        """Create a map from what `Map.archive` returned."""
        return self._map("restore", name, Document(content=archive))

    def _map(self, call: str, name: str, body: object = None) -> Map:
        spec = self._transport.call(Request(CALLS[call], name, body=body))
        return Map(self._transport, name, spec)


def connect(
    target: str | os.PathLike[str],
    *,
    token: str | None = None,
    websocket: bool = True,
    patience: float = 30.0,
) -> World:
    """Connect to a server's http(s) URL, or open an SQLite file or a postgresql:// URL here.

    `token` defaults to $TRODDEN_TOKEN. With `websocket`, small calls go over a WebSocket, which
    is quicker. If the server goes away, a call is sent again for `patience` seconds.
    """
    target = os.fspath(target)
    if target.startswith(("http://", "https://")):
        from trodden.transport.remote import Remote

        return World(Remote(target, token or os.environ.get("TRODDEN_TOKEN"), websocket, patience))
    try:
        embedded = import_module("trodden_service.engine.embedded")
    except ModuleNotFoundError as error:
        raise InvalidInput(
            f"{target!r} is not an http URL, and opening a database needs the whole of Trodden, "
            f"not only its client: {error}"
        ) from error
    return World(embedded.Embedded(target))
