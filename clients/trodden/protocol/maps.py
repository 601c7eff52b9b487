"""The messages about a map as a whole."""

from typing import Literal

from pydantic import ConfigDict, Field

from trodden.protocol.fields import Flags, IntegerRows, Integers, Message, Name, NumberRows, Rows
from trodden.protocol.navigation import Goal, Walls

GraphFormat = Literal["node-link", "graphml", "nav2"]
Colouring = Literal["visits", "value", "action"]


class Listing(Message):
    name: str
    kind: str
    dim: int
    version: int = Field(description="Rises with every commit.")


class Maps(Message):
    maps: list[Listing]


class Frozen(Message):
    frozen: bool = Field(examples=[True])


class Stats(Message):
    """Beside these stand the statistics of the graph, and those of the kind of map."""

    model_config = ConfigDict(extra="allow")

    observations: int
    frozen: bool
    episodes: int = Field(description="How many have ended, of those that came with rewards.")
    returns: list[float] = Field(description="Of the latest episodes, oldest first.")
    nodes: int
    edges: int


class GraphQuery(Message):
    format: GraphFormat = "node-link"


class Document(Message):
    """A file. Over HTTP it is the whole body."""

    content: bytes
    media_type: str = "application/octet-stream"


class PictureQuery(Message):
    goal: Name | None = Field(None, description="The goal whose values to show.")
    values: bool = Field(True, description="If false, skip the planning that values may take.")
    walls: bool = Field(False, description="Send the walls too.")


class Picture(Message):
    """All that it takes to draw a map."""

    version: int
    positions: NumberRows
    visits: Integers
    values: Rows = Field(description="What each node is worth, or null where that is unknown.")
    actions: Integers | None = Field(description="The best action at each node.")
    edges: IntegerRows
    long: Flags
    one_way: Flags
    agents: dict[str, list[float]] = Field(description="Where the latest streams stand.")
    goals: dict[str, Goal]
    walls: Walls | None = None
