import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_maze_is_crossed_both_ways():
    names = runpy.run_path(str(EXAMPLES / "maze.py"))
    assert names["short"].outcome == names["long"].outcome == "arrived"
    assert names["long"].steps * 0.03 > 1.3  # no way over the top is shorter


def test_the_fleet_finds_a_way_round_the_stem():
    route = runpy.run_path(str(EXAMPLES / "record_fleet.py"))["route"]
    assert 0.7 < route.length < 1.5
