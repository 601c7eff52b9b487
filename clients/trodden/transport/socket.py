"""A WebSocket for one request at a time.

The library's blocking client reads in a thread of its own, which doubles the cost of a round trip,
so this one drives the library's protocol on a plain socket.
"""

import selectors
import socket
import ssl
import time

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.http11 import Response
from websockets.uri import parse_uri

from trodden.protocol import polling
from trodden.transport.refusal import refusal

CONNECT_SECONDS = 5.0
_SILENCE_SECONDS = 30.0  # a live server keeps sending pings, however long a call takes


class Socket:
    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self.opened = time.monotonic()
        address = parse_uri(url)
        self._protocol = ClientProtocol(address, max_size=None)
        self._replies_are_prompt = False
        self._socket = socket.create_connection((address.host, address.port), CONNECT_SECONDS)
        self._watcher = selectors.DefaultSelector()
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._socket.settimeout(_SILENCE_SECONDS)
            if address.secure:
                context = ssl.create_default_context()
                self._socket = context.wrap_socket(self._socket, server_hostname=address.host)
            self._watcher.register(self._socket, selectors.EVENT_READ)
            self._shake_hands(headers)
        except BaseException:
            self.close()
            raise

    def exchange(self, message: bytes) -> bytes:
        self._protocol.send_binary(message)
        parts = []
        while True:
            for frame in self._events():
                assert isinstance(frame, Frame)
                if frame.opcode in (Opcode.BINARY, Opcode.CONT):
                    parts.append(frame.data)
                    if frame.fin:
                        return b"".join(parts)

    def close(self) -> None:
        self._watcher.close()
        self._socket.close()

    def _shake_hands(self, headers: dict[str, str]) -> None:
        request = self._protocol.connect()
        request.headers.update(headers)
        self._protocol.send_request(request)
        while not (events := self._events()):
            pass
        response = events[0]
        assert isinstance(response, Response)
        if response.status_code != 101:
            raise refusal(response.status_code, bytes(response.body), response.headers)

    def _events(self) -> list[object]:
        """Send what is waiting, answers to pings included, then wait for more to arrive."""
        self._socket.sendall(b"".join(self._protocol.data_to_send()))
        soon = time.perf_counter() + polling.SECONDS
        while self._replies_are_prompt and polling.keep_polling(soon):
            if self._watcher.select(0):
                break
        data = self._socket.recv(2**16)
        self._replies_are_prompt = time.perf_counter() < soon
        if not data:
            raise EOFError("the connection was closed")
        self._protocol.receive_data(data)
        return list(self._protocol.events_received())
