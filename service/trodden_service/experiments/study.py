"""What every experiment is given: processes to run its seeds in, and a folder for its results."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.style
import numpy as np
import orjson
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from rich.console import Console
from rich.progress import track

from trodden_service.experiments import EXPERIMENTS
from trodden_service.experiments.style import STYLE

Job = TypeVar("Job")
Result = TypeVar("Result")

_JSON = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_INDENT_2


def spread(by_seed: ArrayLike) -> dict[str, Any]:
    seeds = np.asarray(by_seed)
    lower, median, upper = np.percentile(seeds, (25, 50, 75))
    return {"median": median, "quartiles": [lower, upper], "seeds": seeds}


@dataclass
class Study:
    name: str
    out: Path
    quick: bool
    workers: int
    files: list[Path] = field(default_factory=list)
    numbers: dict[str, Any] = field(default_factory=dict)

    def run(self) -> None:
        """Run the experiment of this name."""
        self.out.mkdir(parents=True, exist_ok=True)
        self.record("quick", self.quick)  # an unwritable folder fails now, and not at the end
        with matplotlib.style.context(STYLE):
            import_module(f"{__package__}.{EXPERIMENTS[self.name]}").run(self)

    def each(self, title: str, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Return `work(job)` for each job, from parallel processes, with a progress bar.

        `work` must be a module's function, or a partial of one. Put the longest jobs first.
        """
        results = dict(self.progress(title, self._finished(work, jobs), len(jobs)))
        return [results[index] for index in range(len(jobs))]

    def progress(self, title: str, steps: Iterable[Job], total: int | None = None) -> Iterable[Job]:
        return track(steps, title, total, console=Console(stderr=True))

    def save(self, name: str, figure: Figure) -> None:
        """Write EXPERIMENT-NAME.png."""
        self.files.append(self.out / f"{self.name}-{name}.png")
        figure.savefig(self.files[-1])

    def record(self, name: str, numbers: object) -> None:
        """Add to EXPERIMENT.json. Arrays must be contiguous, and NaN becomes null."""
        self.numbers[name] = numbers
        path = self.out / f"{self.name}.json"
        path.write_bytes(orjson.dumps(self.numbers, option=_JSON))
        if path not in self.files:
            self.files.append(path)

    def _finished(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Result]]:
        if min(self.workers, len(jobs)) <= 1:
            yield from enumerate(map(work, jobs))
            return
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the processes already fill the cores
        pool = ProcessPoolExecutor(self.workers, multiprocessing.get_context("spawn"))
        try:
            places = {pool.submit(work, job): index for index, job in enumerate(jobs)}
            for future in as_completed(places):
                yield places[future], future.result()
        finally:
            pool.shutdown(cancel_futures=True)
