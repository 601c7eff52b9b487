import threading

import numpy as np
import pytest

from trodden_service.core import parallel


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "CORES", 3)


@pytest.mark.parametrize(("rows", "slices"), [(0, 1), (19, 1), (20, 2), (1000, 3)])
def test_every_row_is_done_once(rows, slices):
    parts = []
    parallel.in_parallel(parts.append, rows, rows_per_thread=10)
    assert len(parts) == slices
    assert sorted(np.concatenate([np.arange(rows)[part] for part in parts])) == list(range(rows))


def test_an_error_in_another_thread_reaches_the_caller():
    caller, has_started = threading.get_ident(), threading.Event()

    def work(_):
        if threading.get_ident() != caller:
            has_started.set()
            raise ZeroDivisionError
        assert has_started.wait(30)

    with pytest.raises(ZeroDivisionError):
        parallel.in_parallel(work, 100, rows_per_thread=10)
