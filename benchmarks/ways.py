"""Each way in to a database, behind the same `World`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import urllib3

import trodden
from benchmarks.servers import Server
from trodden.protocol import wire
from trodden.protocol.calls import Request, validator
from trodden.protocol.maps import Document
from trodden.transport.remote import Remote, address_of
from trodden.transport.socket import Socket

WAYS = "Embedded", "WebSocket", "HTTP, msgpack", "HTTP, JSON"


class AlwaysSocket:
    """The Python client would send a large or rare call by HTTP. Here only files go that way."""

    def __init__(self, url: str) -> None:
        self._url, self._files = url, Remote(url, None, websocket=False, patience=0)
        self._sockets: dict[str, Socket] = {}

    def call(self, request: Request) -> Any:
        call, name = request.call, request.name
        if Document in (call.body, call.reply) or not name:
            return self._files.call(request)
        if name not in self._sockets:
            self._sockets[name] = Socket(f"ws{self._url[4:]}/v1/maps/{name}/stream", {})
        frame = {"call": call.name, "item": request.item, "body": request.body}
        answer = wire.from_msgpack(self._sockets[name].exchange(wire.to_msgpack(frame)))
        return validator(call.reply)(answer["reply"])

    def close(self) -> None:
        while self._sockets:
            self._sockets.popitem()[1].close()


class Json:
    """The calls as any HTTP library would make them."""

    def __init__(self, url: str) -> None:
        self._url, self._pool = url, urllib3.PoolManager()

    def call(self, request: Request) -> Any:
        call, body = request.call, None
        if call.body and call.method != "GET":
            body = request.body.content if call.body is Document else wire.to_json(request.body)
        response = self._pool.request(call.method, self._url + address_of(request), body=body)
        assert response.status == 200, response.data
        if call.reply is Document:
            return Document(content=response.data)
        return validator(call.reply)(wire.from_json(response.data))

    def close(self) -> None:
        self._pool.clear()


@contextmanager
def each_way(embedded: Path, served: Path) -> Iterator[dict[str, trodden.World]]:
    """A server takes its file for itself, so the embedded client needs a twin of it."""
    with ExitStack() as stack:
        url = stack.enter_context(Server(served)).url
        worlds = (
            trodden.connect(embedded),
            trodden.World(AlwaysSocket(url)),
            trodden.connect(url, websocket=False),
            trodden.World(Json(url)),
        )
        yield dict(zip(WAYS, map(stack.enter_context, worlds), strict=True))
