"""Read trajectories: delimited text, TUM, KITTI, EuRoC, g2o and NumPy files."""

from trodden_service.formats.trajectories.columns import Wanted
from trodden_service.formats.trajectories.track import Track, open_track

__all__ = ["Track", "Wanted", "open_track"]
