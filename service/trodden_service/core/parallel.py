"""Splitting a batch over the cores, for kernels that release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[slice], None], rows: int, rows_per_thread: int) -> None:
    """Call `work` on slices that cover the rows once.

    Starting a thread takes about 0.1 ms, so `rows_per_thread`, the least that one is given,
    should be a millisecond of work.
    """
    threads = min(CORES, rows // max(rows_per_thread, 1))
    if threads < 2:
        work(slice(0, rows))
        return
    cuts = [rows * thread // threads for thread in range(threads + 1)]
    own, *others = (slice(start, stop) for start, stop in pairwise(cuts))
    with ThreadPoolExecutor(len(others)) as pool:
        pending = [pool.submit(work, part) for part in others]
        work(own)
        for future in pending:
            future.result()
