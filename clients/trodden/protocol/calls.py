"""The table of calls. It drives the HTTP routes, the WebSocket, OpenAPI and the clients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from trodden.errors import InvalidInput
from trodden.protocol import maps, messages, navigation
from trodden.protocol.specs import Spec


@dataclass(frozen=True, eq=False)
class Call:
    name: str
    method: str
    path: str
    body: Any  # the type of the request, which a GET carries in its query string
    reply: Any
    summary: str
    writes: bool = False
    step: bool = False  # quick for a few rows, and made at every step of an agent's loop
    repeatable: bool = True  # harmless to send again when its reply was lost


def _call(name: str, route: str, body: Any, reply: Any, summary: str, **traits: bool) -> Call:
    method, _, rest = route.partition(" ")
    return Call(name, method, f"/v1/maps/{{name}}{rest}", body, reply, summary, **traits)


_STEP = {"step": True}
_WRITE = {"writes": True}
_ONCE = {"writes": True, "repeatable": False}

# fmt: off
_TABLE = [
    _call("observe", "POST /observations", messages.Observations, messages.Observed,
          "Learn from a batch of observations", **_STEP, **_WRITE),
    _call("nearest", "POST /nearest", messages.NearestQuery, messages.Nearest,
          "Find the nearest nodes", **_STEP),
    _call("actions", "POST /actions", messages.ActionQuery, messages.Actions,
          "Choose an action at each position", **_STEP),
    _call("q_values", "POST /q-values", messages.ValueQuery, messages.QValues,
          "Read the Q-values at each position", **_STEP),
    _call("routes", "POST /routes", navigation.RouteQuery, navigation.Routes,
          "Find the shortest routes"),
    Call("maps", "GET", "/v1/maps", None, maps.Maps, "List the maps"),
    _call("create", "PUT", Spec, Spec, "Create a map, unless it exists with this spec", **_WRITE),
    _call("spec", "GET", None, Spec, "Read a map's spec"),
    _call("delete", "DELETE", None, None, "Delete a map", **_ONCE),
    _call("stats", "GET /stats", None, maps.Stats, "Read the statistics"),
    _call("graph", "GET /graph", maps.GraphQuery, maps.Document, "Export the graph"),
    _call("picture", "GET /picture", maps.PictureQuery, maps.Picture,
          "Read all that it takes to draw the map"),
    _call("freeze", "PUT /frozen", maps.Frozen, maps.Frozen,
          "Forbid every change, or allow changes again", **_WRITE),
    _call("settle", "POST /settle", None, None, "Wait until no planning is running or due"),
    _call("archive", "GET /archive", None, maps.Document, "Export the whole map"),
    _call("restore", "PUT /archive", maps.Document, Spec, "Create a map from an archive", **_ONCE),
    _call("set_walls", "PUT /walls", navigation.Walls, navigation.Size,
          "Replace the walls", **_WRITE),
    _call("walls", "GET /walls", None, navigation.Walls | None, "Read the walls"),
    _call("cover", "POST /cover", None, navigation.Size,
          "Grow nodes over all the free space of the uploaded grid", **_ONCE),
    _call("set_network", "PUT /network", navigation.Network, navigation.Size,
          "Start an empty map from a ready-made graph", **_ONCE),
    _call("goals", "GET /goals", None, navigation.Goals, "List the goals"),
    _call("set_goal", "PUT /goals/{goal}", navigation.Goal, navigation.Goal,
          "Set a goal", **_WRITE),
    _call("delete_goal", "DELETE /goals/{goal}", None, None, "Delete a goal", **_ONCE),
    _call("train", "POST /goals/{goal}/train", navigation.Training, navigation.LearningCurve,
          "Run episodes of Q-learning on the graph", **_ONCE),
    _call("zones", "GET /zones", None, navigation.Zones, "List the zones"),
    _call("set_zone", "PUT /zones/{zone}", navigation.Zone, navigation.Zone,
          "Close or price a place", **_WRITE),
    _call("delete_zone", "DELETE /zones/{zone}", None, None, "Reopen a place", **_ONCE),
    _call("stuck", "POST /stuck", navigation.Stuck, navigation.Closed,
          "Close the way on which an agent is stuck", **_ONCE),
]
# fmt: on
CALLS = {call.name: call for call in _TABLE}


class Request(NamedTuple):
    """A call as it was made, before anything is checked."""

    call: Call
    name: str = ""  # of the map
    item: str | None = None  # the goal or zone
    body: Any = None
    # Batches to observe first. The reply does not wait for their commit, nor acknowledge them.
    ahead: Sequence[Any] | None = None

    @property
    def writes(self) -> bool:
        """Whether the call itself, once checked, changes the map. Exploring does."""
        return self.call.writes or (self.call.name == "actions" and self.body.explore)


@cache
def adapter(message_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(message_type)


@cache
def validator(message_type: Any) -> Callable[[object], Any]:
    adapter(message_type).rebuild()
    return adapter(message_type).validator.validate_python


def parse(message_type: Any, body: object, subject: str = "") -> Any:
    """Check a body, and name what is wrong with it without echoing it."""
    try:
        return validator(message_type)(body)
    except ValidationError as error:
        causes = []
        for fault in error.errors(include_url=False, include_input=False)[:3]:
            where = ".".join(map(str, fault["loc"])) or subject
            cause = fault["msg"].removeprefix("Value error, ")
            causes.append((f"{where[:100]}: {cause}" if where else cause)[:400])
        raise InvalidInput("; ".join(causes)) from None
