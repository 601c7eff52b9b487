"""Gymnasium loops against a server, which ask for an action and record at every step."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

import trodden
from benchmarks.harness import Row, race, show
from benchmarks.servers import Server
from trodden.gym import Agent, Record

STEPS = 2000
ROUNDS = 10
STEP_SIZE = 0.005


def loop(env: gymnasium.Env, map: trodden.Map, choose: Callable) -> Callable[[], None]:
    """Each call takes `STEPS` more steps, and returns once they are durable."""
    env = Record(env, map)
    observation, _ = env.reset(seed=0)

    def go_on() -> None:
        nonlocal observation
        for _ in range(STEPS):
            observation, _, terminated, truncated, _ = env.step(choose(observation))
            if terminated or truncated:
                observation, _ = env.reset()
        env.flush()

    return go_on


def navigating(world: trodden.World, name: str, **query: object) -> Callable[[], None]:
    env = gymnasium.make("TWorld-v0", step_size=STEP_SIZE)
    floor = world.create_map(name, dim=2, radius=0.05)
    floor.set_goal("corner", [0.95, 0.95])

    def choose(position: np.ndarray) -> np.ndarray:
        target = floor.act(position, **query)
        return env.action_space.sample() if target is None else (target - position) / STEP_SIZE

    return loop(env, floor, choose)


def learning(world: trodden.World, env_id: str, kind: str, explore: bool) -> Callable[[], None]:
    env = gymnasium.make(env_id)
    map = Agent(world, f"{env_id}-{kind}", env, kind).map
    return loop(env, map, partial(map.act, explore=explore))


def loops(world: trodden.World) -> Iterator[tuple[str, Callable[[], None]]]:
    yield "T-world, exploring", navigating(world, "floor", explore=True)
    yield "T-world, to a goal", navigating(world, "floor", goal="corner")
    yield "T-world, by its rewards", navigating(world, "floor")
    yield "MountainCar on a `dsom`, exploring", learning(world, "MountainCar-v0", "dsom", True)
    yield "CartPole on a `control` map, exploring", learning(world, "CartPole-v1", "control", True)
    yield "The same, greedy", learning(world, "CartPole-v1", "control", False)


def run() -> Iterator[Row]:
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder, "maps.db")) as server,
        trodden.connect(server.url) as world,
    ):
        for case, go_on in loops(world):
            yield Row(case, "steps/s", STEPS / race({case: go_on}, ROUNDS)[case])


if __name__ == "__main__":
    show(run())
