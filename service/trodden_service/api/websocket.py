"""The calls on one map over a WebSocket, answered in order: text is JSON and bytes are msgpack."""

import re
import time
from contextlib import suppress
from functools import partial

from fastapi import WebSocket
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trodden.errors import InvalidInput, Overloaded
from trodden.protocol import wire
from trodden.protocol.calls import CALLS, Request
from trodden.protocol.maps import Document
from trodden_service.api import decoding
from trodden_service.api.access import may_write
from trodden_service.api.dispatch import Dispatcher
from trodden_service.api.monitor import Monitor
from trodden_service.api.responses import error_response

_PATH = re.compile(r"/v1/maps/(?P<name>[^/]+)/stream")
_CALLS = {name: call for name, call in CALLS.items() if Document not in (call.body, call.reply)}
_FIELDS = {"call", "item", "body", "ahead"}


class Streams:
    """ASGI middleware that answers the WebSockets itself, so that a frame passes no other layer."""

    def __init__(self, app: ASGIApp, dispatcher: Dispatcher, monitor: Monitor) -> None:
        self._app = app
        self._dispatcher = dispatcher
        self._monitor = monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket" or not (path := _PATH.fullmatch(scope["path"])):
            await self._app(scope, receive, send)
            return
        socket = WebSocket(scope, receive, send)
        name, is_writer = path["name"], may_write(scope)
        try:
            self._dispatcher.sockets.take()
        except Overloaded as error:
            self._monitor.refused(error)
            await socket.send_denial_response(error_response(error))
            return
        try:
            with suppress(OSError):  # the client has gone
                await socket.accept()
                while (event := await receive())["type"] == "websocket.receive":
                    await self._answer(name, is_writer, event, send)
        finally:
            self._dispatcher.sockets.give_back()

    async def _answer(self, name: str, is_writer: bool, event: Message, send: Send) -> None:
        dispatcher, monitor = self._dispatcher, self._monitor
        started, call, held = time.perf_counter(), "unreadable", 0
        is_binary = event.get("bytes") is not None
        data = event["bytes"] if is_binary else event["text"].encode()
        encode = _binary_frame if is_binary else _text_frame
        try:
            dispatcher.body_bytes.take(len(data))
            held = len(data)
            request = await dispatcher.check(partial(_request, name, data, is_binary), held)
            call = request.call.name
            frame = await dispatcher.answer(request, is_writer, lambda it: encode({"reply": it}))
            monitor.acknowledged(request)
            if not request.call.writes:  # polling would keep the GIL from the committer
                dispatcher.vigil.answered(started)
        except Exception as error:
            failure = monitor.failed(error, call, name)
            frame = encode({"status": failure.status, "detail": str(failure)})
        finally:
            dispatcher.body_bytes.give_back(held)
        await send(frame)
        monitor.finished(call, "websocket", name, started)


def _binary_frame(answer: object) -> Message:
    return {"type": "websocket.send", "bytes": wire.to_msgpack(answer)}


def _text_frame(answer: object) -> Message:
    return {"type": "websocket.send", "text": wire.to_json(answer).decode()}


def _request(name: str, data: bytes, binary: bool) -> Request:
    frame = decoding.from_msgpack(data) if binary else decoding.from_json(data)
    if not (isinstance(frame, dict) and frame.keys() <= _FIELDS):
        raise InvalidInput("a frame is an object with `call`, and any of `item`, `body`, `ahead`")
    call = _CALLS.get(frame["call"]) if isinstance(frame.get("call"), str) else None
    if call is None:
        raise InvalidInput(f"call must be one of {', '.join(_CALLS)}")
    return Request(call, name, frame.get("item"), frame.get("body", {}), frame.get("ahead"))
