"""Where compiled kernels are kept."""

import atexit
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

log = logging.getLogger(__name__)

UNUSED_DAYS = 30


def folder_for(package: str, digest: str) -> Path:
    """A folder that can be written, for one version of one package's kernels."""
    folder = root() / f"{package}-{digest[:16]}"
    with suppress(OSError):
        if folder.exists():
            os.utime(folder)
        else:
            _prune(root().glob(f"{package}-{'[0-9a-f]' * 16}"))
    return folder


@cache
def root() -> Path:
    """Numba refuses a folder that it cannot write, and falls back on one that can go stale."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    wanted = Path(os.environ.get("TRODDEN_CACHE") or Path(user_cache, "trodden"))
    try:
        wanted.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=wanted).close()
    except OSError as error:
        return _stand_in(wanted, error)
    return wanted


def _stand_in(unwritable: Path, error: OSError) -> Path:
    spare = Path(tempfile.mkdtemp(prefix="trodden-kernels-"))
    atexit.register(shutil.rmtree, spare, ignore_errors=True)
    kernels = list(unwritable.glob("*/*/*.nb[ic]"))  # as a read-only image may bring
    for file in kernels:
        copy = spare / file.relative_to(unwritable)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            shutil.copyfile(file, copy)
    if not kernels:
        log.warning(
            "Cannot write to %s (%s), so kernels are compiled again at every start. "
            "Set TRODDEN_CACHE to a folder that can be written",
            unwritable,
            error.strerror,
        )
    return spare


def _prune(folders: Iterable[Path]) -> None:
    """By age alone, since other installations may share the cache."""
    for folder in folders:
        if time.time() - folder.stat().st_mtime > UNUSED_DAYS * 86400:
            shutil.rmtree(folder, ignore_errors=True)
