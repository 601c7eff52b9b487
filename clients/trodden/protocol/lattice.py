"""The specs of som and dsom maps. With `actions`, the defaults are those of Calba et al. (2021)."""

from math import prod
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trodden.protocol import limits
from trodden.protocol.fields import Coordinates, Dim, Fraction, Message, Positive, Seed
from trodden.protocol.messages import Policy

Count = Annotated[int, Field(ge=1, lt=2**62)]
Rate = Annotated[Positive, Field(le=1)]


class Schedule(Message):
    """How long rates take to fall. Whichever count is nearer its end sets the progress."""

    episodes: Count | None = None
    observations: Count | None = None

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.episodes is None and self.observations is None:
            raise ValueError("give episodes, observations or both")
        return self


class QLearning(Message):
    rate: tuple[Rate, Rate] = Field((0.1, 0.001), description="α, at the start and at the end.")
    discount: Fraction = 0.95


class Exploration(Message):
    """How a query with `explore` chooses."""

    uniform_until: Fraction = Field(1 / 3, description="The share of the schedule before `policy`.")
    policy: Policy = "boltzmann"
    temperature: Positive = 1.0
    epsilon: Fraction = 0.1


class LatticeSpec(Message):
    kind: str
    dim: Dim = Field(examples=[2])
    shape: list[Count] = Field([10, 10], min_length=1, max_length=limits.LATTICE_AXES)
    low: Coordinates = Field(examples=[[0, 0]], description="Scaled to 0 on each axis.")
    high: Coordinates = Field(examples=[[1, 1]], description="Scaled to 1 on each axis.")
    actions: int | None = Field(None, ge=1, le=limits.ACTIONS)
    schedule: Schedule | None = None
    q_learning: QLearning = Field(default_factory=QLearning)
    exploration: Exploration = Field(default_factory=Exploration)
    seed: Seed = 0

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        for name, values in (("low", self.low), ("high", self.high)):
            if len(values) != self.dim:
                raise ValueError(f"{name} has {len(values)} values, but dim is {self.dim}")
        for axis, (low, high) in enumerate(zip(self.low, self.high, strict=True)):
            if low > high:
                raise ValueError(f"on axis {axis}, low ({low:g}) is above high ({high:g})")
        if self.low == self.high:
            raise ValueError("low equals high, which leaves the nodes no room")
        return self

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        nodes = prod(self.shape)
        if nodes > limits.LATTICE_NODES:
            raise ValueError(f"shape gives {nodes:,} nodes; the limit is {limits.LATTICE_NODES:,}")
        if nodes * self.dim * (self.actions or 1) > limits.LATTICE_VALUES:
            raise ValueError(f"nodes × dim × actions is past the limit, {limits.LATTICE_VALUES:,}")
        return self

    @model_validator(mode="after")
    def _fill_schedule(self) -> Self:
        if self.schedule is None and self.actions:
            self.schedule = Schedule(episodes=1000, observations=1_000_000)
        elif self.schedule is None:
            self.schedule = Schedule(observations=25 * prod(self.shape))
        return self


class SomSpec(LatticeSpec):
    kind: Literal["som"] = "som"
    rate: tuple[Rate, Rate] = Field((0.5, 0.01), description="ε, at the start and at the end.")
    sigma: tuple[Positive, Positive] | None = Field(
        None, description="The neighbourhood's width in lattice steps, at the start and at the end."
    )

    @model_validator(mode="after")
    def _fill_sigma(self) -> Self:
        if self.sigma is None:
            side = max(self.shape)
            self.sigma = (max(side / 10, 1.0), 0.1) if self.actions else (side / 3, 0.5)
        return self


class DsomSpec(LatticeSpec):
    kind: Literal["dsom"] = "dsom"
    form: Literal["calba", "rougier"] | None = Field(
        None, description="Rougier's scales distances, in the lattice and between inputs, to 1."
    )
    rate: Rate = Field(0.1, description="ε.")
    elasticity: Positive | None = Field(None, description="η: how tightly neighbours hold on.")

    @model_validator(mode="after")
    def _fill_form(self) -> Self:
        if self.form is None:
            self.form = "calba" if self.actions else "rougier"
        if self.elasticity is None:
            self.elasticity = _elasticity(self.form, self.dim)
        return self


def _elasticity(form: str, dim: int) -> float:
    """In more than two dimensions, the published values would draw the lattice into a knot."""
    if form == "calba":
        return min(20 / dim, 10.0)
    return 1.75 if dim <= 2 else max(2 / dim, 0.25)
