import json
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from benchmarks.servers import Missing
from trodden_service.experiments.game_world.floors import Floors
from trodden_service.experiments.game_world.level import NO_SECTOR, Level


@pytest.fixture
def engine():
    if not find_spec("vizdoom"):
        raise Missing("vizdoom is not installed")


def two_rooms(rise):
    """Squares of side 200, side by side. The one at x > 200 has the higher floor."""
    ring = np.array([[0, 0], [0, 200], [200, 200], [400, 200], [400, 0], [200, 0]], float)
    lines = np.array([*zip(ring, np.roll(ring, -1, axis=0), strict=True), (ring[2], ring[5])])
    beside = np.array([*((room, NO_SECTOR) for room in (0, 0, 1, 1, 1, 0)), (0, 1)])
    sectors = np.array([(0, 200), (rise, 200)], [("floor", int), ("ceiling", int)])
    return SimpleNamespace(lines=lines, beside=beside, sectors=sectors)


@pytest.mark.parametrize(("rise", "is_ledge"), [(0, False), (24, False), (25, True), (100, True)])
def test_a_rise_of_more_than_a_step_is_a_ledge_only_on_the_way_up(rise, is_ledge):
    floors = Floors(two_rooms(rise))
    up = np.array([[100, 100, 0], [180, 100, rise / 2], [300, 120, rise]])
    assert floors.climbs_a_ledge(up) == is_ledge
    assert floors.climbs_a_ledge(up[::2]) == is_ledge
    assert not floors.climbs_a_ledge(up[::-1])


def test_the_judges_floors_are_where_the_engine_stands_a_player(engine, tmp_path):
    from trodden_service.experiments.game_world.bot import Bot

    level = Level("MAP01")
    level.write(tmp_path / "level.wad")
    floors = Floors(level)
    left, right, bottom, _ = floors.extent
    side = (right - left) / len(floors.heights)
    cells = np.random.default_rng(0).choice(np.argwhere(np.isfinite(floors.heights)), 100)
    agree = 0
    with Bot(tmp_path / "level.wad", "MAP01") as bot:
        for cell in cells:
            bot.put((cell + 0.5) * side + (left, bottom))
            agree += bot.position[2] == floors.heights[*cell]
    assert agree >= 85  # the rest touch a wall, or are within a cell of another floor


def test_a_quick_run_reaches_most_goals_and_climbs_no_ledge(engine, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("reproduce", "game-world", "--out", "out", "--quick", "--workers", 1).status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    pictures = [np.asarray(Image.open(path).convert("L")) for path in tmp_path.glob("out/*.png")]
    assert len(pictures) == 3
    assert all(picture.std() > 10 for picture in pictures)
    numbers = json.loads((tmp_path / "out" / "game-world.json").read_text())
    assert numbers["networks"]["12"]["no links"]["one_way_edges"] > 0

    def total(measure):
        return sum(errands[measure] for errands in numbers["errands"].values())

    assert total("reached") >= 2 / 3 * total("goals")  # on a 24th of the full exploration
    assert total("plans_that_climb_a_ledge") == 0 < total("plans_that_would_in_reverse")


def test_without_vizdoom_the_command_says_what_to_install(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "vizdoom", None)
    outcome = cli("reproduce", "game-world", "--out", tmp_path, "--quick")
    assert outcome.status != 0
    assert "pip install vizdoom" in outcome.err
