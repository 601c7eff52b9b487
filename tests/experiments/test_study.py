import json
import math

import numpy as np
import pytest

from trodden_service.experiments.study import Study


def test_parallel_results_come_back_in_order_and_errors_are_raised(tmp_path):
    study = Study("trial", tmp_path, quick=True, workers=2)
    jobs = [60_000, 3, 4, 5]  # the first ends last
    assert study.each("Factorials", math.factorial, jobs) == [math.factorial(job) for job in jobs]
    with pytest.raises(ValueError, match="negative"):
        study.each("Factorials", math.factorial, [1, -1])


def test_numbers_gather_in_one_json_file(tmp_path):
    study = Study("trial", tmp_path, quick=True, workers=1)
    study.record("curve", np.array([1.0, np.nan]))
    study.record("by_radius", {0.5: np.int64(3)})
    (path,) = study.files
    assert json.loads(path.read_text()) == {"curve": [1, None], "by_radius": {"0.5": 3}}
