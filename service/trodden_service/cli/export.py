"""`trodden export`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from trodden import InvalidInput
from trodden_service.cli.options import Db, Json, MapName, Url, open_world, report

Format = Literal["node-link", "graphml", "nav2", "archive"]

SUFFIXES: dict[str, Format] = {
    ".json": "node-link",
    ".graphml": "graphml",
    ".geojson": "nav2",
    ".trodden": "archive",
}


def run(
    name: MapName,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="By default, standard output.")
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help=f"By default, from the suffix: {', '.join(SUFFIXES)}.")
    ] = None,
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write a map's graph for other tools, or the whole map as an archive for `trodden import`."""
    format = format or (SUFFIXES.get(out.suffix.lower()) if out else "node-link")
    if format is None:
        raise InvalidInput(f"give --format, or a file that ends in one of {', '.join(SUFFIXES)}")
    if out and db and out.resolve() == Path(db).resolve():
        raise InvalidInput(f"{out} is the database itself: choose another file")
    with open_world(url, db, create=False) as world:
        source = world.map(name)
        content = source.archive() if format == "archive" else source.export(format)
    if out is None:
        sys.stdout.buffer.write(content)
        return
    out.write_bytes(content)
    report({"map": name, "format": format, "file": str(out), "bytes": len(content)}, as_json)
