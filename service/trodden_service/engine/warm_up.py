"""Loading every kernel before the first call. Run as a program, it fills the cache."""

import gc
import logging
import os
import subprocess
import sys
from collections.abc import Callable

from numba.core import event

from trodden.protocol.lattice import SomSpec
from trodden_service.core import cache
from trodden_service.kinds import KINDS, model_class

log = logging.getLogger(__name__)


def warm_up() -> None:
    """If there is compiling to do, another process starts on it from the other end."""
    assistant = _Assistant()
    with event.install_listener("numba:compile", assistant):
        try:
            for part in _parts():
                part()
        finally:
            if assistant.process:
                assistant.process.kill()
                assistant.process.wait()


def _parts() -> list[Callable[[], None]]:
    return [part for kind in KINDS for part in model_class(kind).warm_up_parts()]


class _Assistant(event.Listener):  # type: ignore[misc]
    """Starts when Numba first compiles, which it does only for what the cache lacks."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: object) -> None:
        if self.process is None:
            gc.enable()  # the compiler leaves much behind
            log.info("Compiling the kernels into %s. That takes half a minute, once", cache.root())
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, "--backwards"],
                env=os.environ | {"TRODDEN_CACHE": str(cache.root())},
                stderr=subprocess.DEVNULL,  # whatever fails there is tried again here
            )

    def on_end(self, _: object) -> None:
        pass


def _fill_cache() -> None:
    from trodden_service.metrics import graph_stats  # which a server imports on first use

    warm_up()
    graph_stats(*model_class("som")(SomSpec(dim=1, low=[0], high=[1]), {}).graph())


if __name__ == "__main__":
    if "--backwards" in sys.argv:
        for part in reversed(_parts()):
            part()
    else:
        _fill_cache()
