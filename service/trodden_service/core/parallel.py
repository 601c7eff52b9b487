"""Splitting a batch over the cores, for kernels that release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[slice], None], rows: int, rows_per_thread: int) -> None:
    """Call `work` on slices that cover the rows once.

    Waking a thread takes about 0.1 ms, so `rows_per_thread`, the least that one is given,
    should be a millisecond of work.
    """
    threads = min(CORES, rows // max(rows_per_thread, 1))
    if threads < 2:
        work(slice(0, rows))
        return
    cuts = [rows * thread // threads for thread in range(threads + 1)]
    own, *others = (slice(start, stop) for start, stop in pairwise(cuts))
    pending = [_pool(os.getpid()).submit(work, part) for part in others]
    work(own)
    for future, part in zip(pending, others, strict=True):
        if future.cancel():  # the pool is busy with another map's batch
            work(part)
        else:
            future.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Kept, since a new thread starts on its parent's core. A forked process needs its own."""
    return ThreadPoolExecutor(CORES - 1, thread_name_prefix="trodden-batch")
