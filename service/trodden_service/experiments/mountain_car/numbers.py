"""The numbers behind the figures. Spreads and tests are over seeds, never over episodes."""

from typing import Any

import numpy as np
from scipy.stats import mannwhitneyu

from trodden_service.core.arrays import Ints
from trodden_service.experiments.mountain_car.evaluation import FAILURE, Curve
from trodden_service.experiments.mountain_car.lattices import SCHEMES, LatticeRun
from trodden_service.experiments.study import spread

Numbers = dict[str, Any]


def curve_numbers(curves: list[Curve]) -> Numbers:
    lengths = np.array([curve.lengths for curve in curves])
    return {
        "steps": np.mean([curve.steps for curve in curves], axis=0),
        "checkpoints": [_episodes(checkpoint) for checkpoint in lengths.swapaxes(0, 1)],
        "mean_length_over_training": spread(lengths.mean(axis=(1, 2))),
    }


def lattice_numbers(runs: list[LatticeRun]) -> Numbers:
    final = np.array([run.final_lengths for run in runs]).swapaxes(0, 1)
    gaps = np.array([run.edges["length"] for run in runs])
    return curve_numbers([run.curve for run in runs]) | {
        "final": dict(zip(SCHEMES, map(_episodes, final), strict=True)),
        "neighbour_distance_cv": spread(gaps.std(axis=1) / gaps.mean(axis=1)),
        "training_episodes_that_reached_the_goal": spread([run.successes for run in runs]),
    }


def p_values(lattices: dict[str, Numbers]) -> Numbers:
    """Two-sided Mann-Whitney tests: each DSOM against the SOM, and each scheme against BMU."""
    som, tests = lattices["SOM"], {}
    for name, own in lattices.items():
        final = {scheme: own["final"][scheme]["median_by_seed"] for scheme in SCHEMES}
        pairs = {f"{scheme} against bmu": (final[scheme], final["bmu"]) for scheme in SCHEMES[1:]}
        if own is not som:
            pairs["bmu against SOM"] = final["bmu"], som["final"]["bmu"]["median_by_seed"]
            for measure in ("mean_length_over_training", "neighbour_distance_cv"):
                pairs[f"{measure} against SOM"] = own[measure], som[measure]
        tests[name] = {
            test: mannwhitneyu(one["seeds"], other["seeds"]).pvalue
            for test, (one, other) in pairs.items()
        }
    return tests


def _episodes(lengths: Ints) -> Numbers:
    """Of (seeds, tests). A failure counts at its full length, so it cannot flatter a median."""
    return {
        "median_by_seed": spread(np.median(lengths, axis=1)),
        "median_episode": np.median(lengths),
        "failed": (lengths == FAILURE).mean(),
    }
