"""Trodden for Gymnasium."""

import gymnasium

from trodden.gym.agent import Agent
from trodden.gym.navigator import Navigator, Trip
from trodden.gym.recording import Record, RecordVector
from trodden.gym.t_world import T_WALLS, TWorld
from trodden.gym.waypoints import Waypoints

__all__ = ["T_WALLS", "Agent", "Navigator", "Record", "RecordVector", "TWorld", "Trip", "Waypoints"]

gymnasium.register("TWorld-v0", "trodden.gym.t_world:TWorld", max_episode_steps=1000)
