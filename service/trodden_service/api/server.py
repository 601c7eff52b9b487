"""Running the web application."""

import gc
import logging
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from trodden.errors import InvalidInput
from trodden.protocol import limits
from trodden_service.api.access import is_loopback
from trodden_service.api.app import create_app
from trodden_service.api.settings import Settings, read_settings
from trodden_service.engine.engine import Engine
from trodden_service.engine.warm_up import warm_up

log = logging.getLogger(__name__)

DRAIN_SECONDS = 8  # Docker waits 10


def serve(db: str, host: str, port: int, on_ready: Callable[[str], object] | None = None) -> None:
    """Serve until a signal comes. `on_ready` gets the URL, and must not block."""
    settings = read_settings()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("trodden_service").setLevel(settings.log_level.upper())
    with _listen(host, port, settings) as listener:
        engine = Engine(db)
        warm_up()
        config = _config(engine, settings)
        gc.freeze()  # or each full collection would walk all that Numba has loaded
        gc.enable()
        sys.setswitchinterval(0.001)  # a commit waits for the GIL several times
        server = uvicorn.Server(config)
        # Uvicorn passes a signal on after its drain, which by default would be a failure.
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, server.handle_exit)
        listener.listen(config.backlog)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        access = "with a token" if settings.token else "with no token, to this machine only"
        log.info("Serving %s at %s (%s)", engine.store.database.name, url, access)
        if on_ready:
            on_ready(url)
        server.run([listener])
    log.info("Stopped")


def _config(engine: Engine, settings: Settings) -> uvicorn.Config:
    config = uvicorn.Config(
        create_app(engine, settings),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
        ws="websockets-sansio",
        ws_max_size=limits.FRAME_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=0.5,  # so that a client or proxy can tell a slow call from a dead host
        ws_ping_timeout=limits.SILENT_SECONDS,  # An idle blocking client misses it, and reconnects.
    )
    config.load()
    return config


def _listen(host: str, port: int, settings: Settings) -> socket.socket:
    """Take the port before the slow work, but refuse connections until that is done."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    try:
        address = socket.getaddrinfo(host, port, listener.family)[0][4]
        if not (settings.token or is_loopback(str(address[0]))):
            raise PermissionError(0, "other machines could reach it, so set TRODDEN_TOKEN first")
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise InvalidInput(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener
