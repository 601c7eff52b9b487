"""A wrapper whose actions are waypoints."""

from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from trodden.errors import InvalidInput
from trodden.gym.driver import Controller, Driver
from trodden.gym.positions import Locator, Position


class Waypoints(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """One step drives straight at a point: the paper's subtask.

    It ends within `reach` of the point, after `patience` steps without progress, or with the
    episode. Its reward is the sum on the way, and `info` gains `steps` and `arrived`.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        reach: float,
        controller: Controller | None = None,
        *,
        position: Position = None,
        patience: int = 10,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            reach=reach,
            controller=controller,
            position=position,
            patience=patience,
            _disable_deepcopy=True,
        )
        super().__init__(env)
        if not (reach > 0 and patience > 0):
            raise InvalidInput(f"reach and patience must be positive, not {reach} and {patience}")
        locate = Locator(env.observation_space, position)
        self.action_space = locate.space
        self._driver = Driver(env, locate, controller, reach, patience)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._driver.reset(seed, options)
        return self._driver.observation, self._driver.info

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        driver = self._driver
        driver.check_running()
        driver.steps, driver.earned = 0, 0.0
        for _ in driver.drive(driver.checked(action, "a waypoint")):
            if driver.needs_reset:
                break
        info = driver.info | {"steps": driver.steps, "arrived": driver.arrived}
        return driver.observation, driver.earned, driver.terminated, driver.truncated, info
