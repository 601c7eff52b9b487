"""Reading a trajectory's file, beside pandas and NumPy, which only parse it."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas

from benchmarks.harness import Row, race, show
from benchmarks.walks import Rover
from trodden_service.formats.trajectories import Wanted, open_track

ROWS = 2_000_000


def write_log(file: Path, positions: np.ndarray) -> Path:
    names = ["t", *(f"obs_{axis}" for axis in range(positions.shape[1]))]
    table = np.column_stack([np.arange(len(positions)) / 10, positions])
    np.savetxt(file, table, "%.4f", ",", header=",".join(names), comments="")
    return file


def read_log(file: Path) -> np.ndarray:
    with open_track(file, Wanted()) as track:
        return np.concatenate([batch.positions for batch in track.batches()])


def run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        file = write_log(Path(folder, "log.csv"), Rover(side=300).walk(ROWS))
        peers = {
            "pandas.read_csv": lambda: pandas.read_csv(file).to_numpy()[:, 1:],
            "numpy.loadtxt": lambda: np.loadtxt(file, delimiter=",", skiprows=1)[:, 1:],
        }
        times = race(peers | {"Trodden": lambda: read_log(file)}, rounds=3)
        for peer, read in peers.items():
            np.testing.assert_allclose(read(), read_log(file))
            case = f"Read and check a CSV, {ROWS:,} rows"
            yield Row(case, "rows/s", ROWS / times["Trodden"], peer, ROWS / times[peer])


if __name__ == "__main__":
    show(run())
