"""`trodden import`"""  # noqa: N999 (a command's module has its name)

from pathlib import Path
from typing import Annotated
from zipfile import is_zipfile

import numpy as np
import typer

from trodden import Conflict, InvalidInput, Map, World
from trodden_service.cli.making import Radius, choose_radius, find_map, new_map, outline
from trodden_service.cli.options import Db, Json, MapName, Url, open_world, report
from trodden_service.formats.nav2 import read_nav2


def run(
    name: MapName,
    file: Annotated[Path, typer.Argument(help="A Nav2 route graph, or an exported archive.")],
    radius: Radius = None,
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Make a new map from a Nav2 route graph, or from the archive of a whole map."""
    is_archive = file.suffix.lower() == ".trodden" or is_zipfile(file)
    if is_archive and radius is not None:
        raise InvalidInput("an archive has its own radius: leave out --radius")
    with open_world(url, db) as world:
        if find_map(world, name, None):
            raise Conflict(f"{name} exists already: import under another name")
        if is_archive:
            made = world.restore_map(name, file.read_bytes())
        else:
            made = _from_nav2(world, name, file, radius)
        report(outline(made), as_json)


def _from_nav2(world: World, name: str, file: Path, radius: float | None) -> Map:
    """The map is irreversible, so that routes keep to the lanes as they were drawn."""
    network = read_nav2(file)
    starts, ends = network.positions[network.edges.T]
    lengths = np.linalg.norm(ends - starts, axis=1)
    suitable = np.median(lengths[lengths > 0]) / 5 if lengths.any() else 1.0
    radius = choose_radius(radius, float(suitable))
    with new_map(world, name, dim=2, radius=radius, reversible=False) as made:
        made.set_network(**dict(network))
    return made
