"""How Trodden compiles: one set of Numba options, and a cache that cannot go stale."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from trodden_service.core.cache import folder_for
from trodden_service.core.linking import linked_helper, shared_helper

Function = TypeVar("Function", bound=Callable[..., Any])

_CORE = Path(__file__).parent
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Counting references to every array of a NamedTuple, at every call, costs more than most helpers
# do. Without Numba's runtime there is no counting, but a function cannot allocate.
_UNCOUNTED = {"_nrt": False}
_HELPER = {"nopython": True, **_OPTIONS, **_UNCOUNTED}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and may allocate."""
    return _cached(function)


def lean_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and that works only in the arrays it is given."""
    return _cached(function, **_UNCOUNTED)


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls. It cannot allocate or return arrays."""
    # Unless told, Numba inherits this option from whichever caller it happens to compile first.
    return cast(Function, linked_helper(function, _HELPER | {"forceinline": False}))


def shared(function: Function) -> Function:
    """Compile a large helper that many kernels call, once for them all."""
    return cast(Function, shared_helper(_cached(function, forceinline=False, **_UNCOUNTED)))


def inline(function: Function) -> Function:
    """Compile a small helper into each of its callers."""
    return cast(Function, linked_helper(function, _HELPER | {"forceinline": True}))


def _cached(function: Function, **options: bool) -> Function:
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder(Path(function.__code__.co_filename).parent))
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


@cache
def _cache_folder(package: Path) -> Path:
    """Numba watches only a kernel's own file, so name the folder for all that it can import."""
    digest = hashlib.sha256(f"bounds checked: {numba.config.BOUNDSCHECK}".encode())
    for source in sorted({*_CORE.glob("*.py"), *package.glob("*.py")}):
        digest.update(source.read_bytes())
    return folder_for(package.name, digest.hexdigest())
