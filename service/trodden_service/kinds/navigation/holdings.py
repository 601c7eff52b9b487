"""All that a navigation map stores, and which parts of it are still to be saved."""

import numpy as np
from pydantic import BaseModel

from trodden.protocol.navigation import Goal, Grid, NavigationSpec, Size, Walls, Zone
from trodden_service.core.arrays import Floats, with_room
from trodden_service.core.navigation import saving
from trodden_service.core.navigation.explorer import Explorer
from trodden_service.core.navigation.planner import Planner
from trodden_service.core.navigation.rewards import TOTALS, Rewards
from trodden_service.core.navigation.walls import no_walls
from trodden_service.core.state import Changes, Patch, State
from trodden_service.kinds.navigation.geometry import Geometry, rules_of
from trodden_service.kinds.navigation.solvers import Solver

Q_TABLE = "q/"  # followed by the goal's name


class GridPose(BaseModel):
    width: int
    resolution: float
    origin: tuple[float, float]
    yaw: float


class Notes(BaseModel):
    """The small things, which are stored together as JSON."""

    goals: dict[str, Goal] = {}
    episodes: dict[str, int] = {}  # trained so far, for each goal
    zones: dict[str, Zone] = {}
    grid: GridPose | None = None
    is_covered: bool = False


class Holdings:
    def __init__(self, spec: NavigationSpec, geometry: Geometry, state: State) -> None:
        self._unsaved: set[str] = set()
        self.solvers: dict[str | None, Solver] = {}  # void after any change
        is_new = not state
        if is_new:
            state = saving.blank_state(spec.dim)
        self.notes = (
            Notes.model_validate_json(state["notes"].tobytes()) if "notes" in state else Notes()
        )
        self.walls = self._stored_walls(state)
        self.rewards = Rewards(
            state.get("rewards", np.zeros(0, TOTALS)),
            state.get("finishes", np.zeros((0, spec.dim))),
        )
        self.q_tables: dict[str, Floats] = {
            name.removeprefix(Q_TABLE): table.copy()
            for name, table in state.items()
            if name.startswith(Q_TABLE)
        }
        self._spec, self._geometry = spec, geometry
        self.load_graph(state)
        if is_new:
            self.save(*self.state())

    def load_graph(self, state: State) -> None:
        spec, geometry = self._spec, self._geometry
        walls = geometry.walls(self.walls) if self.walls else no_walls()
        self.chart = saving.load(rules_of(spec), geometry.space, walls, state)
        if self.notes.zones:
            zones = geometry.zones(self.notes.zones.values(), self.chart)
            self.chart.replace_zones(zones, added=zones)
        self.forget_plans()

    def forget_plans(self) -> None:
        self.planner = Planner(self.chart)
        self.explorer = Explorer(self.chart, self.planner)

    def changed(self) -> Size:
        self.solvers.clear()
        return self.size()

    def size(self) -> Size:
        return Size(nodes=self.chart.node_count, edges=self.chart.edge_count)

    def save(self, *names: str) -> None:
        """Note that these arrays changed as a whole, or are gone."""
        self._unsaved.update(names)

    def state(self) -> State:
        return saving.whole_state(self.chart) | self._own_state()

    def take_changes(self) -> Changes:
        changes: Changes = dict(saving.take_patches(self.chart))
        changes |= self.rewards.take_patches()
        if self._unsaved:
            is_small = all(name == "notes" or name.startswith(Q_TABLE) for name in self._unsaved)
            state = self._own_state(with_walls=False) if is_small else self.state()
            changes |= {
                name: Patch.whole(state[name]) if name in state else None for name in self._unsaved
            }
            self._unsaved = set()
        return changes

    def _own_state(self, with_walls: bool = True) -> State:
        state = {Q_TABLE + name: table for name, table in self.q_tables.items()}
        state["notes"] = np.frombuffer(self.notes.model_dump_json().encode(), np.uint8)
        state |= self.rewards.arrays()
        if self.walls and with_walls:
            state["walls"] = _wall_array(self.walls)
        return state

    def replace_walls(self, given: Walls) -> None:
        edges = self.chart.edge_count
        kept = self.chart.replace_walls(self._geometry.walls(given))
        self.walls, grid = given.model_copy(deep=True), given.grid
        self.notes.grid = _pose_of(grid) if grid else None
        self.save("walls", "notes")
        if not kept.all():
            for name, table in self.q_tables.items():
                self.q_tables[name] = with_room(table, edges)[:edges][kept]
                self.save(Q_TABLE + name)
            self.save("edges")
            self.forget_plans()

    def _stored_walls(self, state: State) -> Walls | None:
        if "walls" not in state:
            return None
        stored, pose = state["walls"], self.notes.grid
        if pose:
            blocked = np.unpackbits(stored, axis=1, count=pose.width).view(np.bool_)
            return Walls(grid=Grid(blocked=blocked, **pose.model_dump(exclude={"width"})))
        return Walls(segments=stored) if stored.shape[1] == 2 else Walls(triangles=stored)


def _wall_array(walls: Walls) -> np.ndarray:
    if walls.grid:
        return np.packbits(walls.grid.blocked, axis=1)
    if walls.triangles is not None:
        return walls.triangles.reshape(-1, 3, 3)
    return np.reshape(walls.segments, (-1, 2, 2))  # type: ignore[arg-type]


def _pose_of(grid: Grid) -> GridPose:
    return GridPose(width=grid.blocked.shape[1], **grid.model_dump(exclude={"blocked"}))
