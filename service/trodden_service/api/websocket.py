"""The calls on one map over a WebSocket, answered in order: text is JSON and bytes are msgpack."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from fastapi import WebSocket, WebSocketDisconnect

from trodden.errors import InvalidInput, Overloaded
from trodden.protocol import wire
from trodden.protocol.calls import CALLS, Request
from trodden.protocol.maps import Document
from trodden_service.api import decoding
from trodden_service.api.access import may_write
from trodden_service.api.dispatch import Dispatcher
from trodden_service.api.monitor import Monitor
from trodden_service.api.responses import error_response

_CALLS = {name: call for name, call in CALLS.items() if Document not in (call.body, call.reply)}
_FIELDS = {"call", "item", "body", "ahead"}


def endpoint(dispatcher: Dispatcher, monitor: Monitor) -> Callable[[WebSocket], Awaitable[None]]:
    async def converse(socket: WebSocket) -> None:
        try:
            dispatcher.sockets.take()
        except Overloaded as error:
            monitor.refused(error)
            await socket.send_denial_response(error_response(error))
            return
        try:
            with suppress(WebSocketDisconnect):
                await _Conversation(socket, dispatcher, monitor).run()
        finally:
            dispatcher.sockets.give_back()

    return converse


class _Conversation:
    def __init__(self, socket: WebSocket, dispatcher: Dispatcher, monitor: Monitor) -> None:
        self._socket = socket
        self._dispatcher = dispatcher
        self._monitor = monitor
        self._name = socket.path_params["name"]
        self._may_write = may_write(socket)

    async def run(self) -> None:
        socket = self._socket
        await socket.accept()
        while (event := await socket.receive())["type"] == "websocket.receive":
            if (data := event.get("bytes")) is not None:
                await socket.send_bytes(await self._answer(data, binary=True))
            else:
                answer = await self._answer(event["text"].encode(), binary=False)
                await socket.send_text(answer.decode())

    async def _answer(self, data: bytes, *, binary: bool) -> bytes:
        dispatcher, monitor = self._dispatcher, self._monitor
        started, call, held = time.perf_counter(), "unreadable", 0
        encode = wire.to_msgpack if binary else wire.to_json
        try:
            dispatcher.body_bytes.take(len(data))
            held = len(data)
            request = await dispatcher.check(partial(_request, self._name, data, binary), held)
            call = request.call.name
            answer = await dispatcher.answer(
                request, self._may_write, lambda reply: encode({"reply": reply})
            )
            monitor.acknowledged(request)
            if not request.call.writes:  # polling would keep the GIL from the committer
                dispatcher.vigil.answered(started)
            return answer
        except Exception as error:
            failure = monitor.failed(error, call, self._name)
            return encode({"status": failure.status, "detail": str(failure)})
        finally:
            dispatcher.body_bytes.give_back(held)
            monitor.finished(call, "websocket", self._name, started)


def _request(name: str, data: bytes, binary: bool) -> Request:
    frame = decoding.from_msgpack(data) if binary else decoding.from_json(data)
    if not (isinstance(frame, dict) and frame.keys() <= _FIELDS):
        raise InvalidInput("a frame is an object with `call`, and any of `item`, `body`, `ahead`")
    call = _CALLS.get(frame["call"]) if isinstance(frame.get("call"), str) else None
    if call is None:
        raise InvalidInput(f"call must be one of {', '.join(_CALLS)}")
    return Request(call, name, frame.get("item"), frame.get("body", {}), frame.get("ahead"))
