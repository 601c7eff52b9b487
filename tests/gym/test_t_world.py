import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from matplotlib.path import Path

from trodden import InvalidInput
from trodden.gym import T_WALLS, TWorld, Waypoints


@pytest.mark.filterwarnings("error")
def test_it_passes_the_checker():
    check_env(gymnasium.make("TWorld-v0").unwrapped)


def test_no_start_or_step_enters_the_obstacle():
    env, seen = TWorld(step_size=0.2), []
    env.action_space.seed(0)
    for seed in range(200):
        seen += [
            env.reset(seed=seed)[0],
            *(env.step(env.action_space.sample())[0] for _ in "12345"),
        ]
    assert not Path(T_WALLS[:, 0]).contains_points(seen).any()
    assert np.min(seen) >= 0
    assert np.max(seen) <= 1
    with pytest.raises(InvalidInput, match="free space"):
        env.reset(options={"start": (0.5, 0.5)})


def test_a_waypoint_is_driven_to_until_a_wall_or_the_end():
    env = Waypoints(gymnasium.make("TWorld-v0"), reach=0.004)
    env.reset(options={"start": (0.105, 0.1)})
    position, *_, info = env.step([0.105, 0.5])
    assert (position, info) == (pytest.approx([0.105, 0.5]), {"steps": 40, "arrived": True})
    position, *_, info = env.step([0.9, 0.5])
    assert (position, info["arrived"]) == (pytest.approx([0.445, 0.5]), False)
    with pytest.raises(InvalidInput, match="2 finite"):
        env.step([np.nan, 0])
    env.reset(options={"start": (0.95, 0.5)})
    position, reward, terminated, *_ = env.step([0.95, 1])
    assert (reward, terminated) == (100, True)
    assert position[1] < 0.92


def test_waypoints_can_be_made_again_from_their_spec():
    env = gymnasium.make(Waypoints(gymnasium.make("TWorld-v0"), reach=0.01).spec)
    assert env.action_space == env.observation_space
