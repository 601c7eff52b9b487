"""A Gymnasium loop against a server, which asks for an action and records at every step."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium

import trodden
from benchmarks.harness import Row, seconds, show
from benchmarks.servers import Server
from trodden.gym import Record

STEPS = 5000
STEP_SIZE = 0.005


def steps_a_second(map: trodden.Map, **query: Any) -> float:
    env = Record(gymnasium.make("TWorld-v0", step_size=STEP_SIZE), map)
    position, _ = env.reset(seed=0)

    def loop() -> None:
        nonlocal position
        for _ in range(STEPS):
            target = map.act(position, **query)
            action = env.action_space.sample() if target is None else target - position
            position, _, terminated, truncated, _ = env.step(action / STEP_SIZE)
            if terminated or truncated:
                position, _ = env.reset()
        env.flush()

    return STEPS / seconds(loop)


def run() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "maps.db") as server,
        trodden.connect(server.url) as world,
    ):
        floor = world.create_map("floor", dim=2, radius=0.05)
        floor.set_goal("corner", [0.9, 0.9])
        for label, query in (("exploring", {"explore": True}), ("to a goal", {"goal": "corner"})):
            yield Row(f"Gymnasium loop, {label}", "steps/s", steps_a_second(floor, **query))


if __name__ == "__main__":
    show(run())
