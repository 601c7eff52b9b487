"""A route for each call in the table."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from fastapi import Request as HttpRequest
from fastapi import Response

from trodden.errors import Forbidden, InvalidInput, TooLarge, Unavailable
from trodden.protocol import limits
from trodden.protocol.calls import Call, Request
from trodden.protocol.maps import Document
from trodden_service.api import decoding
from trodden_service.api.access import may_write
from trodden_service.api.dispatch import READ_ONLY, Dispatcher
from trodden_service.api.lanes import Budget
from trodden_service.api.monitor import Monitor
from trodden_service.api.responses import error_response, reply_response


def endpoint(
    dispatcher: Dispatcher, monitor: Monitor, call: Call
) -> Callable[[HttpRequest], Awaitable[Response]]:
    async def respond(http: HttpRequest) -> Response:
        started, name = time.perf_counter(), http.path_params.get("name", "")
        upload = _Upload(http, dispatcher.body_bytes)
        try:
            if call.writes and not may_write(http):
                raise Forbidden(READ_ONLY)
            data = await upload.read()
            request = await dispatcher.check(partial(_request, call, http, data), len(data))
            encode = partial(reply_response, http.headers.get("accept", ""))
            response = await dispatcher.answer(request, may_write(http), encode)
            monitor.acknowledged(request)
            return response
        except asyncio.CancelledError:  # by a drain that has run out of time
            return error_response(Unavailable("the server is stopping"))
        except Exception as error:
            return error_response(monitor.failed(error, call.name, name))
        finally:
            upload.release()
            monitor.finished(call.name, "http", name, started)

    return respond


class _Upload:
    """A body, whose bytes count against the server's budget from their arrival to `release`."""

    def __init__(self, http: HttpRequest, budget: Budget) -> None:
        self._http = http
        self._budget = budget
        self._size = 0

    async def read(self) -> bytes:
        _check_size(int(self._http.headers.get("content-length", 0)))
        parts: list[bytes] = []
        while True:
            event = await (self._more() if parts else self._http.receive())
            if event["type"] == "http.disconnect":
                raise InvalidInput("the connection was closed before the body's end")
            parts.append(event["body"])
            _check_size(self._size + len(parts[-1]))  # a chunked body has no stated length
            self._budget.take(len(parts[-1]))
            self._size += len(parts[-1])
            if not event["more_body"]:
                return b"".join(parts)

    def release(self) -> None:
        self._budget.give_back(self._size)

    async def _more(self) -> Any:
        try:
            async with asyncio.timeout(limits.SILENT_SECONDS):
                return await self._http.receive()
        except TimeoutError:
            raise InvalidInput(f"the body stopped arriving for {limits.SILENT_SECONDS} s") from None


def _check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise TooLarge(f"a body may have at most {limits.BODY_BYTES:,} bytes: send it in parts")


def _request(call: Call, http: HttpRequest, data: bytes) -> Request:
    body: Any
    if call.body is None or call.method == "GET":
        body = dict(http.query_params)
    elif call.body is Document:
        body = Document(content=data)
    elif "msgpack" in http.headers.get("content-type", ""):
        body = decoding.from_msgpack(data)
    else:  # whatever it is labelled, since `curl -d` calls it a form
        body = decoding.from_json(data)
    names = http.path_params
    return Request(call, names.get("name", ""), names.get("goal", names.get("zone")), body)
