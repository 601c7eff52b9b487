"""Loading every kernel before the first call. Run as a program, it fills the cache."""

import gc
import logging
import os
import subprocess
import sys
from collections.abc import Callable

from numba.core import event

from trodden_service.core import cache
from trodden_service.kinds import KINDS, model_class
from trodden_service.metrics import sweeps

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
    of_kinds = [part for kind in KINDS for part in model_class(kind).warm_up_parts()]
    return [*of_kinds, sweeps.warm_up]


class _Assistant(event.Listener):  # type: ignore[misc]
    """Starts when Numba first compiles, which it does only for what the cache lacks."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: object) -> None:
        if self.process is None:
            gc.freeze()
            gc.enable()  # the compiler leaves much behind
            log.info("Compiling the kernels into %s. That takes half a minute, once", cache.root())
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __spec__.name, "--backwards"],
                env=os.environ | {"TRODDEN_CACHE": str(cache.root())},
                stderr=subprocess.DEVNULL,  # whatever fails there is tried again here
            )

    def on_end(self, _: object) -> None:
        pass


if __name__ == "__main__":
    if "--backwards" in sys.argv:
        gc.disable()
        for part in reversed(_parts()):
            part()
    else:
        warm_up()
