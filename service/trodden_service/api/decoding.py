"""Reading a body, unless it would take far more memory than its size suggests.

One byte of msgpack, or three of JSON, can stand for a list of sixty bytes.
"""

from collections.abc import Sized
from typing import Any

import msgpack

from trodden.errors import InvalidInput, TooLarge
from trodden.protocol import limits, wire

SMALL_BYTES = 2**16  # no body of this size needs counting, or a thread to decode it

_MSGPACK_DEPTH = 1024  # the library's own limit, which cannot be set
_DEPTH = 8


def from_json(data: bytes) -> Any:
    if len(data) > SMALL_BYTES:
        lists = data.count(b"[") + data.count(b"{")
        _Tally().add(lists, values=data.count(b","), fields=data.count(b":"))
    return wire.from_json(data)


def from_msgpack(data: bytes) -> Any:
    if len(data) <= SMALL_BYTES:
        return wire.from_msgpack(data)
    _check_depth(data)
    tally = _Tally()
    return wire.from_msgpack(
        data,
        list_hook=tally.of_list,
        object_hook=tally.of_object,
        ext_hook=tally.of_array,
        # A list is counted at its end, so those that are still open must be bounded too.
        max_array_len=limits.WALLS,
        max_map_len=limits.BODY_FIELDS,
    )


def _check_depth(data: bytes) -> None:
    """Skip through the body inside enough lists to leave it only `_DEPTH` levels."""
    skipper = msgpack.Unpacker(max_buffer_size=len(data) + _MSGPACK_DEPTH)
    skipper.feed(b"\x91" * (_MSGPACK_DEPTH - _DEPTH))
    skipper.feed(data)
    try:
        skipper.skip()
    except (ValueError, msgpack.OutOfData):
        raise InvalidInput("the body is not valid msgpack, or is nested too deeply") from None


class _Tally:
    def __init__(self) -> None:
        self._lists = self._values = self._fields = 0

    def add(self, lists: int, values: int = 0, fields: int = 0) -> None:
        self._lists += lists
        self._values += values
        self._fields += fields
        if self._fields > limits.BODY_FIELDS:
            raise TooLarge(f"a body may have at most {limits.BODY_FIELDS:,} named fields")
        if self._lists > limits.BODY_LISTS or self._values > limits.BODY_VALUES:
            raise TooLarge(
                f"a body may have at most {limits.BODY_LISTS:,} lists and {limits.BODY_VALUES:,} "
                "values in them: send it in parts, or as msgpack with raw arrays"
            )

    def of_list(self, items: Sized) -> Sized:
        self.add(1, values=len(items))
        return items

    def of_object(self, fields: Sized) -> Sized:
        self.add(1, fields=len(fields))
        return fields

    def of_array(self, code: int, data: bytes) -> Any:
        self.add(1)
        return wire.unpack_array(code, data)
