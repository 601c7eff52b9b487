"""A plan: all that is needed to answer queries. It is never changed, only replaced."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden_service.core.arrays import Floats, Ints

# The last two outputs of a node's model. Those before them are the change of state.
REWARD, ENDING = -2, -1
# A plan is solved twice: with a fine for what the model is unsure of, and with a bonus for it.
CAUTIOUS, CURIOUS = 0, 1
# Below this trust, the model misses by more than values are blurred.
ERRATIC = 0.02


class Plan(NamedTuple):
    """All but `positions` is in scaled units: (position − centre) / scale."""

    centre: Floats
    scale: Floats
    low: Floats  # the box around all that was seen
    high: Floats
    positions: Floats  # node, axis
    points: Floats  # the same, scaled
    visits: Ints
    neighbours: NDArray[np.int32]  # node, rank; a node is its own first
    blur: Floats  # the squared width over which values are blended around each node
    models: NDArray[np.float32]  # see `dynamics`
    trust: Floats  # node, action: how much of a rollout's say outlasts this step
    successors: Ints  # node, action: a node close to where the action leads
    reward_range: Floats
    last_rewards: Floats  # mood, node, action
    bonuses: Floats  # mood, node, action
    q: Floats  # mood, node, action

    def is_sound(self, dim: int, actions: int) -> bool:
        """Whether the kernels, which check no bounds, can run on a plan that came from outside."""
        nodes = len(self.points)
        shapes = {
            "centre scale low high": (dim,),
            "positions points": (nodes, dim),
            "visits blur": (nodes,),
            "neighbours": (nodes, self.neighbours.shape[-1]),
            "models": (nodes, actions, 1 + dim, dim + 2),
            "trust successors": (nodes, actions),
            "reward_range": (2,),
            "last_rewards bonuses q": (2, nodes, actions),
        }
        types = {"visits": "<i8", "neighbours": "<i4", "models": "<f4", "successors": "<i8"}
        for fields, shape in shapes.items():
            for field in fields.split():
                array = getattr(self, field)
                fits = (array.shape, array.dtype) == (shape, types.get(field, "<f8"))
                if not (fits and np.isfinite(array).all()):
                    return False
        links = np.hstack([self.neighbours, self.successors])
        return bool(
            0 <= links.min() <= links.max() < nodes
            and (links[:, 0] == np.arange(nodes)).all()  # or a walk might never end
            and min(self.scale.min(), self.blur.min()) > 0
        )
