"""Smooth functions fitted to all the transitions at once, as sums of random waves.

These are random Fourier features (Rahimi and Recht 2007). An action only shifts each wave's phase a
little, so what one action shows carries over to the others, and most errors cancel when two
actions are compared.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from trodden_service.core.arrays import Flags, Floats, Ints

_FREQUENCY = 1.5
_FREQUENCY_SPREAD = 0.5
_ACTION_SHIFT = 0.15
# Less ridge fits better still, but gives wild slopes in directions that the data never takes.
_RIDGES = np.logspace(-6, 0, 7)
_ODDS_RIDGE = 1e-3
_ODDS_FAR_FROM_DATA = -5.0
_NEWTON_STEPS = 14
_BLOCK = 4096


class Waves(NamedTuple):
    frequencies: Floats  # axis, wave
    phases: Floats  # action, wave
    amplitudes: Floats

    @classmethod
    def draw(cls, count: int, dim: int, actions: int, rng: np.random.Generator) -> "Waves":
        directions = rng.normal(size=(dim, count)) * rng.lognormal(0, _FREQUENCY_SPREAD, count)
        phases = rng.uniform(0, 2 * np.pi, count) + rng.normal(0, _ACTION_SHIFT, (actions, count))
        return cls(_FREQUENCY * directions, phases, (1 + (directions**2).mean(axis=0)) ** -2)

    def at(self, points: Floats, actions: Ints | int = 0, lead: float = 0.0) -> Floats:
        # NumPy's cosine is vectorised only for float32.
        angles = np.matmul(points, self.frequencies, dtype=np.float32)
        angles += (self.phases + lead).astype(np.float32)[actions]
        heights: Floats = np.cos(angles, out=angles) * self.amplitudes
        return heights


class Trend(NamedTuple):
    waves: Waves
    weights: Floats  # wave, output
    level: Floats

    def at(self, points: Floats, actions: Ints | int = 0) -> Floats:
        actions = np.broadcast_to(actions, len(points))
        parts = [
            self.waves.at(points[rows], actions[rows]) @ self.weights for rows in _blocks(points)
        ]
        return np.concatenate(parts) + self.level

    def slopes(self, points: Floats, action: int = 0) -> Floats:
        """The derivatives, by point, axis and output."""
        terms = np.einsum("aw,wo->wao", self.waves.frequencies, self.weights)
        return np.tensordot(self.waves.at(points, action, lead=np.pi / 2), terms, axes=1)


def _blocks(points: Floats) -> list[slice]:
    """The waves' heights at all the points at once would take hundreds of megabytes."""
    return [slice(start, start + _BLOCK) for start in range(0, len(points), _BLOCK)]


def fit_trend(waves: Waves, points: Floats, actions: Ints, targets: Floats) -> Trend:
    """Ridge regression."""
    level = targets.mean(axis=0)
    centred = targets - level
    gram = np.zeros((len(waves.amplitudes),) * 2)
    moments = np.zeros((len(gram), len(level)))
    for rows in _blocks(points):
        features = waves.at(points[rows], actions[rows])
        gram += features.T @ features
        moments += features.T @ centred[rows]
    return Trend(waves, _cross_validated_weights(gram, moments, centred), level)


def _cross_validated_weights(gram: Floats, moments: Floats, targets: Floats) -> Floats:
    """Give each output the ridge that generalised cross-validation prefers: more, if noisy."""
    energies, basis = np.linalg.eigh(gram)
    projected = basis.T @ moments
    damped = energies + energies[-1] * _RIDGES[:, np.newaxis]
    kept = energies / damped
    errors = (targets**2).sum(axis=0) - ((2 - kept) / damped) @ projected**2
    freedom = np.maximum(len(targets) - 2 * kept.sum(axis=1, keepdims=True), 1e-3)
    weights: Floats = basis @ (projected / damped[(errors / freedom**2).argmin(axis=0)].T)
    return weights


def fit_log_odds(waves: Waves, points: Floats, outcomes: Flags) -> Trend:
    """Logistic regression, by Newton's method with a damping that fades."""
    features = waves.at(points)
    weights = np.zeros(features.shape[1])
    for step in range(_NEWTON_STEPS):
        chances = expit(features @ weights + _ODDS_FAR_FROM_DATA)
        gradient = features.T @ (chances - outcomes) + _ODDS_RIDGE * weights
        curvature = chances * (1 - chances) + 0.1 * 0.3**step
        hessian = (features.T * curvature) @ features + _ODDS_RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, gradient)
    return Trend(waves, weights[:, np.newaxis], np.array([_ODDS_FAR_FROM_DATA]))
