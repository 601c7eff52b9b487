"""Messages as bytes: JSON, or msgpack with raw arrays.

In msgpack an array is an extension value. Its type is 1 for float64, 2 for int64 and 3 for bool.
Its data is the number of axes (uint8), each axis's length (uint32), then the values row by row,
all little-endian.
"""

import struct
from typing import Any

import msgpack
import numpy as np
import orjson
from pydantic import BaseModel

from trodden.errors import InvalidInput
from trodden.protocol.fields import Reply
from trodden.protocol.ragged import Ragged

JSON = "application/json"
MSGPACK = "application/msgpack"

_BOOL = 3
_CODES = {"f": 1, "i": 2, "b": _BOOL}
_DTYPES = {code: np.dtype(name) for code, name in ((1, "<f8"), (2, "<i8"), (_BOOL, "u1"))}
_HEADERS = [struct.Struct(f"<B{axes}I") for axes in range(65)]  # as many as NumPy allows


def _plain(value: Any) -> Any:
    if isinstance(value, Ragged):
        return value.lists()
    if isinstance(value, BaseModel):
        return vars(value) | (value.model_extra or {})
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise InvalidInput(f"cannot send {value!r:.40}")


def _packable(value: Any) -> Any:
    if isinstance(value, np.ndarray) and (code := _CODES.get(value.dtype.kind)):
        header = _HEADERS[value.ndim].pack(value.ndim, *value.shape)
        data = header + value.astype(_DTYPES[code], copy=False).tobytes()
        return tuple.__new__(msgpack.ExtType, (code, data))  # its own checks cost as much again
    return vars(value) if isinstance(value, (Reply, Ragged)) else _plain(value)


def unpack_array(code: int, data: bytes) -> Any:
    header = _HEADERS[data[0]]
    shape = header.unpack_from(data)[1:]
    values = np.frombuffer(data, _DTYPES[code], -1, header.size).reshape(shape)
    return values != 0 if code == _BOOL else values.copy()


def to_msgpack(value: object) -> bytes:
    packed: bytes = msgpack.Packer(default=_packable, buf_size=512).pack(value)
    return packed


def from_msgpack(data: bytes, ext_hook: Any = unpack_array, **options: Any) -> Any:
    try:
        return msgpack.unpackb(data, ext_hook=ext_hook, **options)
    except (ValueError, LookupError, OverflowError, struct.error) as error:
        raise InvalidInput(f"the body is not valid msgpack: {error!r:.200}") from None


def to_json(value: object) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, default=_plain, option=options)


def from_json(data: bytes | str) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        near = error.doc[error.pos : error.pos + 12]
        raise InvalidInput(
            f"the body is not valid JSON with finite numbers: {error}, at {near!r}"
        ) from None
