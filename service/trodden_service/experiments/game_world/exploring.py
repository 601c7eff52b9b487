"""Bots that wander through the level, and stream their positions to the maps."""

from collections.abc import Iterator, Sequence

import numpy as np

from trodden import Map
from trodden_service.core.arrays import Floats
from trodden_service.experiments.game_world.bot import TOP_SPEED, Bot
from trodden_service.experiments.game_world.level import METRE

LIVES = 10  # of each bot in a round
STRIDES = 12  # in a life
STEPS = 5  # in a stride: enough to turn round
TURN = 0.2  # radians: the standard deviation after each stride
BLOCKED = 0.8  # of the top speed
DISTRICT = 2 * METRE


class Expedition:
    """The bots take turns, so that the maps are the same in every run."""

    def __init__(self, bots: Sequence[Bot], maps: Sequence[Map], starts: Floats, seed: int) -> None:
        self._bots, self._maps = bots, maps
        self._starts = starts
        self._lives = np.empty((0, STRIDES * STEPS, 3))
        self._rng = np.random.default_rng(seed)

    def play_round(self) -> None:
        first = np.arange(LIVES * STRIDES * STEPS) % (STRIDES * STEPS) == 0
        for number, (bot, births) in enumerate(zip(self._bots, self._births(), strict=True)):
            lives = np.array([list(self._life(bot, birth)) for birth in births])
            for chart in self._maps:
                chart.observe(lives.reshape(-1, 3), stream=f"bot-{number}", first=first)
            self._lives = np.concatenate([self._lives, lives])

    def footholds(self) -> Floats:
        """The positions at which a bot was on a floor, and not in the air."""
        is_level = np.diff(self._lives[..., 2]) == 0
        footholds: Floats = self._lives[:, 1:][is_level]
        return footholds

    def _births(self) -> Floats:
        """Where bots have been, but seldom. Left to themselves, they all end up in the pits."""
        been = np.concatenate([self._starts, self._lives[..., :2].reshape(-1, 2)])
        districts = been // DISTRICT @ (1, 1j)
        _, district, visits = np.unique(districts, return_inverse=True, return_counts=True)
        weights = visits[district] ** -3.0
        return self._rng.choice(been, (len(self._bots), LIVES), p=weights / weights.sum())

    def _life(self, bot: Bot, birth: Floats) -> Iterator[Floats]:
        bot.put(birth)
        heading, is_blocked = 0.0, True
        for _ in range(STRIDES):
            heading += self._rng.uniform(0, 2 * np.pi) if is_blocked else self._rng.normal(0, TURN)
            ahead = np.array([np.cos(heading), np.sin(heading)])
            for _ in range(STEPS):
                yield bot.position
                bot.step(TOP_SPEED * ahead)
            is_blocked = bot.velocity @ ahead < BLOCKED * TOP_SPEED
