import numpy as np
import pytest
from scipy.spatial.distance import cdist

from trodden_service.core.scan import Scanner

rng = np.random.default_rng(0)
CASES = {
    "64 dimensions": (rng.normal(size=(5000, 64)), rng.normal(size=(200, 64))),
    "few queries": (rng.normal(size=(300, 5)), rng.normal(size=(3, 5))),
    "far from the origin": (5e9 + rng.random((900, 3)), 5e9 + rng.random((50, 3))),
    "finer than float32": (
        np.vstack([rng.random((500, 4)) * 1e-6, np.full((500, 4), 1e3)]),
        rng.random((50, 4)) * 1e-6,
    ),
    "ties": (rng.integers(3, size=(5000, 4)) * 1.0, rng.integers(3, size=(50, 4)) * 1.0),
    "one place": (np.ones((100, 2)), rng.random((20, 2))),
    "beyond float32": (rng.random((100, 2)) * 1e-30, rng.normal(size=(20, 2)) * 1e15),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("k", [1, 7, 90])
@pytest.mark.parametrize("case", CASES)
def test_scan_agrees_with_sorting_every_distance(case, k):
    points, queries = CASES[case]
    every = cdist(queries, points)
    expected = np.argsort(every, axis=1, kind="stable")[:, :k]
    ids, distances = Scanner(points).nearest(queries, k)
    np.testing.assert_array_equal(ids, expected)
    np.testing.assert_allclose(distances, np.take_along_axis(every, expected, 1), rtol=1e-13)


@pytest.mark.parametrize("points", [0, 2])
def test_missing_neighbours_are_infinitely_far(points):
    ids, distances = Scanner(np.zeros((points, 3))).nearest(np.ones((20, 3)), 4)
    assert (ids[:, :points] == np.arange(points)).all()
    assert (ids[:, points:] == -1).all()
    assert np.isinf(distances[:, points:]).all()
