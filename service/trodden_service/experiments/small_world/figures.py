"""Figures 2, 3 and 5 of the paper."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from trodden_service.experiments.learners import COLOUR, LINKS
from trodden_service.experiments.small_world.runs import Effort, Run
from trodden_service.experiments.small_world.walk import WALLS
from trodden_service.experiments.style import panels, plot_spread

Numbers = dict[float, dict[str, Any]]  # by radius

TICKS = (1, 2, 5, 10, 20, 50, 100)  # for degrees and hops


def networks(run: Run, numbers: Numbers, effort: Effort) -> Figure:
    """Figure 2. As in the paper, a network with long links shows only those."""
    figure, (top, bottom) = panels(2, len(LINKS), (3.0, 2.6), height_ratios=(3, 2), sharey="row")
    finest = min(numbers)
    for above, below, name in zip(top, bottom, LINKS, strict=True):
        nodes, edges = run.graphs[name]
        drawn = edges[edges["long"]] if edges["long"].any() else edges
        ends = nodes["position"][np.column_stack([drawn["source"], drawn["target"]])]
        above.add_collection(LineCollection(list(ends), colors=COLOUR[name], linewidths=0.5))
        above.add_collection(LineCollection(list(WALLS), colors="black", clip_on=False))
        above.set(title=f"{name}, r = {effort.drawn_radius}", aspect=1)
        above.set_axis_off()
        shares = numbers[finest]["networks"][name]["share_by_degree"]
        degrees = np.flatnonzero(shares)
        below.loglog(degrees, shares[degrees], "o", markersize=3, color=COLOUR[name])
        below.set(xlabel=f"degree, r = {finest}")
        below.sharex(bottom[0])
    bottom[0].set_xticks(TICKS, map(str, TICKS))
    bottom[0].set_xticks([], minor=True)
    bottom[0].autoscale()
    bottom[0].set(ylabel="share of nodes")
    return figure


def path_lengths(numbers: Numbers) -> Figure:
    """Figure 3, where a logarithm is a straight line, and again where a power is."""
    figure, (row,) = panels(1, 2, (4.2, 3.0))
    for axes, scale in zip(row, ("linear", "log"), strict=True):
        for name in LINKS:
            hops = [size["networks"][name]["mean_hops"]["seeds"] for size in numbers.values()]
            plot_spread(axes, _nodes(numbers), np.transpose(hops), name, COLOUR[name])
        axes.set(xscale="log", yscale=scale, xlabel="nodes", ylabel="mean hops between two nodes")
    row[1].set_yticks(TICKS[1:], map(str, TICKS[1:]))
    row[1].set_yticks([], minor=True)
    row[0].legend()
    return figure


def convergence(numbers: Numbers) -> Figure:
    """Figure 5, with 95% intervals."""
    figure, ((axes,),) = panels(1, 1, (4.8, 3.2))
    for name, colour in COLOUR.items():
        sizes = [size["learners"][name] for size in numbers.values()]
        halves = [size["half_way"] for size in sizes]
        low, high = np.transpose([size["half_way_interval"] for size in sizes])
        axes.loglog(_nodes(numbers), halves, "o-", markersize=3, color=colour, label=name)
        axes.fill_between(_nodes(numbers), low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel="nodes", ylabel="episodes to 50% convergence")
    axes.legend()
    return figure


def _nodes(numbers: Numbers) -> list[float]:
    return [size["networks"]["no links"]["nodes"]["median"] for size in numbers.values()]
