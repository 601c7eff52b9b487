"""Running the web application."""

import gc
import logging
import socket
import sys
from collections.abc import Callable

import uvicorn

from trodden.errors import InvalidInput
from trodden_service.api.app import create_app
from trodden_service.engine.engine import Engine
from trodden_service.kinds import KINDS, model_class

log = logging.getLogger(__name__)


def serve(db: str, host: str, port: int, on_ready: Callable[[str], object] | None = None) -> None:
    """Serve until a signal comes. `on_ready` gets the URL, and must not block."""
    with _listen(host, port) as listener:
        engine = Engine(db)
        for kind in KINDS:
            log.info("Loading the kernels for %s maps (the first start compiles them)", kind)
            model_class(kind).warm_up()
        config = uvicorn.Config(
            create_app(engine),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="websockets-sansio",
            ws_per_message_deflate=False,
            ws_ping_interval=0.5,  # so that a client or proxy can tell a slow call from a dead host
            ws_ping_timeout=60.0,  # An idle blocking client does not answer. It reconnects.
        )
        config.load()
        gc.freeze()  # or each full collection would walk all that Numba has loaded
        sys.setswitchinterval(0.001)  # a commit waits for the GIL several times
        listener.listen(config.backlog)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("Serving %s at %s", engine.store.database.name, url)
        if on_ready:
            on_ready(url)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Take the port before the slow work, but refuse connections until that is done."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InvalidInput(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener
