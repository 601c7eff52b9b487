import sys

import pytest

import trodden

MODULE = """
import gymnasium
gymnasium.register("Mine-v0", "gymnasium.envs.classic_control:PendulumEnv", max_episode_steps=5)
"""


def test_training_beats_chance_and_a_later_run_finds_the_map(cli, tmp_path):
    common = "train", "CartPole-v1", "--episodes", 2, "--db", tmp_path / "maps.db", "--json"
    trained = cli(*common, "--steps", 500).json
    assert (trained["map"], trained["kind"]) == ("CartPole-v1", "control")
    assert trained["mean_return"] > 50
    assert cli(*common, "--steps", 0).json["returns"] == trained["returns"]


def test_a_lattice_on_a_server_fits_its_schedule_to_the_steps(cli, server, name):
    options = "--kind", "dsom", "--steps", 50, "--episodes", 0, "--map", name, "--url", server.url
    assert cli("train", "MountainCar-v0", *options).status == 0
    with trodden.connect(server.url) as world:
        assert world.map(name).spec.schedule.observations == 50
        world.map(name).delete()


def test_an_environment_can_come_from_a_module_in_the_current_folder(cli, tmp_path, monkeypatch):
    (tmp_path / "my_worlds.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    result = cli("train", "my_worlds:Mine-v0", "--steps", 20, "--db", "maps.db", "--json").json
    assert (result["map"], result["training_episodes"]) == ("my_worlds-Mine-v0", 4)


@pytest.mark.parametrize(
    ("env_id", "cause"),
    [("FrozenLake-v1", "Discrete(16)"), ("Nowhere-v0", "Nowhere"), ("absent:Id-v0", "absent")],
)
def test_an_unusable_environment_is_explained(cli, tmp_path, env_id, cause):
    outcome = cli("train", env_id, "--db", tmp_path / "maps.db")
    assert outcome.status == 1
    assert cause in outcome.err
