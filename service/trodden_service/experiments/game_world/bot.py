"""A player in a ViZDoom engine of its own, with no window."""

from contextlib import chdir
from pathlib import Path
from typing import Self

import numpy as np
import vizdoom

from trodden_service.core.arrays import Floats
from trodden_service.experiments.game_world.level import METRE, game_wad

# The engine's time is in tics.
SECOND = 35
TICS = 2  # in a step: the nearest to the paper's twentieth of a second
TOP_SPEED = 7 * METRE / SECOND  # the paper's

_THRUST = 1 / 32  # the speed that one unit of a button adds in a tic
_HARDEST = 50.0  # as in running
_FRICTION = 0.90625
_SENSES = [
    getattr(vizdoom.GameVariable, f"{sense}_{axis}")
    for sense, axes in (("POSITION", "XYZ"), ("VELOCITY", "XY"))
    for axis in axes
]


class Bot:
    position: Floats
    velocity: Floats  # on the level, in a tic

    def __init__(self, wad: Path, level: str) -> None:
        game = self._game = vizdoom.DoomGame()
        game.set_doom_game_path(str(game_wad()))
        game.set_doom_scenario_path(str(wad))
        game.set_doom_config_path(str(wad.with_suffix(".ini")))
        game.set_doom_map(level)
        game.set_window_visible(False)
        game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        game.set_screen_format(vizdoom.ScreenFormat.DOOM_256_COLORS8)
        game.set_available_buttons(
            [vizdoom.Button.MOVE_FORWARD_BACKWARD_DELTA, vizdoom.Button.MOVE_LEFT_RIGHT_DELTA]
        )
        with chdir(wad.parent):  # the engine leaves a folder where it starts
            game.init()
        self._act(0, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._game.close()

    def put(self, place: Floats) -> None:
        """Appear on the floor at this x and y."""
        self.rest()
        self._game.send_game_command(f"warp {place[0]:.0f} {place[1]:.0f}")
        self.rest()

    def rest(self) -> None:
        """Land, and come to a stop."""
        self._act(0, 0, tics=SECOND)

    def step(self, velocity: Floats) -> None:
        """Push so as to reach this velocity, without ever turning."""
        push = ((velocity - self.velocity) / TICS + (1 - _FRICTION) * self.velocity) / _THRUST
        forward, left = push / max(1.0, np.abs(push).max() / _HARDEST)
        self._act(forward, -left)

    def _act(self, forward: float, right: float, tics: int = TICS) -> None:
        self._game.make_action([forward, right], tics)
        senses = np.array([self._game.get_game_variable(sense) for sense in _SENSES])
        self.position, self.velocity = senses[:3], senses[3:]
