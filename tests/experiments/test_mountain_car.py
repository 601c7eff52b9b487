import json

import gymnasium
import numpy as np
import pytest
from PIL import Image

from trodden.protocol.lattice import DsomSpec
from trodden.protocol.messages import ActionQuery, Observations
from trodden_service.experiments.mountain_car.evaluation import FAILURE, episode_lengths
from trodden_service.experiments.mountain_car.lattices import LATTICES
from trodden_service.experiments.mountain_car.tasks import ACROBOT, EPISODE_CAP, MOUNTAIN_CAR, step
from trodden_service.experiments.mountain_car.training import trained
from trodden_service.kinds.lattice import DsomModel

tasks = pytest.mark.parametrize("task", [MOUNTAIN_CAR, ACROBOT], ids=lambda task: task.env_id)


def pump(observations):
    """Push the way that the car, or the elbow, is already going."""
    return np.where(observations[:, -1] < 0, 0, 2)


@tasks
def test_each_step_equals_gymnasiums(task):
    env, rng, endings = gymnasium.make(task.env_id).unwrapped, np.random.default_rng(0), 0
    observation, _ = env.reset(seed=0)
    for _ in range(1500):
        cohort = task.cohort(np.array([env.state], float))
        actions = pump(observation[None]) if rng.random() < 0.9 else rng.integers(3, size=1)
        step(cohort, actions)
        observation, reward, terminated, _, _ = env.step(actions[0])
        np.testing.assert_allclose(cohort.states[0], env.state, atol=1e-6)
        np.testing.assert_allclose(cohort.observations[0], observation, atol=1e-5)
        assert (cohort.rewards[0], cohort.terminated[0]) == (reward, terminated)
        if terminated:
            endings += 1
            observation, _ = env.reset()
    assert endings > 5


@tasks
def test_episodes_start_where_gymnasiums_do(task):
    env, starts = gymnasium.make(task.env_id).unwrapped, []
    for seed in range(300):
        env.reset(seed=seed)
        starts.append(env.state)
    np.testing.assert_allclose(np.min(starts, axis=0), task.start_low, atol=0.005)
    np.testing.assert_allclose(np.max(starts, axis=0), task.start_high, atol=0.005)


def test_lengths_count_steps_as_gymnasium_does():
    env, starts, expected = gymnasium.make(MOUNTAIN_CAR.env_id), [], []
    for seed in range(3):
        observation, steps, terminated = env.reset(seed=seed)[0], 0, False
        starts.append(env.unwrapped.state)
        while not terminated:
            observation, _, terminated, _, _ = env.step(pump(observation[None])[0])
            steps += 1
        expected.append(steps)
    assert list(episode_lengths(pump, MOUNTAIN_CAR, np.array(starts))) == expected
    assert list(episode_lengths(lambda _: 1, MOUNTAIN_CAR, np.array(starts))) == [FAILURE] * 3


def test_the_compiled_loop_trains_as_acting_and_observing_do():
    task, starts = MOUNTAIN_CAR, np.array([[-0.5, 0], [0.3, 0.06], [-0.4, 0]])
    spec = DsomSpec(dim=2, low=task.low, high=task.high, actions=3, schedule={"episodes": 3})
    model, cursor = DsomModel(spec, {}), None
    compiled, successes = trained(model, task, starts)
    for start in starts:
        _, positions, rewards, terminated = cohort = task.cohort(start[None])
        _, cursor = model.observe(Observations(positions=positions, first=[True]), cursor)
        for _ in range(EPISODE_CAP):
            actions = model.actions(ActionQuery(positions=positions, explore=True)).actions
            step(cohort, actions)
            columns = {"actions": actions, "rewards": rewards, "terminated": terminated}
            _, cursor = model.observe(Observations(positions=positions, **columns), cursor)
            if terminated[0]:
                break
    np.testing.assert_equal(compiled.state(), model.state())
    assert successes == 1


def test_a_quick_run_writes_every_figure_and_its_numbers(cli, tmp_path):
    out = tmp_path / "new" / "folder"
    files = cli("reproduce", "mountain-car", "--out", out, "--quick", "--json").json["files"]
    assert sorted(files) == sorted(map(str, out.iterdir()))
    pictures = [np.asarray(Image.open(path).convert("L")) for path in out.glob("*.png")]
    assert len(pictures) == 8
    assert all(picture.std() > 10 for picture in pictures)
    numbers = json.loads((out / "mountain-car.json").read_text())
    for task in (numbers["MountainCar-v0"], numbers["Acrobot-v1"]):
        assert task["DSOM"]["final"]["bmu"] == task["DSOM"]["checkpoints"][-1]
        assert task["control"]["steps"] == numbers["settings"]["control_steps"]
    spreads = {name: numbers["MountainCar-v0"][name]["neighbour_distance_cv"] for name in LATTICES}
    assert spreads["Rougier's DSOM"]["median"] < spreads["SOM"]["median"]
