"""Gymnasium-Robotics' PointMaze: explore from one corner with no walls given, then reach goals.

Episodes keep their usual time limits. The map is frozen before the goals, whose starts are random.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import trodden
from benchmarks.harness import Row, show
from benchmarks.servers import Server
from trodden.gym import Navigator, Record

MAZES = ("UMaze", "Medium", "Large")
SEEDS = range(1000, 1005)
STEPS, GOALS, RADIUS = 40_000, 100, 0.5
CORNER = {"reset_cell": (1, 1)}


def push(observation: Any, offset: np.ndarray) -> np.ndarray:
    """A PD controller: the ball is driven by a force."""
    force = 10 * offset - observation["observation"][2:]
    return force / max(1, np.abs(force).max())


def make(maze: str) -> gymnasium.Env:
    return gymnasium.make(f"gymnasium_robotics:PointMaze_{maze}-v3")


def explore_frontiers(env: gymnasium.Env, map: trodden.Map, seed: int) -> int:
    return Navigator(env, map, push).explore(STEPS, seed=seed, options=CORNER).steps


def explore_at_random(env: gymnasium.Env, map: trodden.Map, seed: int, hold: int = 25) -> int:
    """Each random force is held for some steps, which gets much farther than white noise does."""
    recorded = Record(env, map)
    recorded.reset(seed=seed, options=CORNER)
    forces = np.random.default_rng(seed).uniform(-1, 1, (STEPS // hold, 2))
    for force in forces.repeat(hold, axis=0):
        if any(recorded.step(force)[2:4]):
            recorded.reset(options=CORNER)
    recorded.flush()
    return STEPS


def goals_reached(env: gymnasium.Env, map: trodden.Map, seed: int) -> int:
    map.freeze()
    navigator, reached = Navigator(env, map, push, learn=False), 0
    for goal in range(GOALS):
        navigator.reset(seed=seed * GOALS + goal)
        navigator.go_to("desired_goal", within=0.45)
        reached += navigator.info["success"]
    return reached


def run() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "maps.db") as server,
        trodden.connect(server.url) as world,
    ):
        for maze in MAZES:
            env, results = make(maze), []
            for explore in (explore_frontiers, explore_at_random):
                for seed in SEEDS:
                    name = f"{maze}-{explore.__name__}-{seed}"
                    map = world.create_map(name, dim=2, radius=RADIUS, seed=seed)
                    results.append((explore(env, map, seed), goals_reached(env, map, seed)))
            ours, theirs = np.reshape(results, (2, len(SEEDS), 2))
            yield Row(f"PointMaze {maze}: exploring, mean", "steps", ours[:, 0].mean())
            for label, summary in (("mean", np.mean), ("worst seed", np.min)):
                missed = [100 - 100 * summary(each[:, 1]) / GOALS for each in (ours, theirs)]
                case = f"PointMaze {maze}: goals missed, {label}"
                yield Row(case, "%", missed[0], "random exploration", missed[1])


if __name__ == "__main__":
    show(run())
