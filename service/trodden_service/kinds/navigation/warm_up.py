"""One small use of every navigation kernel, so that no request waits for the compiler."""

import numpy as np

from trodden.protocol.messages import ActionQuery, NearestQuery, Observations
from trodden.protocol.navigation import (
    Goal,
    Grid,
    NavigationSpec,
    Network,
    RouteQuery,
    Stuck,
    Training,
    Walls,
    Zone,
)
from trodden_service.kinds.navigation.model import NavigationModel

POINTS = np.array([[0.5, 0.5], [3.5, 0.5]])


def _tiny(visibility: str = "open") -> NavigationModel:
    spec = NavigationSpec.model_validate({"dim": 2, "radius": 1, "visibility": visibility})
    model = NavigationModel(spec, {})
    model.set_network(Network(positions=POINTS, edges=np.array([[0, 1]])))
    return model


def _observing() -> None:
    model = _tiny("trodden")
    model.observe(Observations(positions=POINTS, rewards=np.zeros(2)), None)
    model.take_changes()


def _covering() -> None:
    model = _tiny()
    model.set_walls(Walls(grid=Grid(blocked=np.zeros((1, 4), np.bool_))))
    model.cover()
    model.set_walls(Walls(segments=np.zeros((0, 2, 2))))


def _searching() -> None:
    model = _tiny()
    for visible in (False, True):
        model.nearest(NearestQuery(positions=POINTS, visible=visible))
    model.stuck(Stuck(position=POINTS[0], target=POINTS[1]))
    model.set_zone("edge", Zone(edge=(0, 1)))


def _routing() -> None:
    _tiny().routes(RouteQuery(starts=POINTS, ends=POINTS))


def _exploring() -> None:
    model = _tiny()
    for _ in range(30):  # an explorer that stands still for long enough has bumped into something
        model.actions(ActionQuery(positions=POINTS, explore=True))
        model.observe(Observations(positions=POINTS[:1]), None)


def _planning() -> None:
    model, query = _tiny(), ActionQuery(positions=POINTS, goal="goal")
    model.set_goal("goal", Goal(position=[3.5, 0.5]))
    model.train("goal", Training(episodes=1))
    model.q_values(query)
    model.actions(query)


# Two processes start from the two ends, and should not meet in the middle of a long one.
PARTS = [_observing, _covering, _exploring, _searching, _routing, _planning]
