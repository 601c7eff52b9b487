"""From specs, walls and zones as users give them, to the records that the kernels read."""

from collections.abc import Collection, Sequence

import numpy as np

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits
from trodden.protocol.fields import is_within
from trodden.protocol.navigation import NavigationSpec, Walls, Zone
from trodden_service.core.arrays import Floats
from trodden_service.core.navigation import walls, world, zones
from trodden_service.core.navigation.drift import visits_between_moves
from trodden_service.core.navigation.map import NavigationMap
from trodden_service.core.navigation.records import NONE, Record, record
from trodden_service.core.navigation.sight import NO_GROUND, ground_for
from trodden_service.core.navigation.space import new_space, shifts, wrapped

_LINK_MODELS = {
    "none": world.NO_LINKS,
    "kleinberg": world.KLEINBERG,
    "preferential": world.PREFERENTIAL,
}


def rules_of(spec: NavigationSpec) -> Record:
    links, drift = spec.long_links, spec.drift
    return record(
        world.RULES,
        radius=spec.radius,
        tolerance=spec.tolerance,
        ground=ground_for(spec.dim) if spec.visibility == "trodden" else NO_GROUND,
        max_step=spec.max_step or 0,
        reversible=spec.reversible,
        patient=spec.visibility == "trodden" and spec.dim == 3 and spec.reversible,
        drop_axis=spec.drops.axis if spec.drops else NONE,
        drop_slope=spec.drops.slope if spec.drops else 0,
        drift=drift.winner,
        neighbour_drift=drift.neighbours,
        drift_every=visits_between_moves(drift.winner, drift.neighbours),
        link_model=_LINK_MODELS[links.model],
        link_probability=links.probability,
        link_exponent=links.exponent,
        link_epsilon=links.epsilon,
        seed=spec.seed,
    )


class Geometry:
    """Checks what users give against one map's space."""

    def __init__(self, spec: NavigationSpec) -> None:
        self._dim, self._radius = spec.dim, spec.radius
        self.space = new_space(spec.dim, spec.scale, spec.period)
        self._scale = self.space["scale"][: spec.dim]
        self._wraps = any(spec.period or ())
        self._farthest = limits.RADII_FROM_ORIGIN * spec.radius / self._scale
        self._surely_near = float(self._farthest.min())

    def point(self, values: Sequence[float] | Floats, name: str) -> Floats:
        return self.points(np.array([values], np.float64), name)[0]  # type: ignore[no-any-return]

    def points(self, points: Floats, name: str = "positions") -> Floats:
        if len(points) == 0:
            return points.reshape(0, self._dim)
        self._check_dim(points.shape[1], name)
        return wrapped(self.space, points) if self._wraps else points

    def _check_dim(self, dim: int, name: str) -> None:
        if dim != self._dim:
            raise InvalidInput(f"{name} has dimension {dim}, but the map's is {self._dim}")

    def places(self, points: Floats) -> Floats:
        """Points that are to become part of the map."""
        points = self.points(points)
        if not is_within(points, self._surely_near):
            for row in np.flatnonzero((np.abs(points) > self._farthest).any(axis=1))[:1]:
                raise TooLarge(
                    f"row {row} of positions is more than {limits.RADII_FROM_ORIGIN:g} radii "
                    f"from the origin, which is too far to resolve a radius of {self._radius:g}"
                )
        return points

    def walls(self, given: Walls) -> walls.Walls:
        if given.grid is not None:
            grid = given.grid
            self._check_wall_axes("a grid", 2)
            if grid.blocked.size == 0:
                raise InvalidInput("the grid has no cells")
            if grid.blocked.size > limits.GRID_CELLS:
                raise TooLarge(f"a grid may have at most {limits.GRID_CELLS:,} cells")
            return walls.grid_walls(grid.blocked.copy(), grid.resolution, grid.origin, grid.yaw)
        name, axes = ("segments", 2) if given.triangles is None else ("triangles", 3)
        shapes = getattr(given, name)
        self._check_wall_axes(name, axes)
        if len(shapes) and shapes.shape[1:] != (axes, axes):
            raise InvalidInput(f"each of the {name} must be {axes} points of {axes} coordinates")
        if len(shapes) > limits.WALLS:
            raise TooLarge(f"a map may have at most {limits.WALLS:,} {name}")
        return walls.shape_walls(shapes.reshape(-1, axes, axes).copy())

    def _check_wall_axes(self, name: str, axes: int) -> None:
        if self._dim < axes:
            raise InvalidInput(f"{name} cannot stand in a map of dimension {self._dim}")
        if np.isfinite(self.space["period"][:axes]).any():
            raise InvalidInput(f"{name} cannot stand on the first {axes} axes: one has a period")

    def zones(self, given: Collection[Zone], chart: NavigationMap) -> zones.Zones:
        shape = (len(given), self._dim)
        made = zones.Zones(np.zeros(len(given), zones.ZONE), np.zeros(shape), np.zeros(shape))
        for place, zone in enumerate(given):
            form, radius, made.centres[place], made.vectors[place] = self._shape(zone, chart)
            source, target = sorted(zone.edge or (NONE, NONE))
            made.rows[place] = form, radius, zone.price or np.inf, source, target
        return made

    def _shape(self, zone: Zone, chart: NavigationMap) -> tuple[int, float, Floats, Floats | float]:
        if zone.ball:
            return zones.BALL, zone.ball.radius, self.point(zone.ball.center, "center"), 0.0
        if zone.box:
            self._check_dim(len(zone.box.low), "low")
            self._check_dim(len(zone.box.high), "high")
            extent = np.subtract(zone.box.high, zone.box.low) / 2
            if (extent < 0).any():
                raise InvalidInput("a box's low corner must not be above its high one")
            return zones.BOX, 0.0, self.point(zone.box.low + extent, "low"), extent
        if zone.gate:
            self._check_dim(len(zone.gate.normal), "normal")
            if not any(zone.gate.normal):
                raise InvalidInput("a gate's normal must not be zero")
            centre = self.point(zone.gate.center, "center")
            return zones.GATE, zone.gate.radius, centre, np.array(zone.gate.normal)
        start, end = chart.positions[list(zone.edge or ())]
        way = shifts(self.space, start, end)
        return zones.GATE, self._radius, self.point(start + way / 2, "edge"), way
