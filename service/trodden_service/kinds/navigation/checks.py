"""What an uploaded archive must satisfy before a kernel reads it. Kernels do not check bounds."""

import numpy as np

from trodden.protocol.navigation import NavigationSpec
from trodden_service.core.navigation.stream import TRAIL_POINTS, Stream
from trodden_service.core.state import State
from trodden_service.kinds.checks import is_moderate, require
from trodden_service.kinds.navigation.geometry import Geometry
from trodden_service.kinds.navigation.holdings import Q_TABLE


def check_state(spec: NavigationSpec, state: State) -> None:
    nodes, details = state["nodes"], state["node_details"]
    edges, rewards = state["edges"], state["rewards"]
    require(
        len(state["finishes"]) == len(rewards) <= len(nodes) == len(details), "the number of nodes"
    )
    require((edges["length"] >= 0).all() and (edges["source"] != edges["target"]).all(), "an edge")
    require((nodes["visits"] >= 0).all(), "a count of visits")
    require(is_moderate(nodes, edges, details, rewards, state["footprints"]), "a number")
    if spec.visibility == "trodden":  # elsewhere a grid may have been covered, wherever it lies
        for points in (nodes["position"], state["footprints"], state["finishes"]):
            Geometry(spec).places(points)
    for name, table in state.items():
        if name.startswith(Q_TABLE):
            fits = (
                table.dtype == np.float64 and table.shape[1:] == (2,) and len(table) <= len(edges)
            )
            require(fits and is_moderate(table), name)


def check_cursor(cursor: bytes, dim: int, node_count: int) -> None:
    stream = Stream.of(dim)
    stream.resume(cursor)
    points, anchor = stream.status["points"], stream.status["anchor"]
    is_whole = 0 <= points <= TRAIL_POINTS and stream.cursor() == cursor
    require(is_whole and is_moderate(stream.trail), "a stream's trail")
    require(points == 0 or 0 <= anchor < node_count, "a stream's node")
