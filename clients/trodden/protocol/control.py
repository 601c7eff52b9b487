"""The spec of a control map."""

from typing import Literal, Self

from pydantic import Field, model_validator

from trodden.protocol import limits
from trodden.protocol.fields import Fraction, Message, Seed

# A plan falls due only at a multiple of this many transitions. An agent that calls `settle` at each
# multiple never races the planner, and so repeats itself exactly.
PLANNING_BEAT = 100


class ControlSpec(Message):
    kind: Literal["control"] = "control"
    dim: int = Field(ge=1, le=limits.CONTROL_DIM, examples=[2])
    actions: int = Field(ge=1, le=limits.CONTROL_ACTIONS, examples=[3])
    discount: float = Field(0.99, ge=0, le=0.999)
    epsilon: Fraction = Field(0.1, description="The share of random actions under `explore`.")
    max_nodes: int | None = Field(
        None,
        ge=1,
        le=limits.CONTROL_NODES,
        description="6,000, or fewer if their models are large.",
    )
    seed: Seed = 0

    @model_validator(mode="after")
    def _fit_nodes_to_budget(self) -> Self:
        room = limits.CONTROL_VALUES // (self.actions * (self.dim + 1) * (self.dim + 2))
        if self.max_nodes is None:
            self.max_nodes = min(6000, room // 4)
        if self.max_nodes > room:
            raise ValueError(f"with this dim and these actions, max_nodes is at most {room:,}")
        return self
