"""Wrappers that record all that happens in an environment into a map."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import iterate

from trodden.errors import InvalidInput
from trodden.gym.positions import Locator, Position
from trodden.map import Map

Info = dict[str, Any]


class _Recorder:
    """One environment's stream."""

    def __init__(self, map: Map, locate: Locator, actions: Space[Any], stream: str | None) -> None:
        if locate.dim != map.spec.dim:
            raise InvalidInput(
                f"positions have dimension {locate.dim}, but {map.name!r} has {map.spec.dim}: "
                "say where they are in an observation with position="
            )
        self._first_action = None
        if count := getattr(map.spec, "actions", None):
            if not isinstance(actions, Discrete) or actions.n != count:
                raise InvalidInput(f"{map.name!r} needs Discrete({count}) actions, not {actions}")
            self._first_action = int(actions.start)
        self._keeps_rewards = bool(count) or map.spec.kind == "navigation"
        self._locate = locate
        self.writer = map.writer(stream)

    def begin(self, observation: Any) -> None:
        self.writer.append(self._locate(observation), first=True)

    def add(self, action: Any, observation: Any, reward: SupportsFloat, terminated: bool) -> None:
        self.writer.append(
            self._locate(observation),
            action=None if self._first_action is None else int(action) - self._first_action,
            reward=float(reward) if self._keeps_rewards else None,
            terminated=self._keeps_rewards and bool(terminated),
        )


# These are not `RecordConstructorArgs`, which would copy the connection and its token into a spec.
class Record(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Queries on `map` see each step at once. All is durable after `flush` or `close`."""

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        map: Map,
        *,
        position: Position = None,
        stream: str | None = None,
    ) -> None:
        super().__init__(env)
        locate = Locator(env.observation_space, position)
        self._recorder = _Recorder(map, locate, env.action_space, stream)
        self.stream = self._recorder.writer.stream

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._recorder.begin(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._recorder.add(action, observation, reward, terminated)
        return observation, reward, terminated, truncated, info

    def flush(self) -> None:
        self._recorder.writer.flush()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            super().close()


class RecordVector(VectorWrapper):
    """`Record` for a vector environment in any autoreset mode. Each copy is a stream of its own."""

    def __init__(
        self, env: VectorEnv, map: Map, *, position: Position = None, stream: str | None = None
    ) -> None:
        super().__init__(env)
        locate = Locator(env.single_observation_space, position)
        self._recorders = [
            _Recorder(map, locate, env.single_action_space, stream and f"{stream}-{copy}")
            for copy in range(env.num_envs)
        ]
        # Before Gymnasium 1.4, vector environments of one class overwrite each other's metadata.
        declared = env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        self._mode = AutoresetMode(getattr(env.unwrapped, "autoreset_mode", declared))
        self._ended = np.zeros(env.num_envs, np.bool_)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        chosen = (options or {}).get("reset_mask", np.ones_like(self._ended))
        # The environment pops the mask, so it gets a copy of the caller's options.
        observations, infos = self.env.reset(seed=seed, options=options and dict(options))
        for copy, observation in enumerate(iterate(self.observation_space, observations)):
            if chosen[copy]:
                self._recorders[copy].begin(observation)
                self._ended[copy] = False
        return observations, infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        ended = np.logical_or(terminated, truncated)
        taken = iterate(self.action_space, actions)
        seen = iterate(self.observation_space, observations)
        for copy, (action, observation) in enumerate(zip(taken, seen, strict=True)):
            recorder = self._recorders[copy]
            if self._mode is AutoresetMode.NEXT_STEP and self._ended[copy]:
                recorder.begin(observation)  # this step only reset, and ignored its action
            elif self._mode is AutoresetMode.SAME_STEP and ended[copy]:
                recorder.add(action, infos["final_obs"][copy], rewards[copy], terminated[copy])
                recorder.begin(observation)
            else:
                recorder.add(action, observation, rewards[copy], terminated[copy])
        self._ended = ended
        return observations, rewards, terminated, truncated, infos

    def flush(self) -> None:
        for recorder in self._recorders:
            recorder.writer.flush()

    def close(self, **options: Any) -> None:
        try:
            self.flush()
        finally:
            super().close(**options)
