"""A picture of a map, drawn with matplotlib. Nothing imports this until a picture is wanted."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, colors
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from trodden.errors import InvalidInput
from trodden.protocol.maps import Colouring, Picture
from trodden.protocol.navigation import Grid, Route, Walls

_WALL, _EDGE, _LINK, _ONE_WAY = "#3d4654", "#aab4c0", "#e8833a", "#9a5fd0"
_ROUTE, _AGENT, _GOAL = "#d7263d", "#ff5c8a", "#f5c542"
_VECTOR_NODES = 10_000  # past this, an SVG holds the graph as an image
_UNDERFLOW = 1e-200  # matplotlib cannot place the ticks of a wider scale
_NAMED_MARKS = 12  # more names than this would hide the map


class MapFigure(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()


def draw(
    title: str,
    spec: Any,
    picture: Picture,
    colour: Colouring,
    axes: Sequence[int] | None,
    route: Route | None,
    ax: Axes | None,
) -> Figure:
    sheet = _Sheet(spec, _checked_axes(axes, spec.dim), ax, len(picture.positions))
    if picture.walls:
        sheet.walls(picture.walls)
    if spec.kind != "control":  # its transitions would hide its nodes
        sheet.edges(picture)
    sheet.nodes(picture, colour)
    if route:
        sheet.route(route)
    sheet.marks({name: goal.position for name, goal in picture.goals.items()}, _GOAL, "*")
    sheet.marks(picture.agents, _AGENT, "o")
    return sheet.finish(title)


def _checked_axes(axes: Sequence[int] | None, dim: int) -> list[int]:
    if axes is None:
        return list(range(dim if dim <= 3 else 2))
    if not (1 <= len(set(axes)) == len(axes) <= 3 and set(axes) <= set(range(dim))):
        raise InvalidInput(f"axes must be up to three different numbers from 0 to {dim - 1}")
    return list(axes)


class _Sheet:
    """Matplotlib's axes, and which of the map's axes they show."""

    def __init__(self, spec: Any, axes: list[int], ax: Axes | None, nodes: int) -> None:
        self._spec, self._axes, self._solid = spec, axes, len(axes) == 3
        if ax is None:
            figure = MapFigure((8, 6), layout="compressed")
            ax = figure.add_subplot(projection="3d" if self._solid else None)
        if (ax.name == "3d") != self._solid:
            raise InvalidInput('ax needs projection="3d" for three axes, and not for fewer')
        self._ax: Any = ax
        self._node_size = float(np.clip(20_000 / max(nodes, 1), 2, 50))
        self._line_width = float(np.clip(self._node_size / 12, 0.2, 0.9))
        self._rasterized = nodes > _VECTOR_NODES

    def walls(self, walls: Walls) -> None:
        """Those that the chosen axes would show edge on are left out."""
        if walls.triangles is not None:
            if max(self._axes) < 3 and len(self._axes) > 1 and len(walls.triangles):
                self._triangles(walls.triangles[..., self._axes])
        elif sorted(self._axes) == [0, 1]:
            if walls.grid:
                self._grid(walls.grid)
            elif walls.segments is not None and len(walls.segments):
                self._lines(walls.segments, color=_WALL, linewidth=2, zorder=1)

    def edges(self, picture: Picture) -> None:
        ends = picture.positions[picture.edges]
        one_way = picture.one_way & ~picture.long
        style = {"linewidth": self._line_width, "zorder": 1}
        self._lines(ends[~picture.long & ~one_way], color=_EDGE, **style)
        self._lines(ends[one_way], color=_ONE_WAY, **style)
        self._lines(ends[picture.long], color=_LINK, alpha=0.6, **style)

    def nodes(self, picture: Picture, colour: Colouring) -> None:
        numbers = {"visits": picture.visits, "value": picture.values, "action": picture.actions}
        shades = np.asarray(numbers[colour], float)
        known = np.isfinite(shades)
        style: dict[str, Any] = {
            "s": self._node_size,
            "linewidths": 0,
            "zorder": 2,
            "rasterized": self._rasterized,
        }
        self._ax.scatter(*self._columns(picture.positions[~known]), color=_EDGE, **style)
        if not known.any():
            return
        columns, shades = self._columns(picture.positions[known]), shades[known]
        if colour == "action":
            palette = colormaps["tab10"](np.arange(self._spec.actions) % 10)
            style |= {"cmap": colors.ListedColormap(palette), "vmin": -0.5}
            dots = self._ax.scatter(*columns, c=shades, vmax=len(palette) - 0.5, **style)
            key = {"label": "best action", "ticks": range(0, len(palette), len(palette) // 16 + 1)}
        else:
            dots = self._ax.scatter(*columns, **_shading(shades), **style)
            key = {"label": colour}
        self._ax.figure.colorbar(
            dots, ax=self._ax, shrink=0.7, pad=0.1 if self._solid else 0.03, **key
        )

    def route(self, route: Route) -> None:
        legs = np.stack([route.waypoints[:-1], route.waypoints[1:]], axis=1)
        unverified = np.isin(np.arange(len(legs)), route.unverified)
        style = {"color": _ROUTE, "linewidth": 2, "zorder": 3}
        self._lines(legs[~unverified], solid_capstyle="round", **style)
        self._lines(legs[unverified], linestyle=":", **style)

    def marks(self, named: Mapping[str, Sequence[float]], colour: str, marker: str) -> None:
        columns = self._columns(np.reshape(list(named.values()), (-1, self._spec.dim)))
        style = {"marker": marker, "edgecolors": _WALL, "zorder": 4}
        self._ax.scatter(*columns, s=200 if marker == "*" else 50, color=colour, **style)
        if len(named) <= _NAMED_MARKS:
            for name, *place in zip(named, *columns, strict=True):
                self._ax.text(*place, f"   {name}", size="small", va="bottom", parse_math=False)

    def finish(self, title: str) -> Figure:
        ax = self._ax
        ax.set_title(title)
        ax.set(
            **{
                f"{side}label": f"axis {axis}"
                for side, axis in zip("xyz", self._axes, strict=False)
            }
        )
        ax.autoscale()
        if len(self._axes) == 1:
            ax.set_yticks([])
        elif self._spec.kind == "navigation":  # the only kind whose axes are comparable
            scale = np.take(self._spec.scale or np.ones(self._spec.dim), self._axes)
            if self._solid:
                sides = scale * np.ptp(np.reshape(ax.get_w_lims(), (3, 2)), axis=1)
                ax.set_box_aspect(np.maximum(sides, sides.max() / 5), zoom=0.9)
            else:
                ax.set_aspect(scale[1] / scale[0])
        figure: Figure = ax.figure.figure
        return figure

    def _columns(self, points: NDArray[Any]) -> list[NDArray[Any]]:
        columns = [points[:, axis] for axis in self._axes]
        return columns if len(columns) > 1 else [*columns, np.zeros(len(points))]

    def _lines(self, ends: NDArray[Any], **style: Any) -> None:
        """Draw pairs of points as one broken line, leaving out those that cross a seam."""
        for axis in self._axes:
            if period := (getattr(self._spec, "period", None) or [None] * (axis + 1))[axis]:
                ends = ends[np.abs(ends[:, 0, axis] - ends[:, 1, axis]) <= period / 2]
        for part in np.array_split(ends, len(ends) // 20_000 + 1):  # Agg limits a path's size
            broken = np.pad(part, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
            points = broken.reshape(-1, ends.shape[2])
            self._ax.plot(*self._columns(points), rasterized=self._rasterized, **style)

    def _grid(self, grid: Grid) -> None:
        rows, columns = grid.blocked.shape
        in_map = Affine2D().scale(grid.resolution).rotate(grid.yaw).translate(*grid.origin)
        frame = in_map + Affine2D(np.eye(3)[[*self._axes, 2]])
        image = self._ax.imshow(
            grid.blocked,
            cmap=colors.LinearSegmentedColormap.from_list("walls", ["white", _WALL]),
            vmin=0,
            vmax=1,
            origin="lower",
            extent=(0, columns, 0, rows),
            interpolation_stage="data",
            transform=frame + self._ax.transData,
        )
        # The image has set the limits in its own cells, and they should be in the map's units.
        image.sticky_edges.x[:] = image.sticky_edges.y[:] = []
        self._ax.ignore_existing_data_limits = True
        self._ax.update_datalim(frame.transform([(0, 0), (columns, 0), (0, rows), (columns, rows)]))

    def _triangles(self, corners: NDArray[Any]) -> None:
        style: dict[str, Any] = {"color": _WALL, "alpha": 0.15, "linewidth": 0.3, "zorder": 0}
        points = corners.reshape(-1, len(self._axes)).T
        faces = np.arange(points.shape[1]).reshape(-1, 3)
        if self._solid:
            self._ax.computed_zorder = False  # or the walls would hide what is between them
            self._ax.plot_trisurf(*points, triangles=faces, shade=False, **style)
        else:
            self._ax.add_collection(PolyCollection(list(corners), **style))


def _shading(shades: NDArray[np.float64]) -> dict[str, Any]:
    """Discounted values and visits both span orders of magnitude, and then get a log scale."""
    least = shades[shades > _UNDERFLOW].min(initial=np.inf)
    if shades.min() >= 0 and shades.max() / 30 > least:
        return {"c": np.maximum(shades, least), "norm": "log"}
    return {"c": shades, "vmax": shades.max() + (np.ptp(shades) == 0)}  # a scale needs a range
