"""Long training in slices, between which the map answers other calls."""

from collections.abc import Callable

import numpy as np

from trodden.protocol.calls import Request
from trodden.protocol.navigation import LearningCurve

_SLICE_DECISIONS = 500_000  # some tens of milliseconds


def train_in_slices(request: Request, run: Callable[[Request], LearningCurve]) -> LearningCurve:
    """Each slice is committed, so training that is cut short keeps what it has learned."""
    training = request.body
    most = max(1, _SLICE_DECISIONS // training.max_decisions)
    curves = []
    for done in range(0, training.episodes, most):
        part = training.model_copy(update={"episodes": min(most, training.episodes - done)})
        curves.append(run(request._replace(body=part)))
    return LearningCurve(
        **{
            column: np.concatenate([getattr(curve, column) for curve in curves])
            for column in LearningCurve.model_fields
        }
    )
