"""What the benchmarks share: timers, a row of results, and tables."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Work = Callable[[], object]
BLAS_SPINS = 0.15  # seconds after a product, during which its threads would take the cores


class Row(NamedTuple):
    """One measurement, and the best peer's from the same run."""

    case: str
    unit: str  # a rate ends in "/s"; of anything else, less is better
    ours: float
    peer: str = ""
    theirs: float | None = None

    def cells(self) -> list[str]:
        theirs = ratio = ""
        if self.theirs is not None:
            theirs = f"{self.peer}: {figure(self.theirs)}"
        if self.ours and self.theirs:
            faster = self.ours / self.theirs
            ratio = f"{faster if self.unit.endswith('/s') else 1 / faster:.2f}"
        return [self.case, f"{figure(self.ours)} {self.unit}", theirs, ratio]


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def brief(value: float) -> str:
    """As 1.2k or 34M, for a table with many columns."""
    value = float(f"{value:.2g}")
    size, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / size:g}{suffix}"


def seconds(work: Work, repeats: int = 3) -> float:
    """The best wall-clock time of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def race(runners: Mapping[str, Work], rounds: int = 5, rest: float = 0.0) -> dict[str, float]:
    """Each one's best time. They take turns, so that a busy spell of the machine hits them all."""
    best = dict.fromkeys(runners, float("inf"))
    for _ in range(rounds):
        for name, work in runners.items():
            if rest:
                time.sleep(rest)
                if best[name] < rest:  # so short a turn would mostly time the core's waking up
                    work()
            best[name] = min(best[name], seconds(work, repeats=1))
    return best


def against_the_best(case: str, unit: str, count: int, times: Mapping[str, float]) -> Row:
    """The rates of "Trodden" and of the fastest other, each of which did `count` things."""
    peer = min(times.keys() - {"Trodden"}, key=times.get)
    return Row(case, unit, count / times["Trodden"], peer, count / times[peer])


def data_folder() -> Path | None:
    """Where the public maps and trajectories are, if the user has them."""
    folder = os.environ.get("TRODDEN_DATA")
    return Path(folder) if folder else None


def show_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)


def show(rows: Iterable[Row]) -> None:
    show_table(["Case", "Trodden", "Peer", "Times better"], map(Row.cells, rows))
