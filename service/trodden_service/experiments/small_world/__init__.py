"""Yi and Zhang (2005), section 4.1: small-world networks around a T, and Q-learning on them."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from trodden_service.experiments.learners import COLOUR, LINKS, curve_numbers, curves_figure, pooled
from trodden_service.experiments.small_world import figures
from trodden_service.experiments.small_world.runs import Effort, Run, run_seed
from trodden_service.experiments.study import Study, spread

FULL = Effort(
    radii=(0.2, 0.1, 0.05, 0.025, 0.02, 0.0125, 0.01, 0.00625), seeds=10, runs=40, drawn_radius=0.02
)
QUICK = Effort(radii=(0.2, 0.1, 0.05, 0.025), seeds=2, runs=2, drawn_radius=0.025)


def run(study: Study) -> None:
    effort = QUICK if study.quick else FULL
    study.record("settings", effort._asdict())
    jobs = list(product(sorted(effort.radii), range(effort.seeds)))
    done = dict(zip(jobs, study.each("Networks", partial(run_seed, effort), jobs), strict=True))
    runs = {radius: [done[radius, seed] for seed in range(effort.seeds)] for radius in effort.radii}
    curves = {
        radius: {name: pooled([run.curves[name] for run in seeds]) for name in COLOUR}
        for radius, seeds in runs.items()
    }
    numbers = {
        radius: {
            "networks": {name: _network_numbers(runs[radius], name) for name in LINKS},
            "learners": {name: curve_numbers(curve) for name, curve in curves[radius].items()},
        }
        for radius in effort.radii
    }
    study.record("radii", numbers)
    study.save("2-networks", figures.networks(runs[effort.drawn_radius][0], numbers, effort))
    study.save("3-path-length", figures.path_lengths(numbers))
    study.save("4-learning", curves_figure(curves, columns=4))
    study.save("5-convergence", figures.convergence(numbers))


def _network_numbers(runs: list[Run], name: str) -> dict[str, Any]:
    stats = [run.stats[name] for run in runs]
    histograms = [np.array(seed["degree_histogram"]) for seed in stats]
    degrees = np.concatenate([np.arange(len(counts)).repeat(counts) for counts in histograms])
    measures = ("nodes", "edges", "long_links", "components", "mean_hops", "clustering")
    return {measure: spread([seed[measure] for seed in stats]) for measure in measures} | {
        "largest_degree": spread([len(counts) - 1 for counts in histograms]),
        "share_by_degree": np.bincount(degrees) / len(degrees),
    }
