"""Turn a map's arrays into Python values a piece at a time, which bounds memory and GIL pauses."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import orjson

from trodden_service.core.arrays import Records

PIECE = 4096


def rows(records: Records) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(records), PIECE):
        piece = records[start : start + PIECE]
        yield from zip(*(piece[name].tolist() for name in piece.dtype.names or ()), strict=True)


def json_array(items: Iterator[object]) -> orjson.Fragment:
    pieces = iter(lambda: list(islice(items, PIECE)), [])
    return orjson.Fragment(b"[%b]" % b",".join(orjson.dumps(piece)[1:-1] for piece in pieces))


def both_ways(edges: Records) -> Records:
    """The edges, and then the reverse of each that is not one-way."""
    back = edges[~edges["one_way"]]
    back["source"], back["target"] = back["target"].copy(), back["source"].copy()
    return np.concatenate([edges, back])
