"""Decide which columns are the position, and which the time, episode, action and so on."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trodden.protocol import limits
from trodden_service.formats.reading import shown
from trodden_service.formats.trajectories.table import Cell, Table

# Each role's cells, and the names it goes by, the likeliest first.
ROLES = {
    "time": (Cell.TIME, "timestamp time time_stamp stamp t datetime timestep step frame"),
    "agent": (Cell.LABEL, "agent agent_id robot robot_id env env_id track_id vehicle_id player_id"),
    "episode": (Cell.LABEL, "episode episodes episode_id episode_index ep run run_id"),
    "first": (Cell.FLAG, "first is_first episode_start episode_starts"),
    "action": (Cell.OPTIONAL, "action actions"),
    "reward": (Cell.OPTIONAL, "reward rewards"),
    "terminated": (Cell.FLAG, "terminated terminal terminals terminations is_terminal done dones"),
    "truncated": (Cell.FLAG, "truncated truncations timeout timeouts"),
}

_UNIT = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|_(?:s|sec|ms|us|ns|m|cm|mm)$")
_AXIS = re.compile(
    r"((?:\w*_)?(?:pos|pose|position|location|translation)_?|t|p_?|p_rs_r_|utm_|agent_|robot_|)"
    r"([xyz])(_?(?:pos|position|coord|coordinate))?"
)
_NUMBERED_AXIS = re.compile(r"(?:x|pos|positions?|obs|observations?|states?)_?\d+")
_SURVEYORS_AXES = {"easting": "x", "northing": "y"}


class Wanted(NamedTuple):
    """What the user and the map ask of a file."""

    axes: Sequence[str] = ()  # names, or numbers from 0
    roles: Mapping[str, str] = {}  # the column of a role, or "none"
    dim: int | None = None  # the map's, if it exists
    actions: int | None = None  # how many the map has, if any


class Choice(NamedTuple):
    axes: list[int]
    roles: dict[str, int]


def simplified(name: str) -> str:
    """'Pos X [m]' is pos_x, and 'obs[0]' is obs_0."""
    name = re.sub(r"\[(\d+)\]", r"_\1", name[:200].strip().lower())
    return re.sub(r"[\W_]+", "_", _UNIT.sub("", name)).strip("_")


def axis_families(names: Sequence[str]) -> list[list[int]]:
    """Each set of columns that is named like a position, such as pos_x and pos_y."""
    families: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for place, name in enumerate(map(simplified, names)):
        if match := _AXIS.fullmatch(_SURVEYORS_AXES.get(name, name)):
            families[match[1] + (match[3] or "")].append((match[2], place))
    whole = {
        family: [place for _, place in sorted(axes)]
        for family, axes in families.items()
        if "".join(axis for axis, _ in sorted(axes)) in ("xy", "xz", "xyz")
    }
    return [whole[""]] if "" in whole else list(whole.values())


def choose_columns(table: Table, wanted: Wanted) -> Choice:
    axes = [_find(table.names, name) for name in wanted.axes]
    roles = _roles(table.names, wanted, taken=axes)
    axes = axes or _default_axes(table, wanted.dim, taken=list(roles.values()))
    if len(axes) > limits.DIM:
        raise ValueError(f"a position may have at most {limits.DIM} axes")
    if wanted.dim not in (None, len(axes)):
        raise ValueError(
            f"the map has {wanted.dim} axes, but the positions have {len(axes)} "
            f"({_listed(table.names, axes)}): choose {wanted.dim} with --columns"
        )
    if len({*axes, *roles.values()}) < len(axes) + len(roles):
        raise ValueError("a column is chosen twice")
    if wanted.actions is None:
        roles.pop("action", None)
    return Choice(axes, roles)


def label(names: Sequence[str], place: int) -> str:
    return shown(names[place].strip())[1:-1] or f"column {place}"


def _listed(names: Sequence[str], places: Sequence[int]) -> str:
    return ", ".join(label(names, place) for place in places[:30]) + "…" * (len(places) > 30)


def _places(names: Sequence[str], name: str) -> list[int]:
    exact = [place for place, other in enumerate(names) if other.strip() == name.strip()]
    return exact or [
        place for place, other in enumerate(names) if simplified(other) == simplified(name) != ""
    ]


def _find(names: Sequence[str], name: str) -> int:
    places = _places(names, name)
    if not places and name.strip().isdecimal() and int(name) < len(names):
        return int(name)
    if len(places) > 1:
        raise ValueError(f"columns {places[0]} and {places[1]} are both {name!r}: give a number")
    if not places:
        raise ValueError(
            f"there is no column {name!r}: choose from {_listed(names, range(len(names)))}"
        )
    return places[0]


def _roles(names: Sequence[str], wanted: Wanted, taken: list[int]) -> dict[str, int]:
    if unknown := wanted.roles.keys() - ROLES:
        raise ValueError(f"there is no role {min(unknown)!r}: choose from {', '.join(ROLES)}")
    roles = {role: _find(names, name) for role, name in wanted.roles.items() if name != "none"}
    free = {
        simplified(name): place
        for place, name in reversed(list(enumerate(names)))
        if place not in taken and place not in roles.values()
    }
    for role, (_, aliases) in ROLES.items():
        found = [free[alias] for alias in aliases.split() if alias in free]
        if found and role not in wanted.roles:
            roles[role] = found[0]
    return roles


def _default_axes(table: Table, dim: int | None, taken: list[int]) -> list[int]:
    names = table.names
    families = axis_families(names)
    if table.format == "KITTI" and dim != 3:
        # The camera's y is height, which drifts between two passes of one street.
        return families[0][::2]
    if len(families) == 1:
        return families[0][:2] if dim == 2 else families[0]
    rest = [place for place in range(len(names)) if place not in taken]
    numbered = [place for place in rest if _NUMBERED_AXIS.fullmatch(simplified(names[place]))]
    if numbered and not families:
        return numbered
    unnamed = not any(names)
    if len(rest) == dim or (rest and unnamed and (len(rest) <= 3 or table.format == "NumPy")):
        return rest
    raise ValueError(
        "cannot tell which columns hold the position: name them with --columns, from "
        + _listed(names, range(len(names)))
    )
