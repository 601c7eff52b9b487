import json

import numpy as np
from matplotlib.path import Path
from PIL import Image

from trodden.gym import T_WALLS
from trodden_service.experiments.small_world.walk import random_walk


def test_the_walk_covers_the_square_but_never_enters_the_t():
    walk = random_walk(np.random.default_rng(0), stride=0.01, steps=50_000)
    steps = np.linalg.norm(np.diff(walk, axis=0), axis=1)
    np.testing.assert_allclose(steps[steps > 0], 0.01)
    assert ((walk > 0) & (walk < 1)).all()
    assert not Path(T_WALLS[:, 0]).contains_points((walk[1:] + walk[:-1]) / 2).any()
    assert np.histogram2d(*walk.T, bins=5, range=[(0, 1), (0, 1)])[0].min() > 500


def test_a_quick_run_shows_that_long_links_shorten_paths_and_learning(cli, tmp_path):
    assert cli("reproduce", "small-world", "--out", tmp_path, "--quick", "--workers", 1).status == 0
    pictures = [np.asarray(Image.open(path).convert("L")) for path in tmp_path.glob("*.png")]
    assert len(pictures) == 4
    assert all(picture.std() > 10 for picture in pictures)
    finest = json.loads((tmp_path / "small-world.json").read_text())["radii"]["0.025"]
    hops = {name: network["mean_hops"]["median"] for name, network in finest["networks"].items()}
    assert hops["no links"] > hops["Model 1"] > hops["Model 2"]
    halves = {name: learner["half_way"] for name, learner in finest["learners"].items()}
    assert halves["no links"] > halves["Model 1"] > halves["Model 2"] > halves["planner"]
