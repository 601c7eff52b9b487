"""Who may read, and who may write. Every request passes here before its body is read."""

import re
from collections.abc import Mapping
from hmac import compare_digest
from ipaddress import ip_address
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send

from trodden.errors import Forbidden, Unauthorized
from trodden_service.api.monitor import Monitor
from trodden_service.api.responses import error_response
from trodden_service.api.settings import Settings

# The pages that hold no data. Any other path, known or not, is guarded.
_PUBLIC = re.compile(r"/|/healthz|/openapi\.json|/docs|/(docs|viewer)/.*")
_HOST = re.compile(r"(?:\[(?P<v6>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
_MAY_WRITE = "trodden.may_write"


def may_write(connection: Mapping[str, Any]) -> bool:
    return bool(connection[_MAY_WRITE])


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return False


class Gate:
    """ASGI middleware, for HTTP and for the WebSocket handshake."""

    def __init__(self, app: ASGIApp, settings: Settings, monitor: Monitor) -> None:
        self._app = app
        self._settings = settings
        self._monitor = monitor
        self._last_host: bytes | None = None  # that was allowed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and not _PUBLIC.fullmatch(scope["path"]):
            try:
                scope[_MAY_WRITE] = self.admit(dict(scope["headers"]))
            except (Unauthorized, Forbidden) as error:
                self._monitor.refused(error)
                app = error_response(error)
        await app(scope, receive, send)

    def admit(self, headers: dict[bytes, bytes]) -> bool:
        """Return whether the request may write, or raise if it may not even read."""
        settings = self._settings
        if settings.token is None:
            self._refuse_other_sites(headers)
            return True
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer":
            raise Unauthorized(
                "this server needs a token: send `Authorization: Bearer`, or set TRODDEN_TOKEN"
            )
        for token in (settings.token, settings.read_token):
            if token and compare_digest(given.strip(), token.get_secret_value().encode()):
                return token is settings.token
        raise Unauthorized("the token is wrong")

    def _refuse_other_sites(self, headers: dict[bytes, bytes]) -> None:
        """Any page in the user's browser can reach loopback, but cannot forge these headers."""
        host = headers.get(b"host", b"localhost").lower()
        if host != self._last_host:
            if not self._is_ours(host.decode("latin-1")):  # as after DNS rebinding
                raise Forbidden(
                    "with no token, the Host must be localhost or a loopback address: "
                    "set TRODDEN_TOKEN, or add the host to TRODDEN_ALLOWED_HOSTS"
                )
            self._last_host = host
        origin = headers.get(b"origin")
        # An image or a script is fetched with no Origin.
        foreign = headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin")
        if foreign or (origin is not None and origin.lower().partition(b"://")[2] != host):
            raise Forbidden("with no token, the pages of other sites may not use this server")

    def _is_ours(self, host: str) -> bool:
        parts = _HOST.fullmatch(host)
        name = (parts["v6"] or parts["name"]) if parts else ""
        allowed = self._settings.allowed_hosts
        return name == "localhost" or is_loopback(name) or not allowed.isdisjoint((name, host))
