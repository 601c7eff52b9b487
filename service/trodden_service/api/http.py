"""A route for each call in the table."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import Request as HttpRequest
from fastapi import Response

from trodden.errors import TroddenError, Unavailable
from trodden.protocol import wire
from trodden.protocol.calls import Call, Request
from trodden.protocol.maps import Document
from trodden_service.api.dispatch import Dispatcher, explained


def endpoint(dispatcher: Dispatcher, call: Call) -> Callable[[HttpRequest], Awaitable[Response]]:
    async def respond(http: HttpRequest) -> Response:
        data = await http.body()
        try:
            return await dispatcher.answer(
                lambda: _request(call, http, data), len(data), lambda reply: _response(http, reply)
            )
        except Exception as error:
            return error_response(explained(error))

    return respond


def error_response(error: TroddenError) -> Response:
    headers = {"Retry-After": "1"} if isinstance(error, Unavailable) else {}
    return Response(wire.to_json({"detail": str(error)}), error.status, headers, wire.JSON)


def _request(call: Call, http: HttpRequest, data: bytes) -> Request:
    body: Any
    if call.body is None or call.method == "GET":
        body = dict(http.query_params)
    elif call.body is Document:
        body = Document(content=data)
    elif "msgpack" in http.headers.get("content-type", ""):
        body = wire.from_msgpack(data)
    else:  # whatever it is labelled, since `curl -d` calls it a form
        body = wire.from_json(data)
    names = http.path_params
    return Request(call, names.get("name", ""), names.get("goal", names.get("zone")), body)


def _response(http: HttpRequest, reply: Any) -> Response:
    if isinstance(reply, Document):
        return Response(reply.content, media_type=reply.media_type)
    if "msgpack" in http.headers.get("accept", ""):
        return Response(wire.to_msgpack(reply), media_type=wire.MSGPACK)
    return Response(wire.to_json(reply), media_type=wire.JSON)
