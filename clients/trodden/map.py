"""One map, and every call that it takes."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from trodden.errors import InvalidInput
from trodden.protocol import navigation, wire
from trodden.protocol.calls import CALLS, Request, parse
from trodden.protocol.maps import Colouring, GraphFormat, Picture
from trodden.protocol.messages import Interpolation, Nearest, Observed, Policy, QValues
from trodden.protocol.navigation import Goal, LearningCurve, Route, Size, Walls, Zone
from trodden.protocol.ragged import Ragged
from trodden.transport import Transport
from trodden.writer import Writer, Writers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Map:
    """A call that returns has been committed.

    `positions` is a batch of points or a single one. For a single point, the columns that go with
    it are single values, and so is the answer.
    """

    def __init__(self, transport: Transport, name: str, spec: Any) -> None:
        self.name = name
        self.spec = spec
        self._transport = transport
        self._writers = Writers(transport)

    def __repr__(self) -> str:
        return f"<trodden.Map {self.name!r}: {self.spec.kind}, {self.spec.dim}-D>"

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows."""
        return cast(Any, self.plot())._repr_png_() if find_spec("matplotlib") else None

    def observe(
        self,
        positions: ArrayLike,
        *,
        stream: str | None = None,
        seq: int | None = None,
        first: ArrayLike | None = None,
        actions: ArrayLike | None = None,
        rewards: ArrayLike | None = None,
        terminated: ArrayLike | None = None,
    ) -> Observed:
        """Row i: the agent took `actions[i]`, got `rewards[i]` and arrived at `positions[i]`.

        Batches of one `stream` continue each other. Without one, a batch is a path of its own.
        """
        points, single = _as_batch(positions)
        body = {"positions": points, "stream": stream, "seq": seq}
        columns = {"first": first, "actions": actions, "rewards": rewards, "terminated": terminated}
        for name, column in columns.items():
            if column is not None:
                body[name] = [column] if single and np.ndim(column) == 0 else column
        reply = self._call("observe", body)
        if single:
            reply.nodes = reply.nodes.item()
        return cast(Observed, reply)

    def writer(self, stream: str | None = None, *, batch: int = 1024) -> Writer:
        """A buffer for one agent's rows, which sends them `batch` at a time."""
        return Writer(self._writers, self.name, self.spec.dim, stream, batch)

    def nearest(self, positions: ArrayLike, k: int = 1, *, visible: bool = False) -> Nearest:
        points, single = _as_batch(positions)
        reply: Nearest = self._call("nearest", {"positions": points, "k": k, "visible": visible})
        if single:
            reply.nodes, reply.distances = reply.nodes[0], reply.distances[0]
        return reply

    def q_values(
        self,
        positions: ArrayLike,
        goal: str | None = None,
        *,
        interpolation: Interpolation | None = None,
    ) -> QValues:
        points, single = _as_batch(positions)
        body = {"positions": points, "goal": goal, "interpolation": interpolation}
        reply: QValues = self._call("q_values", body)
        if isinstance(reply.q, Ragged):
            reply.q, reply.targets = reply.q.rows(), reply.targets.rows()
        if single:
            reply.q, reply.targets = reply.q[0], reply.targets and reply.targets[0]
        return reply

    def act(
        self,
        positions: ArrayLike,
        goal: str | None = None,
        *,
        explore: bool = False,
        interpolation: Interpolation | None = None,
        policy: Policy | None = None,
        agents: list[str] | None = None,
    ) -> Any:
        """An integer for each position, or on a navigation map the point to head for, or None."""
        points, single = _as_batch(positions)
        body = {"positions": points, "goal": goal, "explore": explore}
        if (interpolation, policy) != (None, None) or agents is not None:
            body |= {"interpolation": interpolation, "policy": policy, "agents": agents}
        actions = self._call("actions", body).actions
        if self.spec.kind != "navigation":
            return int(actions[0]) if single else actions
        points = [None if point is None else np.asarray(point) for point in actions]
        return points[0] if single else points

    def route(self, start: ArrayLike, end: ArrayLike, *, straighten: bool = True) -> Route | None:
        """The shortest way, or None if there is none."""
        return self.routes(_as_batch(start)[0], _as_batch(end)[0], straighten=straighten)[0]

    def routes(
        self, starts: ArrayLike, ends: ArrayLike, *, straighten: bool = True
    ) -> list[Route | None]:
        body = {"starts": starts, "ends": ends, "straighten": straighten}
        return cast(navigation.Routes, self._call("routes", body)).routes

    def stats(self) -> dict[str, Any]:
        return cast(dict[str, Any], self._call("stats").model_dump())

    def graph(self) -> dict[str, Any]:
        """The graph in networkx's node-link form."""
        return cast(dict[str, Any], wire.from_json(self.export("node-link")))

    def export(self, format: GraphFormat) -> bytes:
        """The graph as a file."""
        return cast(bytes, self._call("graph", {"format": format}).content)

    def to_networkx(self) -> Any:
        return import_module("networkx").node_link_graph(self.graph(), edges="edges")

    def to_igraph(self) -> Any:
        return import_module("igraph").Graph.from_networkx(self.to_networkx(), "id")

    def picture(
        self, goal: str | None = None, *, values: bool = True, walls: bool = False
    ) -> Picture:
        """The nodes, edges, values, goals and agents, as arrays."""
        return cast(
            Picture, self._call("picture", {"goal": goal, "values": values, "walls": walls})
        )

    def plot(
        self,
        goal: str | None = None,
        *,
        colour: Colouring | None = None,
        axes: Sequence[int] | None = None,
        route: Route | None = None,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draw the map with matplotlib, on `ax` or in a new figure.

        By default the colour is the goal's value, or else the best action, or else the visits.
        """
        from trodden.drawing import draw

        has_actions = bool(getattr(self.spec, "actions", None))
        usual = "value" if goal else "action" if has_actions else "visits"
        colour = parse(Colouring, colour or usual, "colour")
        if colour == "action" and not has_actions:
            raise InvalidInput(f"map {self.name!r} has no actions: colour it by visits or value")
        picture = self.picture(goal, values=colour != "visits", walls=True)
        return draw(self.name, self.spec, picture, colour, axes, route, ax)

    def archive(self) -> bytes:
        """The whole map, for `World.restore_map`."""
        return cast(bytes, self._call("archive").content)

    def freeze(self, frozen: bool = True) -> None:
        """While a map is frozen, every call that would change it raises Conflict."""
        self._call("freeze", {"frozen": frozen})

    def settle(self) -> None:
        """Wait until no planning is running or due. That makes training repeatable."""
        self._call("settle")

    def delete(self) -> None:
        self._call("delete")

    def set_walls(
        self,
        *,
        segments: ArrayLike | None = None,
        triangles: ArrayLike | None = None,
        grid: navigation.Grid | dict[str, Any] | None = None,
    ) -> Size:
        body = {"segments": segments, "triangles": triangles, "grid": grid}
        return cast(Size, self._call("set_walls", body))

    def walls(self) -> Walls | None:
        return cast(Walls | None, self._call("walls"))

    def cover(self) -> Size:
        """Grow nodes over all the free space of the uploaded grid."""
        return cast(Size, self._call("cover"))

    def set_network(
        self, positions: ArrayLike, edges: ArrayLike, one_way: ArrayLike | None = None
    ) -> Size:
        """Start an empty map from a ready-made graph."""
        body = {"positions": positions, "edges": edges, "one_way": one_way}
        return cast(Size, self._call("set_network", body))

    def set_goal(self, /, name: str, position: ArrayLike, **options: Any) -> Goal:
        """The options are the other fields of `Goal`, such as `radius` and `solver`."""
        return cast(Goal, self._call("set_goal", {"position": position, **options}, name))

    def delete_goal(self, name: str) -> None:
        self._call("delete_goal", item=name)

    def goals(self) -> dict[str, Goal]:
        return cast(navigation.Goals, self._call("goals")).goals

    def train(self, /, goal: str, episodes: int, **options: Any) -> LearningCurve:
        """Run episodes of Q-learning on the graph."""
        return cast(LearningCurve, self._call("train", {"episodes": episodes, **options}, goal))

    def set_zone(self, /, name: str, **zone: Any) -> Zone:
        """Close an `edge`, `ball`, `box` or `gate`, or give it a `price`."""
        return cast(Zone, self._call("set_zone", zone, name))

    def delete_zone(self, name: str) -> None:
        self._call("delete_zone", item=name)

    def zones(self) -> dict[str, Zone]:
        return cast(navigation.Zones, self._call("zones")).zones

    def stuck(self, position: ArrayLike, target: ArrayLike) -> str:
        """Close the way from `position` to `target`, and return the name of the new zone."""
        body = {"position": position, "target": target}
        return cast(navigation.Closed, self._call("stuck", body)).zone

    def _call(self, call: str, body: object = None, item: str | None = None) -> Any:
        return self._writers.call(Request(CALLS[call], self.name, item, body))


def _as_batch(positions: ArrayLike) -> tuple[Any, bool]:
    """Positions as rows, and whether they were a single point. That travels faster as a list."""
    try:
        points = np.asarray(positions)
    except ValueError:  # ragged, which the engine will say
        return positions, False
    single = points.ndim == 1 and len(points) > 0
    return ([points.tolist()] if single else points), single
