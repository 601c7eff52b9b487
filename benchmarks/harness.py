"""What the benchmarks share: a row of results, a timer and a table."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """One measurement, and the best peer's from the same run."""

    case: str
    unit: str  # a rate ends in "/s"; of anything else, less is better
    ours: float
    peer: str = ""
    theirs: float | None = None

    def markdown(self) -> str:
        theirs = ratio = ""
        if self.theirs is not None:
            theirs = f"{self.peer}: {figure(self.theirs)}"
        if self.ours and self.theirs:
            faster = self.ours / self.theirs
            ratio = f"{faster if self.unit.endswith('/s') else 1 / faster:.2f}"
        return f"| {self.case} | {figure(self.ours)} {self.unit} | {theirs} | {ratio} |"


HEADER = "| Case | Trodden | Peer | Times better |\n|---|---|---|---|"


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best wall-clock time of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def data_folder() -> Path | None:
    """Where the public maps and trajectories are, if the user has them."""
    folder = os.environ.get("TRODDEN_DATA")
    return Path(folder) if folder else None


def show(rows: Iterable[Row]) -> None:
    print(HEADER)
    for row in rows:
        print(row.markdown(), flush=True)
