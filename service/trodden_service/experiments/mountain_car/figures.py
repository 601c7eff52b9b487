"""Figures 1 to 4 of the paper, and the learning curves of every kind of map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from trodden_service.core.arrays import Ints
from trodden_service.experiments.mountain_car.evaluation import FAILURE, Curve
from trodden_service.experiments.mountain_car.lattices import SCHEMES, LatticeRun
from trodden_service.experiments.style import COLOURS, panels, plot_spread

Runs = dict[str, list[LatticeRun]]  # a run for each seed, by the lattice's name

_PUSHES = (("<", "left", COLOURS[0]), ("|", "none", "black"), (">", "right", COLOURS[1]))
_SCHEME_NAMES = {"bmu": "BMU", "i-som": "I-SOM", "ci-som": "CI-SOM", "shepard": "Shepard"}


def supports(runs: Runs) -> Figure:
    """Figure 1: the first seed's nodes on Mountain Car, their best actions, and a greedy drive."""
    figure, (row,) = panels(1, len(runs), (3.2, 3.3), sharex=True, sharey=True)
    for axes, (name, (run, *_)) in zip(row, runs.items(), strict=True):
        ends = run.positions[np.column_stack([run.edges["source"], run.edges["target"]])]
        axes.add_collection(LineCollection(list(ends), colors="0.8", linewidths=0.6, zorder=0))
        for action, (marker, label, colour) in enumerate(_PUSHES):
            nodes = run.positions[run.best_actions == action]
            axes.scatter(*nodes.T, marker=marker, color=colour, s=16, label=label)
        axes.plot(*run.trajectory.T, color=COLOURS[3], label="greedy trajectory")
        steps = len(run.trajectory)
        outcome = f"{steps} steps" if steps < FAILURE else "fails"
        axes.set(title=f"{name}: {outcome}", xlabel="position")
    row[0].set(ylabel="velocity")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def neighbour_distances(runs: Runs) -> Figure:
    """Figure 2, for the first seed and for all seeds together."""
    figure, (row,) = panels(1, len(runs), sharex=True, sharey=True)
    lengths = {name: np.array([run.edges["length"] for run in runs[name]]) for name in runs}
    bins = np.linspace(0, np.max(list(lengths.values())), 41)
    for axes, colour, (name, seeds) in zip(row, COLOURS, lengths.items(), strict=False):
        axes.hist(seeds.ravel(), bins, density=True, color=colour, alpha=0.5, label="all seeds")
        axes.hist(seeds[0], bins, density=True, color="black", histtype="step", label="first seed")
        axes.set(title=name, xlabel="distance between lattice neighbours")
    row[0].set(ylabel="density")
    row[0].legend()
    return figure


def training(runs: Runs, episodes: int) -> Figure:
    """Figure 3: the test episodes at each checkpoint."""
    columns = {name: np.array([run.curve.lengths for run in runs[name]]) for name in runs}
    checkpoints = next(iter(columns.values())).shape[1]
    labels = [str(episodes * (index + 1) // checkpoints) for index in range(checkpoints)]
    return _lengths_and_failures(columns, labels, "training episodes")


def interpolation(runs: Runs) -> Figure:
    """Figure 4: the test episodes at the end, by each scheme."""
    columns = {name: np.array([run.final_lengths for run in runs[name]]) for name in runs}
    return _lengths_and_failures(columns, [_SCHEME_NAMES[scheme] for scheme in SCHEMES], "")


def learning_curves(tasks: dict[str, dict[str, list[Curve]]]) -> Figure:
    """Each seed's median test episode against the steps spent, for every task and learner."""
    figure, (row,) = panels(1, len(tasks), (4.8, 3.2), sharey=True)
    for axes, (task, learners) in zip(row, tasks.items(), strict=True):
        for colour, (name, curves) in zip(COLOURS, learners.items(), strict=False):
            steps = np.mean([curve.steps for curve in curves], axis=0)
            medians = [np.median(curve.lengths, axis=1) for curve in curves]
            plot_spread(axes, steps, medians, name, colour)
        axes.set(title=task, xlabel="training steps", xscale="log", ylim=(0, FAILURE + 10))
    row[0].set(ylabel=f"median episode length ({FAILURE}: failed)")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _lengths_and_failures(columns: dict[str, Ints], labels: list[str], xlabel: str) -> Figure:
    """Each column's lengths are (seeds, labels, tests). As in the paper, boxes omit failures."""
    figure, (top, bottom) = panels(
        2, len(columns), (3.2, 2.0), sharex=True, sharey="row", height_ratios=(2, 1)
    )
    for index, (name, lengths) in enumerate(columns.items()):
        _boxes(top[index], lengths, COLOURS[index])
        top[index].set(title=name)
        failed = 100 * (lengths == FAILURE).mean(axis=(0, 2))
        bottom[index].bar(range(len(labels)), failed, color=COLOURS[index])
        bottom[index].set_xticks(range(len(labels)), labels, fontsize="small")
        bottom[index].set(xlabel=xlabel)
    top[0].set(ylabel="steps to the goal")
    bottom[0].set(ylabel="failed (%)", ylim=(0, 100))
    return figure


def _boxes(axes: Axes, lengths: Ints, colour: str) -> None:
    groups = [group[group < FAILURE] for group in lengths.swapaxes(0, 1)]
    axes.boxplot(
        groups,
        positions=range(len(groups)),
        whis=(5, 95),
        widths=0.6,
        showfliers=False,
        manage_ticks=False,
        medianprops={"color": colour, "linewidth": 2},
    )
