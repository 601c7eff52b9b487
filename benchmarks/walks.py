"""Generated and recorded walks in any number of dimensions, for a radius of 1."""

from pathlib import Path

import numpy as np

from benchmarks.harness import data_folder


class Rover:
    """Wanders in a square or a cube, and bounces off its sides.

    Above three dimensions it keeps to a curved sheet, as the states of a real system do.
    """

    def __init__(self, side: float, dim: int = 2, step: float = 0.25, seed: int = 0) -> None:
        self._side, self._dim, self._step = side, dim, step
        self._rng = np.random.default_rng(seed)
        self._place = self._rng.uniform(0, side, 3 if dim == 3 else 2)
        self._angles = np.zeros(len(self._place) - 1)

    def walk(self, steps: int) -> np.ndarray:
        angles = self._angles + self._rng.normal(0, 0.05, (steps, len(self._angles))).cumsum(axis=0)
        moves = np.column_stack((np.cos(angles[:, 0]), np.sin(angles[:, 0])))
        if self._dim == 3:
            moves = np.column_stack((moves * np.cos(angles[:, 1:]), np.sin(angles[:, 1])))
        path = self._place + np.cumsum(self._step * moves, axis=0)
        self._place, self._angles = path[-1], angles[-1]
        inside = np.abs((path + self._side) % (2 * self._side) - self._side)
        return inside if self._dim <= 3 else bent(inside, self._dim)


def bent(flat: np.ndarray, dim: int) -> np.ndarray:
    """Lay a plane in more dimensions, with a ripple along every axis."""
    rng = np.random.default_rng(dim)
    turned = np.linalg.qr(rng.normal(size=(dim, dim)))[0][:2]
    return flat @ turned + np.sin(flat @ rng.normal(0, 0.05, (2, dim))) * 10 / dim**0.5


def recordings() -> dict[str, np.ndarray]:
    """Real trajectories, by name, each scaled so that a usual step is a quarter of a radius."""
    if not (data := data_folder()):
        return {}
    found = _read(data / "trajectories")
    steps = {name: np.linalg.norm(np.diff(path, axis=0), axis=1) for name, path in found.items()}
    return {name: path / (4 * np.median(steps[name])) for name, path in found.items()}


def _read(folder: Path) -> dict[str, np.ndarray]:
    drone = np.loadtxt(folder / "V102_groundtruth.csv", delimiter=",")[:, 1:]
    frames = [drone[lag : len(drone) - 30 + lag] for lag in (0, 10, 20, 30)]
    return {
        "KITTI car": np.loadtxt(folder / "KITTI_00_gt.txt")[:, [3, 11]],
        "TUM camera": np.loadtxt(folder / "fr2_desk_groundtruth.txt")[:, 1:4],
        "EuRoC drone, pose and speed": np.column_stack(
            [drone[:, :7], np.linalg.norm(drone[:, 7:10], axis=1)]
        ),
        "EuRoC drone, four stacked states": np.hstack(frames),
    }
