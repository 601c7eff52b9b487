"""A trajectory that has been read and checked from end to end, and waits on disk to be sent."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from trodden.protocol.messages import Observations
from trodden_service.core.arrays import Flags, Floats, Records
from trodden_service.formats.reading import reading
from trodden_service.formats.trajectories.arrays import ArrayTable
from trodden_service.formats.trajectories.columns import Wanted, choose_columns, label
from trodden_service.formats.trajectories.rows import RowReader, row_dtype
from trodden_service.formats.trajectories.table import Cell, Column, Table
from trodden_service.formats.trajectories.text import TextTable

BATCH_VALUES = 100_000
DROPOUT = 5  # usual intervals


@contextmanager
def open_track(path: Path, wanted: Wanted) -> Iterator["Track"]:
    with TemporaryDirectory(prefix="trodden-") as scratch:
        with reading(path):
            track = Track(path, wanted, Path(scratch))
        yield track


class Track:
    def __init__(self, path: Path, wanted: Wanted, scratch: Path) -> None:
        if path.exists() and not path.is_file():
            raise ValueError("this is a folder or a pipe, not a file")
        is_array = path.suffix.lower() in (".npy", ".npz")
        table: Table = ArrayTable(path, scratch) if is_array else TextTable(path, wanted.axes)
        choice = choose_columns(table, wanted)
        self.path, self.format = path, table.format
        self.axes = [label(table.names, place) for place in choice.axes]
        self.roles = {role: label(table.names, place) for role, place in choice.roles.items()}
        self._spool = scratch / "rows"
        blocks: Iterable[Records] = RowReader(table, choice, wanted.actions)
        times = path.with_stem(f"{path.stem}_times")
        if self.format == "KITTI" and "time" not in wanted.roles and times.is_file():
            self.roles["time"] = times.name
            blocks = _with_times(blocks, times)
        self._survey(blocks)

    def _survey(self, blocks: Iterable[Records]) -> None:
        """Spool the rows, so that the file is parsed once, and note their extent and sampling."""
        digest = hashlib.sha256()
        self.rows = self.episodes = backwards = 0
        self.low, self.high = np.full(len(self.axes), np.inf), np.full(len(self.axes), -np.inf)
        intervals, steps = [], []
        with self._spool.open("wb") as spool:
            for rows in blocks:
                digest.update(rows.data)
                spool.write(rows.data)
                self.rows += len(rows)
                self.episodes += int(rows["first"].sum())
                axes = np.ascontiguousarray(rows["position"].T)
                self.low = np.minimum(self.low, axes.min(axis=1))
                self.high = np.maximum(self.high, axes.max(axis=1))
                joined = ~rows["first"][1:]
                elapsed = np.diff(rows["time"])[joined]
                backwards += int((elapsed < 0).sum())
                intervals += _usual(elapsed)
                steps += _usual(np.sqrt((np.diff(axes) ** 2).sum(axis=0))[joined])
        self.stream = f"file-{digest.hexdigest()[:32]}"
        self.step = float(np.median(steps or 0))
        self._interval = float(np.median(intervals or np.inf))
        self._check_order(backwards)

    def _check_order(self, backwards: int) -> None:
        """Rows out of order would be taken for a great many short paths."""
        if not self.rows:
            raise ValueError("there are no rows of numbers")
        if backwards > max(self.rows / 3, 2):
            raise ValueError("the rows are out of order: sort them by time, or add --use time=none")
        if "episode" in self.roles and self.episodes > max(self.rows * 0.6, 4):
            raise ValueError(
                "most rows start an episode: if episodes take turns, "
                f"add --use agent={self.roles['episode']}"
            )

    def batches(self, reach: float = 0, start: int = 0) -> Iterator[Observations]:
        """The rows from `start` on. A dropout breaks the path if it spans `reach` or more."""
        dtype, size = row_dtype(len(self.axes)), BATCH_VALUES // len(self.axes)
        for seq in range(start, self.rows, size):
            overlap = min(seq, 1)
            offset = (seq - overlap) * dtype.itemsize
            rows = np.fromfile(self._spool, dtype, size + overlap, offset=offset)
            rows["first"][1:] |= self._dropouts(rows, reach)
            rows = rows[overlap:]
            yield Observations(
                positions=rows["position"],
                stream=self.stream,
                seq=seq,
                first=rows["first"],
                actions=rows["action"] if "action" in self.roles else None,
                rewards=rows["reward"] if "reward" in self.roles else None,
                terminated=rows["terminated"] if "terminated" in self.roles else None,
            )

    def _dropouts(self, rows: Records, reach: float) -> Flags:
        """A clock that runs back is a restart, and counts as a dropout too."""
        elapsed = np.diff(rows["time"])
        gaps: Flags = (elapsed < 0) | (elapsed > DROPOUT * self._interval)
        moves = rows["position"][1:][gaps] - rows["position"][:-1][gaps]
        gaps[gaps.copy()] = np.linalg.norm(moves, axis=1) >= reach
        return gaps


def _usual(sizes: Floats) -> list[float]:
    """The size that nine in ten do not pass, leaving out standstills; or nothing if all are."""
    sizes = sizes[sizes > 0]
    return [float(np.quantile(sizes, 0.9, method="lower"))] if len(sizes) else []


def _with_times(blocks: Iterable[Records], path: Path) -> Iterator[Records]:
    with reading(path):
        pieces = TextTable(path).blocks([Column(0, Cell.TIME)])
        times = np.concatenate([np.empty(0), *(piece.values[:, 0] for piece in pieces)])
    count = 0
    for rows in blocks:
        count += len(rows)
        if count <= len(times):
            rows["time"] = times[count - len(rows) : count]
            yield rows
    if count != len(times) or not (np.abs(times) < 1e30).all():
        raise ValueError(
            f"{path.name} does not give a time for each of the {count:,} poses "
            "(--use time=none ignores it)"
        )
