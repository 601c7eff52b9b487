"""Figure 6 of the paper, and where the errands led."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from trodden.protocol.maps import Picture
from trodden_service.experiments.game_world.errands import Errand
from trodden_service.experiments.game_world.floors import Floors
from trodden_service.experiments.style import COLOURS, panels

STRETCH = 2  # of heights


def network(picture: Picture, radius: float) -> Figure:
    """Figure 6. Two-way edges are coloured by their height."""
    figure, ((axes,),) = panels(1, 1, (8.0, 5.0), subplot_kw={"projection": "3d"})
    ends = picture.positions[picture.edges]
    level, drops = ends[~picture.one_way], ends[picture.one_way]
    axes.add_collection(Line3DCollection(level, array=level[:, 0, 2], linewidths=0.4))
    axes.add_collection(Line3DCollection(drops, colors=COLOURS[1], linewidths=0.4, label="one-way"))
    low, high = picture.positions.min(axis=0), picture.positions.max(axis=0)
    axes.set(**dict(zip(("xlim", "ylim", "zlim"), zip(low, high, strict=True), strict=True)))
    axes.set_box_aspect((high - low) * (1, 1, STRETCH), zoom=1.6)
    axes.view_init(elev=40, azim=-75)
    axes.set_axis_off()
    for edges in axes.collections:
        edges.set_clip_on(False)
    figure.suptitle(f"r = {radius}: {len(picture.positions):,} nodes, heights × {STRETCH}")
    figure.legend(loc="lower right")
    return figure


def errands(floors: Floors, done: list[Errand]) -> Figure:
    """The bot's tracks, seen from above."""
    figure, ((axes,),) = panels(1, 1, (6.4, 5.2))
    ground = axes.imshow(floors.heights.T, "gray", origin="lower", extent=floors.extent, alpha=0.6)
    figure.colorbar(ground, label="height of the floor", shrink=0.6)
    tracks = [errand.track[:, :2] for errand in done]
    axes.add_collection(LineCollection(tracks, colors=COLOURS[0], linewidths=0.6))
    goals = np.array([errand.plans[0][-1, :2] for errand in done])
    reached = np.array([errand.reached for errand in done])
    axes.plot(*goals[reached].T, "o", color=COLOURS[4], ms=4, label=f"{reached.sum()} reached")
    axes.plot(*goals[~reached].T, "X", color="red", label=f"{(~reached).sum()} missed")
    axes.set_axis_off()
    axes.legend(loc="upper right")
    return figure
