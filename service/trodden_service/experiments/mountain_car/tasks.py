"""Gymnasium's MountainCar-v0 and Acrobot-v1, compiled, because the experiment takes 10⁸ steps."""

from math import cos, pi, sin
from typing import NamedTuple

import numpy as np

from trodden_service.core.arrays import Flags, Floats, Ints
from trodden_service.core.jit import helper, lean_kernel

Four = tuple[float, float, float, float]

ACTIONS = 3
EPISODE_CAP = 1000  # in training


class Cohort(NamedTuple):
    """Episodes of one task that run side by side, each with the outcome of its last step."""

    states: Floats
    observations: Floats
    rewards: Floats
    terminated: Flags


class Task(NamedTuple):
    env_id: str
    low: list[float]  # the observations that a lattice scales to 0 and 1
    high: list[float]
    start_low: list[float]  # the box in which its state starts
    start_high: list[float]

    def starts(self, rng: np.random.Generator, count: int) -> Floats:
        return rng.uniform(self.start_low, self.start_high, (count, len(self.start_low)))

    def cohort(self, starts: Floats) -> Cohort:
        count = len(starts)
        observations = np.empty((count, len(self.low)))
        cohort = Cohort(starts.copy(), observations, np.zeros(count), np.zeros(count, bool))
        look(cohort)
        return cohort


MOUNTAIN_CAR = Task("MountainCar-v0", [-1.2, -0.07], [0.6, 0.07], [-0.6, 0], [-0.4, 0])
ACROBOT = Task(
    "Acrobot-v1",
    # Within Gymnasium's bounds on speed, ±4π and ±9π, a lattice hardly tells speeds apart.
    low=[-1, -1, -1, -1, -3, -6],
    high=[1, 1, 1, 1, 3, 6],
    start_low=[-0.1] * 4,
    start_high=[0.1] * 4,
)


@lean_kernel
def step(cohort: Cohort, actions: Ints) -> None:
    """Advance the episodes that have not terminated. The size of a state tells the task."""
    for row in range(len(actions)):
        if cohort.terminated[row]:
            continue
        if cohort.states.shape[1] == 2:
            _drive(cohort, row, actions[row] - 1.0)
        else:
            _swing(cohort, row, actions[row] - 1.0)
    look(cohort)


@lean_kernel
def look(cohort: Cohort) -> None:
    """Write the observations: the state, with Acrobot's two angles as cosine and sine."""
    states, observations = cohort.states, cohort.observations
    for row in range(len(states)):
        for joint in range(states.shape[1] - 2):
            observations[row, 2 * joint] = cos(states[row, joint])
            observations[row, 2 * joint + 1] = sin(states[row, joint])
        observations[row, -2], observations[row, -1] = states[row, -2], states[row, -1]


@helper
def _drive(cohort: Cohort, row: int, push: float) -> None:
    position, velocity = cohort.states[row, 0], cohort.states[row, 1]
    velocity = min(max(velocity + 0.001 * push - 0.0025 * cos(3 * position), -0.07), 0.07)
    position = min(max(position + velocity, -1.2), 0.6)
    if position == -1.2:
        velocity = max(velocity, 0.0)
    cohort.states[row, 0], cohort.states[row, 1] = position, velocity
    cohort.terminated[row] = position >= 0.5 and velocity >= 0
    cohort.rewards[row] = -1.0


@helper
def _swing(cohort: Cohort, row: int, torque: float) -> None:
    """One Runge-Kutta step of 0.2 s."""
    states = cohort.states
    start = end = (states[row, 0], states[row, 1], states[row, 2], states[row, 3])
    rates = (0.0, 0.0, 0.0, 0.0)
    for ahead, weight in ((0.0, 1 / 6), (0.1, 1 / 3), (0.1, 1 / 3), (0.2, 1 / 6)):
        rates = _acrobot_rates(_moved(start, rates, ahead), torque)
        end = _moved(end, rates, 0.2 * weight)
    for joint in range(2):
        fastest = (4 * pi, 9 * pi)[joint]
        states[row, joint] = (end[joint] + pi) % (2 * pi) - pi
        states[row, joint + 2] = min(max(end[joint + 2], -fastest), fastest)
    cohort.terminated[row] = -cos(end[0]) - cos(end[0] + end[1]) > 1
    cohort.rewards[row] = 0.0 if cohort.terminated[row] else -1.0


@helper
def _moved(state: Four, rates: Four, time: float) -> Four:
    return (
        state[0] + time * rates[0],
        state[1] + time * rates[1],
        state[2] + time * rates[2],
        state[3] + time * rates[3],
    )


@helper
def _acrobot_rates(state: Four, torque: float) -> Four:
    """Sutton and Barto's equations, for two links of unit mass, length and inertia."""
    shoulder, elbow, shoulder_speed, elbow_speed = state
    inertia, coupling, bend = 3.5 + cos(elbow), 1.25 + cos(elbow) / 2, sin(elbow) / 2
    elbow_load = 4.9 * sin(shoulder + elbow)
    shoulder_load = 14.7 * sin(shoulder) + elbow_load
    shoulder_load -= bend * elbow_speed * (elbow_speed + 2 * shoulder_speed)
    drive = torque + coupling / inertia * shoulder_load - bend * shoulder_speed**2 - elbow_load
    elbow_gain = drive / (1.25 - coupling**2 / inertia)
    shoulder_gain = -(coupling * elbow_gain + shoulder_load) / inertia
    return shoulder_speed, elbow_speed, shoulder_gain, elbow_gain
