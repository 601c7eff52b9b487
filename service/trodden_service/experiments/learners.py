"""The learners that both of Yi and Zhang's experiments compare, and how they are scored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from trodden.protocol.navigation import Goal, LongLinks, NavigationSpec, Training
from trodden_service.core.arrays import Floats, Ints
from trodden_service.core.state import State
from trodden_service.experiments.style import COLOURS, panels
from trodden_service.kinds.navigation import NavigationModel

LINKS = {
    "no links": LongLinks(model="none"),
    "Model 1": LongLinks(model="kleinberg", exponent=2.322),
    "Model 2": LongLinks(model="preferential"),
}
PLANNER, PLANNED_ON = "planner", "Model 2"
COLOUR = dict(zip((*LINKS, PLANNER), COLOURS, strict=False))

PENALTY = 1000.0  # in radii: what an episode that fails counts as
WIDENING = 1.15  # from one window of the smoothing to the next
RESAMPLES = 1000


class Trial(NamedTuple):
    """How long and how often one learner is run on one map."""

    goal: Goal
    episodes: int
    runs: int
    first_seed: int

    def window_ends(self) -> Ints:
        count = int(np.log(self.episodes) / np.log(WIDENING)) + 1
        return np.unique(np.geomspace(1, self.episodes, count).round().astype(np.int64))


class Curve(NamedTuple):
    """Penalised distances to the goal, averaged over windows of episodes."""

    episodes: Ints  # the last of each window
    distances: Floats  # [run, window]


def learning_curve(learner: str, spec: NavigationSpec, state: State, trial: Trial) -> Curve:
    ends = trial.window_ends()
    starts, runs = np.r_[0, ends[:-1]], []
    for seed in range(trial.first_seed, trial.first_seed + trial.runs):
        model = NavigationModel(spec.model_copy(update={"seed": seed}), state)
        distances = _distances(model, trial, "q-learning")
        if learner == PLANNER:  # which must first find the reward, as blindly as Q-learning does
            is_found = np.r_[False, np.isfinite(distances[:-1])].cumsum() > 0
            distances[is_found] = _distances(model, trial, "plan")[is_found]
        penalised = np.minimum(distances / spec.radius, PENALTY)
        runs.append(np.add.reduceat(penalised, starts) / (ends - starts))
    return Curve(ends, np.array(runs))


def _distances(model: NavigationModel, trial: Trial, solver: str) -> Floats:
    """How far each episode went, or infinity if it failed."""
    model.set_goal(
        solver, trial.goal.model_copy(update={"solver": solver, "discount_reward": False})
    )
    episodes = model.train(solver, Training(episodes=trial.episodes))
    return np.where(episodes.reached, episodes.distances, np.inf)


def pooled(curves: list[Curve]) -> Curve:
    """One row for each map: the mean of its runs."""
    return Curve(curves[0].episodes, np.array([curve.distances.mean(axis=0) for curve in curves]))


def half_way(episodes: Ints, distances: Floats) -> float:
    """The episode at which a curve comes half way down from its top to its end, and stays there."""
    middle = (distances.max() + distances[-1]) / 2
    above = np.flatnonzero(distances > middle)
    if len(above) == 0:  # it never fell
        return np.nan
    around = [above[-1] + 1, above[-1]]
    centres = (np.r_[0, episodes[:-1]] + 1 + episodes) / 2
    return float(np.interp(middle, distances[around], centres[around]))


def curve_numbers(curve: Curve) -> dict[str, Any]:
    """Of the mean of the rows, with a 95% interval from resampling them."""
    rows, mean = len(curve.distances), curve.distances.mean(axis=0)
    draws = curve.distances[np.random.default_rng(0).integers(rows, size=(RESAMPLES, rows))]
    resampled = [half_way(curve.episodes, draw) for draw in draws.mean(axis=1)]
    return {
        "half_way": half_way(curve.episodes, mean),
        "half_way_interval": np.percentile(resampled, (2.5, 97.5)),
        "final_distance": mean[-1],
        "episodes": curve.episodes,
        "distances": mean,
    }


def curves_figure(maps: Mapping[Any, dict[str, Curve]], columns: int) -> Figure:
    """A panel for each radius, with each learner's mean and the quartiles of its rows."""
    figure, grid = panels(len(maps) // columns, columns, (9.6 / columns, 2.5), sharey=True)
    for axes, (radius, curves) in zip(grid.flat, maps.items(), strict=True):
        for learner, (episodes, distances) in curves.items():
            axes.plot(episodes, distances.mean(axis=0), color=COLOUR[learner], label=learner)
            quartiles = np.percentile(distances, (25, 75), axis=0)
            axes.fill_between(episodes, *quartiles, color=COLOUR[learner], alpha=0.15, linewidth=0)
        axes.set(title=f"r = {radius}", xlabel="episodes", xscale="log", ylim=(0, 1.03 * PENALTY))
    figure.supylabel("penalised distance (radii)", fontsize="medium")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
