"""The requests and replies that every kind of map shares."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trodden.protocol import limits
from trodden.protocol.fields import (
    Flags,
    IntegerRows,
    Integers,
    Message,
    Name,
    NumberRows,
    Points,
    Reply,
    Rows,
    Serial,
    StreamName,
    Vector,
)

Interpolation = Literal["bmu", "i-som", "ci-som", "shepard"]
Policy = Literal["greedy", "epsilon-greedy", "boltzmann", "uniform"]

Generation = Annotated[int | None, Field(description="Control maps renumber nodes at each plan.")]
COLUMNS = ("first", "actions", "rewards", "terminated")


class Batch(Message):
    positions: Points = Field(examples=[[[0.0, 0.0], [0.4, 0.1], [0.8, 0.1]]])


class Observations(Batch):
    """Row i: the agent took `actions[i]`, got `rewards[i]` and arrived at `positions[i]`."""

    stream: StreamName | None = Field(None, description="One agent's sequence of rows.")
    seq: Serial | None = Field(None, description="The number of the first row in its stream.")
    first: Flags | None = Field(None, description="The row starts an episode.")
    actions: Integers | None = None
    rewards: Vector | None = None
    terminated: Flags | None = Field(None, description="The episode ended here, not by a timeout.")
    receipt: tuple[StreamName, Serial] | None = Field(
        None,
        description="A sender's name and its count of batches. A batch whose count is not new "
        "is skipped, so that one without `seq` is safe to send again too.",
    )

    @model_validator(mode="after")
    def _columns_agree(self) -> Self:
        for name in COLUMNS:
            column = getattr(self, name)
            if column is not None and len(column) != len(self.positions):
                raise ValueError(
                    f"{name} has {len(column)} rows, but positions has {len(self.positions)}"
                )
        if self.seq is not None and self.stream is None:
            raise ValueError("seq counts the rows of a stream, so it needs a stream")
        return self


@dataclass
class Observed(Reply):
    nodes: Annotated[Integers, Field(description="The best matching node of each row, or -1.")]
    next_seq: int | None = None
    generation: Generation = None


class NearestQuery(Batch):
    k: int = Field(1, ge=1, le=limits.K)
    visible: bool = False


@dataclass
class Nearest(Reply):
    """Nearest first. Where there are fewer than k, the rest are -1, at an infinite distance."""

    nodes: IntegerRows
    distances: NumberRows
    generation: Generation = None


class ValueQuery(Batch):
    goal: Name | None = None
    interpolation: Interpolation | None = None


@dataclass
class QValues(Reply):
    q: Rows
    targets: Annotated[Rows, Field(description="On a navigation map, where each leads.")] = None
    generation: Generation = None


class ActionQuery(ValueQuery):
    explore: bool = False
    policy: Policy | None = Field(None, description="How a som or dsom chooses.")
    agents: Annotated[list[StreamName], Field(fail_fast=True)] | None = Field(
        None, description="Who is at each position, so that explorers keep their own frontiers."
    )


@dataclass
class Actions(Reply):
    actions: Annotated[Rows, Field(description="Each an integer, a point to head for, or null.")]
    generation: Generation = None
