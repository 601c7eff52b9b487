"""The look that every experiment's figures share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#CC79A7", "#009E73", "#E69F00", "#56B4E9", "#000000", "#999999")

STYLE: dict[str, Any] = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 100,
}


def panels(
    rows: int, columns: int, size: tuple[float, float] = (3.2, 2.6), **options: Any
) -> tuple[Figure, NDArray[Any]]:
    """A figure and its rows × columns axes, each of `size` inches. Options go to `subplots`."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def plot_spread(axes: Axes, x: ArrayLike, runs: ArrayLike, label: str, colour: str) -> None:
    """Draw the median of the runs, one to a row, and shade between their quartiles."""
    lower, median, upper = np.percentile(np.asarray(runs), (25, 50, 75), axis=0)
    axes.plot(x, median, color=colour, label=label)
    axes.fill_between(x, lower, upper, color=colour, alpha=0.2, linewidth=0)
