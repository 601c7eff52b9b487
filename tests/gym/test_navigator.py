import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Dict

import trodden
from trodden.gym import T_WALLS, Navigator, TWorld

LEFT, RIGHT = (0.3, 0.3), (0.7, 0.3)
UNDER, OVER = [[0.5, -1], [0.5, 0.2]], [[0.5, 0.75], [0.5, 2]]  # each closes one way round the T
SPEC = {"dim": 2, "radius": 0.1}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with trodden.connect(tmp_path_factory.mktemp("explored") / "maps.db") as world:
        floor = world.create_map("floor", **SPEC)
        navigator = Navigator(gymnasium.make("TWorld-v0", step_size=0.025), floor)
        assert navigator.explore(20_000, options={"start": LEFT}).outcome == "explored"
        return floor.archive()


@pytest.fixture
def floor(embedded, archive):
    return embedded.restore_map("floor", archive)


def under_way(floor, env, **options):
    navigator = Navigator(env, floor, **options)
    navigator.reset(options={"start": LEFT})
    assert navigator.go_to(RIGHT, steps=3).outcome == "timeout"
    return navigator


def test_any_goal_is_reached_and_clipped_corners_close_nothing(floor):
    navigator, goals = Navigator(TWorld(0.02), floor), TWorld()
    for seed in range(30):
        navigator.reset(seed=seed)
        goal, _ = goals.reset(seed=100 + seed)
        trip = navigator.go_to(goal, steps=500)
        assert trip.outcome == "terminated" or np.hypot(*navigator.position - goal) <= 0.025
    assert not floor.zones()


@pytest.mark.parametrize(("walls", "outcome"), [([UNDER], "arrived"), ([UNDER, OVER], "no way")])
def test_a_corridor_closes_without_a_word_to_the_map(floor, walls, outcome):
    env = TWorld(0.02)
    navigator = under_way(floor, env)
    env.walls = [*T_WALLS, *walls]
    assert navigator.go_to(RIGHT, steps=5000).outcome == outcome
    assert set(navigator.closed) == set(floor.zones()) != set()
    assert navigator.go_to(LEFT, steps=5000).outcome == "arrived"  # it has not walled itself in


@pytest.mark.parametrize(("top", "outcome"), [(0.3, "arrived"), (2, "no way")])
def test_a_zone_closes_in_mid_run(floor, top, outcome):
    seen = []

    def controller(position, offset):
        seen.append(position)
        if len(seen) == 2:
            floor.set_zone("spill", box={"low": [0.49, -1], "high": [0.51, top]})
        return offset / 0.02

    navigator = Navigator(TWorld(0.02), floor, controller)
    navigator.reset(options={"start": (0.1, 0.1)})
    assert navigator.go_to((0.9, 0.1), steps=1000).outcome == outcome
    assert all(y > top for x, y in seen if abs(x - 0.5) < 0.01)


def test_a_frozen_map_is_only_read(floor):
    floor.freeze()
    env = TWorld(0.02)
    navigator = under_way(floor, env, learn=False)
    env.walls = [*T_WALLS, UNDER]
    assert navigator.go_to(RIGHT, steps=5000).outcome == "stuck"


def test_the_goal_is_read_afresh_at_each_step(floor):
    env, goals = TWorld(0.02), iter([RIGHT] * 5 + [(0.1, 0.8)] * 500)
    space = Dict(achieved_goal=env.observation_space, desired_goal=env.observation_space)
    env = gymnasium.wrappers.TransformObservation(
        env, lambda position: {"achieved_goal": position, "desired_goal": next(goals)}, space
    )
    navigator = Navigator(env, floor)
    navigator.reset(options={"start": LEFT})
    assert navigator.go_to().outcome == "arrived"
    assert navigator.position == pytest.approx([0.1, 0.8], abs=0.025)


def test_misuse_is_named(floor):
    with pytest.raises(trodden.InvalidInput, match="give a controller"):
        Navigator(gymnasium.make("MountainCar-v0"), floor)
    with pytest.raises(trodden.Conflict, match="reset"):
        Navigator(TWorld(), floor).go_to(RIGHT)
