"""One small use of every navigation kernel, so that no request waits for the compiler."""

from typing import TYPE_CHECKING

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
)

if TYPE_CHECKING:
    from trodden_service.kinds.navigation.model import NavigationModel


def use_every_kernel(model_class: "type[NavigationModel]") -> None:
    points = np.array([[0.5, 0.5], [3.5, 0.5]])
    model = model_class(NavigationSpec(dim=2, radius=1, visibility="walls"), {})
    model.set_walls(Walls(grid=Grid(blocked=np.zeros((1, 4), np.bool_))))
    model.cover()
    model.set_walls(Walls(segments=np.zeros((0, 2, 2))))
    model.observe(Observations(positions=points), None)
    model.set_goal("goal", Goal(position=[3.5, 0.5]))
    model.train("goal", Training(episodes=1))
    query = ActionQuery(positions=points, goal="goal")
    model.q_values(query)
    model.actions(query)
    model.actions(ActionQuery(positions=points, explore=True))
    model.routes(RouteQuery(starts=points, ends=points))
    model.stuck(Stuck(position=points[0], target=points[1]))
    for visible in (False, True):
        model.nearest(NearestQuery(positions=points, visible=visible))
    model.take_changes()
    trodden = model_class(NavigationSpec(dim=2, radius=1), {})
    trodden.set_network(Network(positions=points, edges=np.array([[0, 1]])))
