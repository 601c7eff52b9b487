"""`trodden train`"""

import re
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import gymnasium
import numpy as np
import typer
from rich.console import Console
from rich.progress import Progress

from trodden import InvalidInput
from trodden.gym import Agent
from trodden.gym.spaces import Env
from trodden_service.cli.making import find_map
from trodden_service.cli.options import Db, Json, Url, open_world, report

EnvId = Annotated[
    str, typer.Argument(metavar="ENV_ID", help="What gymnasium.make takes, or module:Id.")
]
Name = Annotated[str | None, typer.Option("--map", help="The map. By default, named for ENV_ID.")]
Kind = Annotated[
    Literal["control", "som", "dsom"] | None,
    typer.Option(help="The kind of a new map. By default control."),
]
Steps = Annotated[int, typer.Option(min=0, help="Steps to train for. With 0, only evaluate.")]
Bins = Annotated[
    int | None, typer.Option(help="Values on each axis of Box actions: 5, or 3 if there are more.")
]

_RECENT = 10


def run(
    env_id: EnvId,
    name: Name = None,
    kind: Kind = None,
    steps: Steps = 20_000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")] = 0,
    bins: Bins = None,
    episodes: Annotated[int, typer.Option(min=0, help="Greedy episodes at the end.")] = 100,
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Train a map on a Gymnasium environment, and evaluate it.

    The map is created if it does not exist. If it does, training carries on from where it stopped.
    """
    name = name or re.sub(r"[^\w.\-]+", "-", env_id)
    with _make(env_id) as env, open_world(url, db) as world:
        spec: dict[str, Any] = {}
        if kind in ("som", "dsom") and steps and not find_map(world, name, radius=None):
            spec["schedule"] = {"observations": steps}
        agent = Agent(world, name, env, kind, bins=bins, seed=seed, **spec)
        with Progress(console=Console(stderr=True)) as progress:
            trained = _train(agent, steps, progress)
            numbers = progress.track(range(episodes), description="Evaluating")
            returns = [agent.play(episode) for episode in numbers]
        result = {
            "map": name,
            "kind": agent.map.spec.kind,
            "steps": steps,
            "training_episodes": len(trained),
            "nodes": agent.map.stats()["nodes"],
            "mean_return": np.mean(returns) if returns else None,
            "standard_deviation": np.std(returns) if returns else None,
            "returns": returns,
        }
    report(result, as_json)


def _make(env_id: str) -> Env:
    if ":" in env_id:  # as `python -m` would, find the user's module in the current folder
        sys.path.append(str(Path.cwd()))
    try:
        return gymnasium.make(env_id)
    except (gymnasium.error.Error, ImportError, ValueError) as error:
        raise InvalidInput(f"Gymnasium cannot make {env_id!r}: {error}") from error


def _train(agent: Agent, steps: int, progress: Progress) -> list[float]:
    task = progress.add_task("Training", total=steps)

    def show(returns: list[float]) -> None:
        recent = returns[-_RECENT:]
        lately = f", lately {sum(recent) / len(recent):.1f} an episode" if recent else ""
        progress.update(task, advance=1, description=f"Training{lately}")

    return agent.train(steps, show)
