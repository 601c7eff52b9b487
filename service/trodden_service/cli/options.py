"""What the commands share: where the maps are, and how results are printed."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import trodden
from trodden.protocol import wire

DEFAULT_URL = "http://127.0.0.1:8000"

MapName = Annotated[str, typer.Argument(metavar="NAME", help="The map's name.")]
Url = Annotated[
    str | None,
    typer.Option("--url", help=f"A server. By default $TRODDEN_URL, or else {DEFAULT_URL}."),
]
Db = Annotated[
    str | None,
    typer.Option("--db", help="An SQLite file or a postgresql:// URL, to use without a server."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def open_world(url: str | None, db: str | None, *, create: bool = True) -> trodden.World:
    """Connect to what the options name. Commands that only read should not `create` a file."""
    if url and db:
        raise trodden.InvalidInput("give --url or --db, not both")
    if db:
        if not (create or "://" in db or Path(db).expanduser().exists()):
            raise trodden.NotFound(f"there is no database at {db}")
        return trodden.connect(db)
    url = url or os.environ.get("TRODDEN_URL", DEFAULT_URL)
    return trodden.connect(url if "://" in url else f"http://{url}")


def report(result: Mapping[str, Any], as_json: bool) -> None:
    """Print a result as JSON, or as one line for each key."""
    if as_json:
        print(wire.to_json(result).decode())
        return
    width = max(map(len, result), default=0)
    for key, value in wire.from_json(wire.to_json(result)).items():
        print(f"{key.replace('_', ' '):{width}}  {_readable(value)}")


def _readable(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_readable(item)}" for key, item in value.items()) or "-"
    if isinstance(value, list):
        more = [f"… {len(value) - 12} more"] if len(value) > 12 else []
        items = [f"({_readable(i)})" if isinstance(i, dict) else _readable(i) for i in value[:12]]
        return f"[{', '.join(items + more)}]"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    return "-" if value is None else str(value)
