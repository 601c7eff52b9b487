"""What control maps earn on Gymnasium's tasks: `python -m benchmarks.learning --help`.

Every map has the default spec. The returns do not depend on the clock.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import gymnasium
import numpy as np
import typer

import trodden
from trodden.gym import Agent

NOISY_CAR = "MountainCar-v0+noise"


class Task(NamedTuple):
    steps: int
    passing: float | None = None  # Gymnasium's reward threshold
    dqn: str = ""  # from benchmark.md in RL Baselines3 Zoo


TASKS = {
    "MountainCar-v0": Task(24_000, -110, "-100.8 at 120,000"),
    "Acrobot-v1": Task(20_000, -100, "-76.6 at 100,000"),
    "CartPole-v1": Task(10_000, 475, "500 at 50,000"),
    "Pendulum-v1": Task(10_000),
    "MountainCarContinuous-v0": Task(10_000, 90),
    NOISY_CAR: Task(24_000),
}
HEADER = (
    "| Environment | Steps | Median | Worst | Seeds that pass | Random | DQN, at its steps |\n"
    "|---|---|---|---|---|---|---|"
)


class Slippery(gymnasium.ActionWrapper):
    """One action in five is replaced by a random one."""

    def action(self, action: int) -> int:
        slips = self.np_random.random() < 0.2
        return int(self.np_random.integers(self.action_space.n)) if slips else action


def make(env_id: str) -> gymnasium.Env:
    if env_id == NOISY_CAR:
        return Slippery(gymnasium.make("MountainCar-v0"))
    return gymnasium.make(env_id)


def mean_return(env_id: str, steps: int, episodes: int, seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder, trodden.connect(Path(folder, "maps.db")) as world:
        agent = Agent(world, "pupil", make(env_id), seed=seed)
        agent.train(steps)
        mean = float(np.mean(agent.evaluate(episodes)))
    typer.echo(f"{env_id}, seed {seed}: {mean:.1f}", err=True)
    return mean


def random_return(env_id: str, episodes: int) -> float:
    env, total = make(env_id), 0.0
    env.action_space.seed(0)
    for episode in range(episodes):
        env.reset(seed=episode)
        over = False
        while not over:
            _, reward, terminated, truncated, _ = env.step(env.action_space.sample())
            total, over = total + float(reward), terminated or truncated
    return total / episodes


def markdown(env_id: str, task: Task, means: np.ndarray, chance: float) -> str:
    passed = ""
    if task.passing is not None:
        passed = f"{(means >= task.passing).sum()} of {len(means)} reach {task.passing:g}"
    figures = f"{task.steps:,} | {np.median(means):.1f} | {means.min():.1f}"
    return f"| {env_id} | {figures} | {passed} | {chance:.0f} | {task.dqn} |"


def main(
    env_ids: Annotated[list[str] | None, typer.Argument(help="By default, all six.")] = None,
    seeds: int = 20,
    first_seed: int = 0,
    steps: Annotated[int | None, typer.Option(help="By default, each task's own.")] = None,
    episodes: int = 100,
    workers: int = 2,
) -> None:
    """Train a map for each seed, and print a table of their mean returns."""
    print(HEADER)
    with ProcessPoolExecutor(workers) as pool:
        for env_id in env_ids or TASKS:
            task = TASKS.get(env_id, Task(20_000))
            task = task._replace(steps=steps or task.steps)
            trial = partial(mean_return, env_id, task.steps, episodes)
            means = np.array(list(pool.map(trial, range(first_seed, first_seed + seeds))))
            print(markdown(env_id, task, means, random_return(env_id, episodes)), flush=True)


if __name__ == "__main__":
    typer.run(main)
