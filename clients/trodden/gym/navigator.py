"""An agent that explores a world, and then goes wherever it is asked to."""

from collections.abc import Generator, Iterator
from typing import Any, Literal, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from trodden.errors import InvalidInput
from trodden.gym.driver import Controller, Driver
from trodden.gym.positions import Locator, Point, Position
from trodden.gym.recording import Record
from trodden.map import Map
from trodden.protocol.navigation import Route

Outcome = Literal["explored", "arrived", "no way", "stuck", "terminated", "truncated", "timeout"]

# In tolerances. A route strays at most one from trodden ground, so it cuts no deeper into a wall.
_REACH = 0.25
_SIDESTEP = 1.5


class Trip(NamedTuple):
    outcome: Outcome
    steps: int
    reward: float


class Navigator:
    """Drives `env` over a navigation map, and records every step in it.

    With `learn=False` it only reads the map, which may then be frozen.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        map: Map,
        controller: Controller | None = None,
        *,
        position: Position = None,
        patience: int = 10,
        learn: bool = True,
    ) -> None:
        if map.spec.kind != "navigation":
            raise InvalidInput(f"{map.name!r} is a {map.spec.kind} map, not a navigation map")
        self.map = map
        self.closed: list[str] = []  # the zones that it has put up where it was stuck
        self._record = Record(env, map, position=position) if learn else None
        locate, reach = Locator(env.observation_space, position), _REACH * map.spec.tolerance
        self._driver = Driver(self._record or env, locate, controller, reach, patience, map.spec)

    @property
    def observation(self) -> Any:
        return self._driver.observation

    @property
    def info(self) -> dict[str, Any]:
        return self._driver.info

    @property
    def position(self) -> Point:
        return self._driver.position

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._driver.reset(seed, options)

    def explore(
        self,
        steps: int = 100_000,
        *,
        seed: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> Trip:
        """Go from frontier to frontier until none is left, over as many episodes as that takes.

        Each is reset with `options`. A `seed` starts a new episode at once.
        """
        if self._record is None:
            raise InvalidInput("a navigator with learn=False cannot explore")
        driver = self._driver
        driver.steps, driver.earned = 0, 0.0
        if seed is not None:
            driver.reset(seed, options)
        while driver.steps < steps:
            if driver.needs_reset:
                driver.reset(None, options)
            if not self._explore_a_step():
                return self._finish("explored")
        return self._finish("timeout")

    def go_to(
        self,
        goal: ArrayLike | str = "desired_goal",
        within: float | None = None,
        steps: int = 100_000,
    ) -> Trip:
        """Go to a point, or to the one under a key of the observations, which may move.

        `within` is how near is near enough: by default the map's tolerance.
        """
        driver = self._driver
        driver.check_running()
        driver.steps, driver.earned = 0, 0.0
        within = self.map.spec.tolerance if within is None else within
        point = self._read(goal)
        journey = self._journey(point)
        while driver.distance_to(point) > within:
            if driver.needs_reset:
                return self._finish("terminated" if driver.terminated else "truncated")
            if driver.steps >= steps:
                return self._finish("timeout")
            if outcome := next(journey):
                return self._finish(outcome)
            if isinstance(goal, str) and not np.array_equal(moved := self._read(goal), point):
                point, journey = moved, self._journey(moved)
        return self._finish("arrived")

    def _read(self, goal: ArrayLike | str) -> Point:
        if isinstance(goal, str):
            if not (isinstance(self.observation, dict) and goal in self.observation):
                raise InvalidInput(f"observations have no {goal!r}: give the goal as a point")
            goal = self.observation[goal]
        return self._driver.checked(goal, "a goal")

    def _finish(self, outcome: Outcome) -> Trip:
        if self._record:
            self._record.flush()
        return Trip(outcome, self._driver.steps, self._driver.earned)

    def _journey(self, goal: Point) -> Iterator[Outcome | None]:
        """Yield None after each step, and at last the reason why there can be no more."""
        driver = self._driver
        while route := self.map.route(self.position, goal) or (yield from self._look_round(goal)):
            ahead = (at for at in route.waypoints if driver.distance_to(at) > 2 * driver.reach)
            start, waypoint = driver.position, next(ahead, goal)
            if (yield from self._follow(waypoint)):
                continue
            obstacle = self._obstacle(start, waypoint)
            if (yield from self._get_round(waypoint)):
                continue
            if self._record is None:
                yield "stuck"
            self.closed.append(self.map.stuck(*obstacle))
            # Sliding along an obstacle can take an agent just past the gates that it has put up.
            back = -driver.offset_to(waypoint) / driver.distance_to(waypoint)
            yield from driver.drive(self.position + _SIDESTEP * self.map.spec.tolerance * back)
        yield "no way"

    def _look_round(self, goal: Point) -> Generator[None, None, Route | None]:
        """An episode may start on a patch of its own, so explore nearby until it joins the map."""
        start, route = self.position, None
        while route is None and self._driver.distance_to(start) < 2 * self.map.spec.radius:
            if not self._explore_a_step():
                break
            yield
            route = self.map.route(self.position, goal)
        return route

    def _explore_a_step(self) -> bool:
        if self._record is None:
            return False
        target = self.map.act(self.position, explore=True, agents=[self._record.stream])
        if target is not None:
            self._driver.step_toward(target)
        return target is not None

    def _follow(self, waypoint: Point) -> Generator[None, None, bool]:
        """Return False if the agent stalls. Leave off early if the map's zones change."""
        driver, zones, checked_at = self._driver, self.map.zones(), self.position
        for _ in driver.drive(waypoint):
            yield
            if driver.distance_to(checked_at) > self.map.spec.radius:
                if self.map.zones() != zones:
                    return True
                checked_at = self.position
        return driver.arrived

    def _get_round(self, waypoint: Point) -> Generator[None, None, bool]:
        """A stall is most often a clipped corner, so try a step to each side before giving up."""
        driver, stalled_at = self._driver, self.position
        tolerance, left = self.map.spec.tolerance, driver.distance_to(waypoint)
        across = np.linalg.svd([driver.offset_to(waypoint) * driver.scale])[2][1:] / driver.scale
        for side in (*across, *-across):
            yield from driver.drive(stalled_at + _SIDESTEP * tolerance * side)
            if (yield from self._follow(waypoint)):
                return True
            if driver.distance_to(waypoint) < left - tolerance / 2:
                return (yield from self._get_round(waypoint))
        return False

    def _obstacle(self, start: Point, waypoint: Point) -> tuple[Point, Point]:
        """Where the leg is blocked, and a point straight behind that.

        An agent may have slid along a wall, until the wall was square to the way on.
        """
        ahead, back = self._driver.offset_to(waypoint), self._driver.offset_to(start)
        normal = ahead * self._driver.scale**2
        came = max(-back @ normal, 0)
        blocked_at = self.position + back + (ahead - back) * came / (came + ahead @ normal)
        return blocked_at, blocked_at + ahead
