"""A Freedoom level, made to stand still: a map of ground says nothing of doors, lifts or keys."""

import struct
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from trodden_service.core.arrays import Floats, Ints, Records

# In the engine's units
PLAYER_WIDTH, PLAYER_HEIGHT = 32.0, 56.0
STEP_HEIGHT = 24.0
METRE = PLAYER_WIDTH  # as the paper's agent is a metre wide

_HEADER, _ENTRY = struct.Struct("<4sii"), struct.Struct("<ii8s")
_LUMPS_OF_A_LEVEL = 11  # with its name
_WORD, _PAIR = "<i2", ("<i2", 2)
_TABLES: dict[bytes, dict[str, Any]] = {
    b"THINGS": {"at": _PAIR, "angle": _WORD, "kind": _WORD, "flags": _WORD},
    b"LINEDEFS": {"ends": _PAIR, "flags": _WORD, "action": _WORD, "tag": _WORD, "sides": _PAIR},
    b"SIDEDEFS": {"looks": "V28", "sector": _WORD},
    b"VERTEXES": {"at": _PAIR},
    b"SECTORS": {"floor": _WORD, "ceiling": _WORD, "looks": "V18", "effect": _WORD, "tag": _WORD},
}

_PLAYER_START, _DEATHMATCH_START = 1, 11
NO_SECTOR = -1


class Level:
    """Its doors stand open. It has no switches, lifts, teleports, harmful floors or things."""

    def __init__(self, name: str) -> None:
        self._lumps = _read_lumps(name)
        things, lines, sides, vertices, self.sectors = (
            np.frombuffer(self._lumps[lump], list(columns.items()))
            for lump, columns in _TABLES.items()
        )
        self.starts: Floats = things["at"][things["kind"] == _DEATHMATCH_START].astype(float)
        self.lines: Floats = vertices["at"][lines["ends"]].astype(float)
        # The sectors to the right and to the left of each line
        self.beside: Ints = np.where(lines["sides"] < 0, NO_SECTOR, sides["sector"][lines["sides"]])

        player = things[things["kind"] == _PLAYER_START]
        player["angle"] = 0  # so that forward is along x
        self._lumps[b"THINGS"] = bytearray(player.tobytes())
        _open_doors(self.sectors, self.beside)
        lines["action"], self.sectors["effect"] = 0, 0

    def write(self, path: Path) -> None:
        """As a WAD that the engine loads over the game's own."""
        body, directory = b"", b""
        for name, lump in self._lumps.items():
            directory += _ENTRY.pack(_HEADER.size + len(body), len(lump), name)
            body += lump
        header = _HEADER.pack(b"PWAD", len(self._lumps), _HEADER.size + len(body))
        path.write_bytes(header + body + directory)


def game_wad() -> Path:
    return Path(str(files("vizdoom") / "freedoom2.wad"))


def _read_lumps(level: str) -> dict[bytes, bytearray]:
    wad = game_wad().read_bytes()
    _, count, start = _HEADER.unpack_from(wad)
    entries = list(_ENTRY.iter_unpack(wad[start : start + count * _ENTRY.size]))
    first = [name.rstrip(b"\0") for _, _, name in entries].index(level.encode())
    return {
        name.rstrip(b"\0"): bytearray(wad[at : at + size])
        for at, size, name in entries[first : first + _LUMPS_OF_A_LEVEL]
    }


def _open_doors(sectors: Records, beside: Ints) -> None:
    """A door is a sector with no height. It opens as far as the lowest ceiling next to it."""
    is_shut = sectors["ceiling"] <= sectors["floor"]
    pairs = beside[(beside != NO_SECTOR).all(axis=1)]
    for door in np.flatnonzero(is_shut):
        around = pairs[(pairs == door).any(axis=1)].ravel()
        if len(rooms := around[~is_shut[around]]):
            sectors["ceiling"][door] = sectors["ceiling"][rooms].min()
