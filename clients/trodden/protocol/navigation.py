"""The spec of a navigation map, and the messages that only such maps take."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trodden.protocol import limits
from trodden.protocol.fields import (
    Bitmap,
    Coordinates,
    Dim,
    Flags,
    Fraction,
    IntegerRows,
    Integers,
    Message,
    Name,
    Number,
    NumberRows,
    Points,
    Positive,
    Reply,
    Seed,
    Shapes,
    Vector,
)

NodeId = Annotated[int, Field(ge=0, lt=limits.NODES)]


def _exactly_one(message: Message, *names: str) -> None:
    if sum(getattr(message, name) is not None for name in names) != 1:
        raise ValueError(f"give exactly one of {', '.join(names)}")


class LongLinks(Message):
    model: Literal["preferential", "kleinberg", "none"] = "preferential"
    probability: Fraction = Field(0.1, description="The chance that a new node gets a link.")
    exponent: float | None = Field(None, ge=0, le=limits.DIM, description="Model 1's α: dim.")
    epsilon: Positive = Field(0.001, description="Model 2's weight for a node with no links.")


class Drift(Message):
    """Step 4 of Figure 1: how far an observation pulls its node, and that node's neighbours."""

    winner: Fraction = 0.0002
    neighbours: Fraction = 0.00002


class Drops(Message):
    """A step that falls along `axis` by more than `slope` of its length is taken as one-way."""

    axis: int = Field(2, ge=0)
    slope: Fraction = 0.05


class NavigationSpec(Message):
    kind: Literal["navigation"] = "navigation"
    dim: Dim = Field(examples=[2])
    radius: Positive = Field(examples=[0.5], description="The spacing of the nodes.")
    visibility: Literal["trodden", "walls", "open"] = "trodden"
    tolerance: Positive | None = Field(
        None, description="How far an edge may stray from trodden ground: radius / 4."
    )
    long_links: LongLinks = Field(default_factory=LongLinks)
    drift: Drift = Field(default_factory=Drift)
    scale: list[Positive] | None = Field(
        None, max_length=limits.DIM, description="Multiplies distances on each axis."
    )
    period: list[Positive | None] | None = Field(
        None, max_length=limits.DIM, description="Where each axis wraps."
    )
    max_step: Positive | None = Field(
        None, description="A longer step is a teleport. By default each stream's pace decides."
    )
    reversible: bool = Field(True, description="If false, edges run only as agents have moved.")
    drops: Drops | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _fill_and_check(self) -> Self:
        if self.tolerance is None:
            self.tolerance = self.radius / 4
        if not self.radius / 32 <= self.tolerance <= self.radius * 4:
            raise ValueError("tolerance must lie between radius / 32 and 4 * radius")
        if self.long_links.exponent is None:
            self.long_links = self.long_links.model_copy(update={"exponent": float(self.dim)})
        for name in ("scale", "period"):
            values = getattr(self, name)
            if values is not None and len(values) != self.dim:
                raise ValueError(f"{name} has {len(values)} values, but dim is {self.dim}")
        if self.drops and self.drops.axis >= self.dim:
            raise ValueError(f"drops.axis is {self.drops.axis}, but dim is {self.dim}")
        if self.drops and self.visibility != "trodden":
            raise ValueError("drops are learned from trodden ground, so visibility must be trodden")
        return self


class Grid(Message):
    """`blocked[j][i]` is the cell at x = i, y = j. All that lies outside the grid is blocked."""

    blocked: Bitmap
    resolution: Positive = 1.0
    origin: tuple[Number, Number] = (0.0, 0.0)
    yaw: Number = Field(0.0, description="The grid's rotation about its origin, in radians.")


class Walls(Message):
    segments: Shapes | None = Field(None, examples=[[[[1.0, -1.0], [1.0, 1.0]]]])
    triangles: Shapes | None = None
    grid: Grid | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        _exactly_one(self, "segments", "triangles", "grid")
        return self


class Network(Message):
    """A ready-made graph, to start an empty map from. Its nodes never drift."""

    positions: Points = Field(examples=[[[0.0, 0.0], [3.0, 0.0]]])
    edges: IntegerRows = Field(examples=[[[0, 1]]], description="Pairs of rows of positions.")
    one_way: Flags | None = None


class Size(Message):
    nodes: int
    edges: int


class Goal(Message):
    position: Coordinates = Field(examples=[[0.8, 0.1]])
    radius: Positive | None = Field(None, description="By default the map's own.")
    reward: Positive = 100.0
    solver: Literal["plan", "q-learning"] = "plan"
    gamma: float = Field(0.9, gt=0, lt=1, description="The discount for each radius travelled.")
    alpha: Fraction = 0.5
    epsilon: Fraction = 0.1
    discount_reward: bool = Field(True, description="False gives equation 3 as it is printed.")


class Goals(Message):
    goals: dict[str, Goal]


class Training(Message):
    episodes: int = Field(ge=1, le=limits.EPISODES, examples=[200])
    max_decisions: int = Field(100, ge=1, le=100_000)

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.episodes * self.max_decisions > limits.DECISIONS:
            raise ValueError(f"episodes × max_decisions may be at most {limits.DECISIONS:,}")
        return self


class LearningCurve(Message):
    """A row for each episode, which starts at a random node."""

    reached: Flags
    decisions: Integers
    distances: Vector


class RouteQuery(Message):
    starts: Points = Field(examples=[[[0.0, 0.0]]])
    ends: Points = Field(examples=[[[0.8, 0.1]]])
    straighten: bool = Field(True, description="Cut corners where there is a line of sight.")

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.starts) != len(self.ends):
            raise ValueError(f"there are {len(self.starts)} starts but {len(self.ends)} ends")
        return self


@dataclass
class Route(Reply):
    length: float
    waypoints: Annotated[NumberRows, Field(description="From the start to the end, both included.")]
    nodes: Annotated[Integers, Field(description="Through the graph, before straightening.")]
    unverified: Annotated[
        list[int], Field(description="The legs off trodden ground. Leg i starts at waypoint i.")
    ]


@dataclass
class Routes(Reply):
    routes: list[Route | None]


class Ball(Message):
    center: Coordinates
    radius: Positive


class Box(Message):
    low: Coordinates
    high: Coordinates


class Gate(Ball):
    """A disc that faces along `normal`. In two dimensions that is a line across the way."""

    normal: Coordinates


class Zone(Message):
    """A place that is closed or, given a price, costs extra to pass."""

    edge: tuple[NodeId, NodeId] | None = None
    ball: Ball | None = Field(None, examples=[{"center": [0.4, 0.1], "radius": 0.2}])
    box: Box | None = None
    gate: Gate | None = None
    price: Positive | None = Field(
        None,
        description="Extra length, charged for each unit travelled in a ball or box, "
        "and once for an edge or gate.",
    )

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        _exactly_one(self, "edge", "ball", "box", "gate")
        return self


class Zones(Message):
    zones: dict[str, Zone]


class Stuck(Message):
    """An agent at `position` cannot get any nearer to `target`."""

    position: Vector = Field(examples=[[0.4, 0.1]])
    target: Vector = Field(examples=[[0.8, 0.1]])


class Closed(Message):
    zone: Name = Field(description="The gate that now closes the way. Delete it to reopen.")
