"""What the commands that make a map from a file share."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

import typer

from trodden import Conflict, InvalidInput, Map, NotFound, TroddenError, World


def _finite(value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise InvalidInput(f"a radius must be a finite number, not below 0, and not {value}")
    return value


def radius_option(help: str) -> Any:
    return typer.Option(help=help, callback=_finite, show_default=False)


Radius = Annotated[
    float | None, radius_option("The spacing of a new map's nodes. By default, chosen to suit.")
]


def say(message: str) -> None:
    typer.echo(message, err=True)


def find_map(world: World, name: str, radius: float | None) -> Map | None:
    """The map, if it exists. A radius that was asked for must be the one it has."""
    try:
        found = world.map(name)
    except NotFound:
        return None
    own = getattr(found.spec, "radius", None)
    if radius not in (None, own):
        has = f"radius {own:g}" if own else f"no radius, as it is a {found.spec.kind} map"
        raise Conflict(f"{name} exists and has {has}: leave out --radius, or use another name")
    return found


def choose_radius(asked: float | None, suitable: float) -> float:
    """What was asked for, or else a round number near the suitable one."""
    if asked is not None:
        return asked
    radius = float(f"{suitable:.1g}")
    say(f"Chose a radius of {radius:g}. Set another with --radius.")
    return radius


def outline(made: Map) -> dict[str, Any]:
    """The size of a map, at less cost than its statistics."""
    picture = made.picture(values=False)
    return {
        "map": made.name,
        "radius": getattr(made.spec, "radius", None),
        "nodes": len(picture.positions),
        "edges": len(picture.edges),
    }


@contextmanager
def new_map(world: World, name: str, **spec: Any) -> Iterator[Map]:
    """Create a navigation map, and delete it again if filling it fails."""
    created = world.create_map(name, **spec)
    try:
        yield created
    except Conflict:
        raise  # another program has made the same map meanwhile, and it is theirs
    except BaseException:
        with suppress(TroddenError):
            created.delete()
        raise
