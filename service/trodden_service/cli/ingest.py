"""`trodden ingest`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rich.console import Console
from rich.progress import Progress

from trodden import InvalidInput, Map, TooLarge, World
from trodden.protocol import limits
from trodden_service.cli.making import Radius, choose_radius, find_map, outline, say
from trodden_service.cli.options import Db, Json, MapName, Url, open_world, report
from trodden_service.core.arrays import Floats
from trodden_service.formats.trajectories import Track, Wanted, open_track

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="CSV, TSV, TUM, KITTI, EuRoC, g2o, .npy or .npz."),
]
Columns = Annotated[
    str | None,
    typer.Option(metavar="X,Y", help="The position's columns: names, or numbers from 0."),
]
Use = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=COLUMN", help="Such as time=stamp, agent=id or reward=none."),
]


def run(
    name: MapName,
    files: Files,
    radius: Radius = None,
    columns: Columns = None,
    use: Use = None,
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Add recorded trajectories to a map, which is created if it does not exist.

    Every file is checked before anything is stored. If the command is interrupted, run it again:
    it goes on from where it stopped, and counts nothing twice.
    """
    wanted = Wanted(columns.split(",") if columns else (), _roles(use or []))
    with open_world(url, db) as world, ExitStack() as stack:
        existing = find_map(world, name, radius)
        if existing:
            actions = getattr(existing.spec, "actions", None)
            wanted = wanted._replace(dim=existing.spec.dim, actions=actions)
        tracks = []
        for file in files:
            tracks.append(stack.enter_context(open_track(file, wanted)))
            wanted = wanted._replace(dim=len(tracks[0].axes))
            say(_description(tracks[-1]))
        target = existing or _create(world, name, radius, tracks)
        try:
            added = _send(target, tracks)
        except (InvalidInput, TooLarge):
            if not existing and _holds_only(target, tracks):
                target.delete()
            raise
        rows = sum(track.rows for track in tracks)
        report({**outline(target), "rows": rows, "added": added}, as_json)


def _roles(pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise InvalidInput("--use takes a role and a column, as in --use time=stamp")
    return dict(pair.split("=", 1) for pair in pairs)


def _description(track: Track) -> str:
    position = ", ".join(track.axes)
    if track.format == "KITTI" and position == "x, z":
        position += " (the ground plane; --columns x,y,z keeps the height)"
    uses = [f"{role} from {column}" for role, column in track.roles.items()]
    read = f"{track.path}: {track.rows:,} rows of {track.format}; position from {position}"
    return "; ".join([read, *uses])


def _create(world: World, name: str, radius: float | None, tracks: list[Track]) -> Map:
    """Aim for a hundred nodes across the ground covered, and no finer than it was sampled."""
    span = float(np.linalg.norm(np.ptp(_corners(tracks), axis=0)))
    step = float(np.median([track.step for track in tracks])) or span
    suitable = np.clip(span / 100, min(step, span / 20), 200 * step) if span else 1.0
    return world.create_map(name, dim=len(tracks[0].axes), radius=choose_radius(radius, suitable))


def _corners(tracks: list[Track]) -> Floats:
    return np.array([corner for track in tracks for corner in (track.low, track.high)])


def _send(target: Map, tracks: list[Track]) -> int:
    """Send the rows that the map does not hold yet, and return how many they were."""
    radius = getattr(target.spec, "radius", 0.0)
    if radius and np.abs(_corners(tracks)).max() > limits.RADII_FROM_ORIGIN * radius:
        raise InvalidInput(f"positions must lie within {limits.RADII_FROM_ORIGIN:g} radii of 0")
    added, console = 0, Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Ingesting", total=sum(track.rows for track in tracks))
        for track in tracks:
            held = _rows_held(target, track)
            progress.advance(task, held)
            for batch in track.batches(reach=radius, start=held):
                target.observe(**batch.model_dump(exclude_unset=True))
                progress.advance(task, len(batch.positions))
            added += track.rows - held
    return added


def _rows_held(target: Map, track: Track) -> int:
    return target.observe(np.empty((0, target.spec.dim)), stream=track.stream).next_seq or 0


def _holds_only(target: Map, tracks: list[Track]) -> bool:
    """Whether nobody else has written to the map since it was created."""
    ours = {track.stream: _rows_held(target, track) for track in tracks}
    return bool(target.stats()["observations"] == sum(ours.values()))
