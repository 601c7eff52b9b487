"""A real server for the bots to stream to."""

import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait
from pathlib import Path

from trodden import Unavailable
from trodden_service.api.server import serve


@contextmanager
def served(db: Path) -> Iterator[str]:
    """Serve a database from another process, on a free port of this machine. Yield the URL."""
    context = multiprocessing.get_context("spawn")
    ready, announce = context.Pipe(duplex=False)
    process = context.Process(target=serve, args=(str(db), "127.0.0.1", 0, announce.send))
    process.start()
    try:
        if ready not in wait([ready, process.sentinel]):
            raise Unavailable("the experiment's server did not start")
        yield ready.recv()
    finally:
        process.terminate()
        process.join()
