"""A server as a transport, with reconnecting and resending."""

import os
import time
import uuid
from collections import deque
from typing import Any
from urllib.parse import quote, urlencode

import urllib3
from websockets.exceptions import WebSocketException

from trodden import errors
from trodden.protocol import limits, wire
from trodden.protocol.calls import CALLS, Request, parse, validator
from trodden.protocol.fields import Name
from trodden.protocol.maps import Document
from trodden.protocol.tokens import checked_token
from trodden.transport.refusal import refusal
from trodden.transport.socket import CONNECT_SECONDS, Socket

_SOCKET_BYTES = 2**16  # a larger request is as quick over HTTP
_SOCKET_SECONDS = 10.0  # after which a proxy may send the map back to its own replica
_NETWORK_ERRORS = (OSError, EOFError, urllib3.exceptions.HTTPError, WebSocketException)
_NEVER_SENT = (urllib3.exceptions.ConnectTimeoutError, errors.Overloaded)


class _Line:
    """What one request at a time may use: a WebSocket for each map, and a count of batches."""

    def __init__(self) -> None:
        self.sockets: dict[str, Socket] = {}
        self.sender = uuid.uuid4().hex
        self.batches = 0

    def with_receipt(self, request: Request) -> Request:
        if request.call.name != "observe" or request.body.get("seq") is not None:
            return request
        self.batches += 1
        return request._replace(body={**request.body, "receipt": (self.sender, self.batches)})

    def hang_up(self) -> None:
        while self.sockets:
            self.sockets.popitem()[1].close()


class Remote:
    def __init__(self, url: str, token: str | None, websocket: bool, patience: float) -> None:
        self._url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {checked_token(token)}"} if token else {}
        self._websocket = websocket
        self._patience = patience
        self._reached = False
        self._start_afresh()

    def call(self, request: Request) -> Any:
        if self._process != os.getpid():  # a fork must not share sockets or receipts
            self._start_afresh()
        try:
            line = self._idle.pop()
        except IndexError:
            line = _Line()
        try:
            return self._persist(line.with_receipt(request), line)
        finally:
            self._idle.append(line)

    def close(self) -> None:
        for line in list(self._idle):
            line.hang_up()
        self._http.clear()

    def _start_afresh(self) -> None:
        self._idle: deque[_Line] = deque()
        self._http = urllib3.PoolManager(
            maxsize=64, retries=False, timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=None)
        )
        self._process = os.getpid()

    def _persist(self, request: Request, line: _Line) -> Any:
        """Send a request until it is answered, or the server has been away too long."""
        pause, deadline = 0.0, None
        while True:
            try:
                reply = self._send(request, line)
            except (errors.Unavailable, *_NETWORK_ERRORS) as error:
                patient = deadline is None or time.monotonic() < deadline
                deadline = deadline or time.monotonic() + self._patience
                safe = request.call.repeatable or isinstance(error, _NEVER_SENT)
                # A server that has never answered is more likely a wrong address than a restart.
                known = self._reached or isinstance(error, errors.Unavailable)
                if not (safe and known and patient):
                    if isinstance(error, errors.Unavailable):
                        raise
                    raise errors.Unavailable(f"no answer from {self._url}: {error}") from error
                time.sleep(max(pause, getattr(error, "retry_after", 0.0)))
                pause = min(2 * pause + 0.02, 0.5)
            else:
                self._reached = True
                return reply

    def _send(self, request: Request, line: _Line) -> Any:
        if self._websocket and (request.call.step or request.call.name == "routes"):
            frame = {"call": request.call.name, "body": request.body, "ahead": request.ahead}
            if len(packed := wire.to_msgpack(frame)) <= _SOCKET_BYTES:
                return self._over_socket(request, packed, line)
        for batch in request.ahead or ():
            self._over_http(Request(CALLS["observe"], request.name, body=batch))
        return self._over_http(request)

    def _over_socket(self, request: Request, frame: bytes, line: _Line) -> Any:
        socket = line.sockets.pop(request.name, None)
        if socket is None:
            address = f"ws{self._url.removeprefix('http')}/v1/maps/{_segment(request.name)}/stream"
            socket = Socket(address, self._headers)
        try:
            answer = wire.from_msgpack(socket.exchange(frame))
        except BaseException:  # after Ctrl-C too, the next request must not get this one's reply
            socket.close()
            raise
        if time.monotonic() - socket.opened < _SOCKET_SECONDS:
            line.sockets[request.name] = socket
        else:
            socket.close()
        if len(line.sockets) > 8:
            line.sockets.pop(next(iter(line.sockets))).close()
        if "detail" in answer:
            raise errors.from_status(answer["status"], answer["detail"])
        return validator(request.call.reply)(answer["reply"])

    def _over_http(self, request: Request) -> Any:
        call, body, media_type = request.call, None, wire.MSGPACK
        if call.body is Document:
            body, media_type = request.body.content, request.body.media_type
        elif call.body and call.method != "GET":
            body = wire.to_msgpack(request.body)
        if body and len(body) > limits.BODY_BYTES:
            raise errors.TooLarge(f"a request may have at most {limits.BODY_BYTES:,} bytes")
        headers = {**self._headers, "Accept": wire.MSGPACK, "Content-Type": media_type}
        url = self._url + address_of(request)
        response = self._http.request(call.method, url, body=body, headers=headers, redirect=False)
        if response.status != 200:
            raise refusal(response.status, response.data, response.headers)
        if call.reply is Document:
            return Document(content=response.data, media_type=response.headers["Content-Type"])
        return validator(call.reply)(wire.from_msgpack(response.data))


def address_of(request: Request) -> str:
    """Its path, and the query string in which a GET carries its body."""
    call, item = request.call, "" if request.item is None else _segment(request.item)
    name = _segment(request.name) if "{name}" in call.path else ""
    path = call.path.format(name=name, goal=item, zone=item)
    if call.body and call.method == "GET":
        return f"{path}?{urlencode({k: v for k, v in request.body.items() if v is not None})}"
    return path


def _segment(name: str) -> str:
    return quote(parse(Name, name, "name"))
