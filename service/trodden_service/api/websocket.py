"""The calls on one map over a WebSocket, answered in order: text is JSON and bytes are msgpack."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect

from trodden.errors import InvalidInput
from trodden.protocol import wire
from trodden.protocol.calls import CALLS, Request
from trodden.protocol.maps import Document
from trodden_service.api.dispatch import Dispatcher, explained

_CALLS = {name: call for name, call in CALLS.items() if Document not in (call.body, call.reply)}
_FIELDS = {"call", "item", "body", "ahead"}


def endpoint(dispatcher: Dispatcher) -> Callable[[WebSocket], Awaitable[None]]:
    async def converse(socket: WebSocket) -> None:
        await socket.accept()
        name = socket.path_params["name"]
        with suppress(WebSocketDisconnect):
            while (event := await socket.receive())["type"] == "websocket.receive":
                if (data := event.get("bytes")) is not None:
                    await socket.send_bytes(await _answer(dispatcher, name, data))
                else:
                    await socket.send_text(
                        (await _answer(dispatcher, name, event["text"])).decode()
                    )

    return converse


async def _answer(dispatcher: Dispatcher, name: str, data: bytes | str) -> bytes:
    encode = wire.to_msgpack if isinstance(data, bytes) else wire.to_json
    try:
        read = partial(_request, name, data)
        return await dispatcher.answer(read, len(data), lambda reply: encode({"reply": reply}))
    except Exception as error:
        failure = explained(error)
        return encode({"status": failure.status, "detail": str(failure)})


def _request(name: str, data: bytes | str) -> Request:
    frame: Any = wire.from_msgpack(data) if isinstance(data, bytes) else wire.from_json(data)
    if not (isinstance(frame, dict) and frame.keys() <= _FIELDS):
        raise InvalidInput("a frame is an object with `call`, and any of `item`, `body`, `ahead`")
    call = _CALLS.get(frame["call"]) if isinstance(frame.get("call"), str) else None
    if call is None:
        raise InvalidInput(f"call must be one of {', '.join(_CALLS)}")
    return Request(call, name, frame.get("item"), frame.get("body", {}), frame.get("ahead"))
