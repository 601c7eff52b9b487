"""Fit a discrete power law, by the method of Clauset, Shalizi and Newman (2009)."""

import numpy as np
from scipy.special import zeta

from trodden_service.core.arrays import Ints

FEWEST_IN_TAIL = 10
MOST_CUTOFFS = 64
STEEPEST = 50.0


def fit_power_law(histogram: Ints) -> dict[str, float] | None:
    """Fit the tail of the degrees, from the degree that gives the least KS distance.

    This works on the histogram, so a million nodes cost no more than a hundred.
    """
    degrees = np.flatnonzero(histogram[1:]) + 1
    cutoffs = [low for low in degrees[:-1] if histogram[low:].sum() >= FEWEST_IN_TAIL]
    tails = [degrees[degrees >= low] for low in cutoffs[:MOST_CUTOFFS]]
    fits = [_fit_tail(tail, histogram[tail]) for tail in tails]
    return min(fits, key=lambda fit: fit["ks_distance"], default=None)


def _fit_tail(degrees: Ints, counts: Ints) -> dict[str, float]:
    lowest, shares = int(degrees[0]), counts / counts.sum()
    mean_log = shares @ np.log(degrees)
    low, high = 1.001, STEEPEST
    for _ in range(5):  # the likelihood has one peak, so close in on it
        exponents = np.linspace(low, high, 25)
        best = int(np.argmin(exponents * mean_log + np.log(zeta(exponents, lowest))))
        low, high = exponents[max(best - 1, 0)], exponents[min(best + 1, 24)]
    exponent = float(exponents[best])
    fitted_below = 1 - zeta(exponent, degrees) / zeta(exponent, lowest)
    distance = np.abs(np.cumsum(shares) - shares - fitted_below).max()
    return {"exponent": exponent, "min_degree": lowest, "ks_distance": float(distance)}
