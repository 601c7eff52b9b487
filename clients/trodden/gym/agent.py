"""An agent whose policy is a map."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np

from trodden.errors import Conflict, InvalidInput, NotFound
from trodden.gym.spaces import Env, action_menu, observation_bounds, observation_box
from trodden.map import Map
from trodden.protocol import limits
from trodden.protocol.control import PLANNING_BEAT
from trodden.protocol.messages import Interpolation
from trodden.world import World
from trodden.writer import Writer

_DIM_LIMITS = {"control": limits.CONTROL_DIM, "som": limits.DIM, "dsom": limits.DIM}
_ENDLESS = 10_000  # steps after which an evaluation gives up, if the environment sets no limit
_TRAINING, _EVALUATION = 0, 1  # two series of seeds, so that no evaluation replays training


class Agent:
    """Trains the map `name` on an environment. If the map exists, it carries on from there.

    A new map is of `kind` control unless som or dsom is given, and `spec` holds any further fields
    of its spec. `bins` is the number of values on each axis of Box actions.
    """

    def __init__(
        self,
        world: World,
        name: str,
        env: Env,
        kind: str | None = None,
        *,
        bins: int | None = None,
        seed: int = 0,
        **spec: Any,
    ) -> None:
        self.env = env
        self._seed = seed
        self._dim = observation_box(env).low.size
        self._menu = action_menu(env, bins)
        try:
            self.map = world.map(name)
        except NotFound:
            self.map = self._create(world, name, kind or "control", spec)
        self._check_fit(kind)
        if spec:  # the same spec is harmless, and another raises Conflict
            world.create_map(name, **self.map.spec.model_dump() | spec)

    def act(self, observation: Any, *, interpolation: Interpolation | None = None) -> Any:
        """The map's best action, ready for `env.step`."""
        return copy(self._menu[self.map.act(np.ravel(observation), interpolation=interpolation)])

    def train(
        self, steps: int, on_step: Callable[[list[float]], object] | None = None
    ) -> list[float]:
        """Take exactly `steps` steps, exploring, and give the returns of the episodes that ended.

        `on_step` is called after each step with the returns so far.
        """
        self.map.settle()
        stats = self.map.stats()
        seed = self._derived_seed(_TRAINING, stats["observations"])
        done = stats.get("transitions", 0)
        returns: list[float] = []
        with self.map.writer() as writer:
            exploring = self._explore(writer, seed)
            for count in range(done + 1, done + steps + 1):
                if (earned := next(exploring)) is not None:
                    returns.append(earned)
                if count % PLANNING_BEAT == 0:
                    self.map.settle()
                if on_step:
                    on_step(returns)
        return returns

    def evaluate(
        self, episodes: int = 100, *, interpolation: Interpolation | None = None
    ) -> list[float]:
        """The returns of greedy episodes, the same ones at each call. The map learns nothing."""
        return [self.play(episode, interpolation=interpolation) for episode in range(episodes)]

    def play(self, episode: int = 0, *, interpolation: Interpolation | None = None) -> float:
        """The return of one of the episodes of `evaluate`."""
        observation, _ = self.env.reset(seed=self._derived_seed(_EVALUATION, episode))
        earned = 0.0
        for _ in range((self.env.spec and self.env.spec.max_episode_steps) or _ENDLESS):
            action = self.act(observation, interpolation=interpolation)
            observation, reward, terminated, truncated, _ = self.env.step(action)
            earned += float(reward)
            if terminated or truncated:
                break
        return earned

    def _explore(self, writer: Writer, seed: int | None) -> Iterator[float | None]:
        """Take and record one step at a time. The last of an episode yields its return."""
        while True:
            position = np.ravel(self.env.reset(seed=seed)[0])
            writer.append(position, first=True)
            seed, earned, over = None, 0.0, False
            while not over:
                action = self.map.act(position, explore=True)
                observation, paid, ended, truncated, _ = self.env.step(copy(self._menu[action]))
                position, reward = np.ravel(observation), float(paid)
                writer.append(position, action=action, reward=reward, terminated=bool(ended))
                earned, over = earned + reward, ended or truncated
                yield earned if over else None

    def _create(self, world: World, name: str, kind: str, spec: dict[str, Any]) -> Map:
        if kind not in _DIM_LIMITS:
            raise InvalidInput(f"an agent trains one of {', '.join(_DIM_LIMITS)}, not {kind!r}")
        if self._dim > _DIM_LIMITS[kind]:
            raise InvalidInput(
                f"observations of {self.env.observation_space} have {self._dim:,} numbers, "
                f"and a {kind} map takes at most {_DIM_LIMITS[kind]}"
            )
        if kind != "control" and not {"low", "high"} <= spec.keys():
            spec = observation_bounds(self.env, self._seed) | spec
        sizes = {"dim": self._dim, "actions": len(self._menu)}
        return world.create_map(name, kind, **sizes, seed=self._seed, **spec)

    def _check_fit(self, kind: str | None) -> None:
        spec, name = self.map.spec, self.map.name
        if spec.kind not in _DIM_LIMITS or kind not in (None, spec.kind):
            raise Conflict(
                f"{name!r} is a {spec.kind} map, not a {kind or 'control, som or dsom'} map"
            )
        if (spec.dim, spec.actions) != (self._dim, len(self._menu)):
            raise Conflict(
                f"{name!r} has dim {spec.dim} and {spec.actions or 'no'} actions, "
                f"but this environment needs dim {self._dim} and {len(self._menu)} actions"
            )

    def _derived_seed(self, series: int, number: int) -> int:
        return int(np.random.SeedSequence([self._seed, series, number]).generate_state(1)[0])
