import runpy
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[2] / "examples" / "cart_pole.py"


def test_the_pole_stays_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert np.mean(runpy.run_path(str(EXAMPLE))["returns"]) > 200
