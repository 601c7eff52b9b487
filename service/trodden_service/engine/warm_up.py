"""Loading every kernel before the first call. Run as a program, it fills the cache."""

import gc
import logging
import os
import subprocess
import sys
from collections.abc import Iterable

from numba.core import event

from trodden.protocol.lattice import SomSpec
from trodden_service.core import cache
from trodden_service.kinds import KINDS, model_class

log = logging.getLogger(__name__)


def warm_up() -> None:
    """If the slowest kind has to be compiled, another process compiles the rest meanwhile."""
    slowest, *others = KINDS
    assistant = _Assistant(others)
    with event.install_listener("numba:compile", assistant):
        try:
            model_class(slowest).warm_up()
            if assistant.process:
                assistant.process.wait()
        finally:
            if assistant.process:
                assistant.process.kill()
    for kind in others:
        model_class(kind).warm_up()


class _Assistant(event.Listener):  # type: ignore[misc]
    """Starts when Numba first compiles, which it does only for what the cache lacks."""

    def __init__(self, kinds: list[str]) -> None:
        self._kinds = kinds
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: object) -> None:
        if self.process is None:
            gc.enable()  # the compiler leaves much behind
            log.info("Compiling the kernels into %s. That takes half a minute, once", cache.root())
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *self._kinds],
                env=os.environ | {"TRODDEN_CACHE": str(cache.root())},
                stderr=subprocess.DEVNULL,  # whatever fails there is tried again here
            )

    def on_end(self, _: object) -> None:
        pass


def _fill_cache(kinds: Iterable[str]) -> None:
    from trodden_service.metrics import graph_stats  # which a server imports on first use

    for kind in kinds:
        model_class(kind).warm_up()
    graph_stats(*model_class("som")(SomSpec(dim=1, low=[0], high=[1]), {}).graph())


if __name__ == "__main__":
    _fill_cache(sys.argv[1:] or KINDS)
