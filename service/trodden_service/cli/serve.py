"""`trodden serve`"""

import gc
from collections.abc import Callable
from typing import Annotated

import typer

ServedDb = Annotated[
    str, typer.Option("--db", envvar="TRODDEN_DB", help="An SQLite file or a postgresql:// URL.")
]
Host = Annotated[
    str, typer.Option(help="The address to listen on. Beyond loopback, set $TRODDEN_TOKEN.")
]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def run(db: ServedDb = "trodden.db", host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve the maps in a database, which is created if it does not exist."""
    start(db, host, port)


def start(db: str, host: str, port: int, on_ready: Callable[[str], object] | None = None) -> None:
    gc.disable()  # until the server is ready: collecting would take a fifth of the start
    from trodden_service.api.server import serve

    serve(db, host, port, on_ready)
