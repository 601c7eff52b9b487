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

JSON = "application/json"
MSGPACK = "application/msgpack"

_CODES = {"f": 1, "i": 2, "b": 3}
_DTYPES = {1: "<f8", 2: "<i8", 3: "u1"}


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return vars(value) | (value.model_extra or {})
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise InvalidInput(f"cannot send {value!r:.40}")


def _pack_array(value: Any) -> Any:
    if not (isinstance(value, np.ndarray) and value.dtype.kind in _CODES):
        return _plain(value)
    code = _CODES[value.dtype.kind]
    shape = struct.pack(f"<B{value.ndim}I", value.ndim, *value.shape)
    return msgpack.ExtType(code, shape + value.astype(_DTYPES[code], copy=False).tobytes())


def unpack_array(code: int, data: bytes) -> Any:
    shape = struct.unpack_from(f"<{data[0]}I", data, 1)
    values = np.frombuffer(data, _DTYPES[code], offset=1 + 4 * len(shape)).reshape(shape)
    return values != 0 if code == _CODES["b"] else values.copy()


def to_msgpack(value: object) -> bytes:
    packed: bytes = msgpack.packb(value, default=_pack_array)
    return packed


def from_msgpack(data: bytes, **options: Any) -> Any:
    try:
        return msgpack.unpackb(data, **{"ext_hook": unpack_array, **options})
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
