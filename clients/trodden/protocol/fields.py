"""Field types. Arrays are checked and normalised here, once, whichever way they arrived."""

import math
from itertools import chain
from typing import Annotated, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema

from trodden.protocol import limits
from trodden.protocol.ragged import Ragged


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Reply:
    """The base of the replies that come at every step. They are dataclasses, which are quick."""


def _refuse_text(rows: list[Any]) -> None:
    """NumPy would pad every number to the length of the longest text, so look before it does."""
    while (kinds := set(map(type, rows))).isdisjoint((str, bytes)):
        if list not in kinds:
            return
        lists = rows if len(kinds) == 1 else [row for row in rows if type(row) is list]
        rows = list(chain.from_iterable(lists))
    raise ValueError("every value must be a number")


def is_within(array: NDArray[Any], limit: float) -> bool:
    """Whether no value is NaN or beyond ±limit. For one step's few values, Python beats NumPy."""
    if array.size <= 8 and math.hypot(*array.ravel().tolist()) <= limit:
        return True
    return bool(-limit <= float(array.min()) and float(array.max()) <= limit)


def _is_sound_row(row: object, kind: type) -> bool:
    return (
        type(row) is list
        and set(map(type, row)) == {kind}
        and sum(map(abs, row)) <= limits.MAGNITUDE
    )


def _checked(value: object, dtype: DTypeLike, ndim: int, finite: bool) -> NDArray[Any]:
    if isinstance(value, list):
        _refuse_text(value)
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError("rows differ in length") from None
    if array.dtype.kind not in ("biuf" if dtype is np.bool_ else "iuf"):
        raise ValueError("every value must be a number")
    if array.shape == (0,):
        array = array.reshape((0,) * ndim)
    if array.ndim != ndim:
        raise ValueError(f"expected {'a list of ' + 'lists of ' * (ndim - 1)}numbers")
    if finite and not is_within(array, limits.MAGNITUDE):
        where = tuple(np.argwhere(~(np.abs(array.astype(float)) <= limits.MAGNITUDE))[0])
        cause = "NaN" if np.isnan(array[where]) else "infinite"
        if np.isfinite(array[where]):
            cause = f"beyond the limit of ±{limits.MAGNITUDE:g}"
        raise ValueError(f"row {where[0]} is not a usable finite number: it is {cause}")
    # Numba compiles again for each dtype, for slices and for read-only buffers.
    ready = array.astype(dtype, order="C", copy=not (array.flags.writeable and array.flags.aligned))
    if dtype is not np.float64 and ready.dtype != array.dtype and (ready != array).any():
        raise ValueError(f"expected {'true or false' if dtype is np.bool_ else 'whole numbers'}")
    return ready


def array_of(dtype: DTypeLike, ndim: int, *, finite: bool = True) -> GetPydanticSchema:
    """Annotate a field as a NumPy array, which is nested lists in JSON."""
    item = {"f": "number", "i": "integer", "b": "boolean"}[np.dtype(dtype).kind]
    json_schema: dict[str, Any] = {"type": item if finite else [item, "null"]}
    for _ in range(ndim):
        json_schema = {"type": "array", "items": json_schema}
    layout, is_bounded = (np.dtype(dtype), ndim, True), finite and dtype is np.float64
    kind = type(np.zeros((), dtype).item())

    def check(value: Any) -> NDArray[Any]:
        """One step's row, and an array that is ready for the kernels, need little done."""
        if type(value) is list:
            is_one_row = len(value) == 1 and ndim <= 2
            if is_one_row and _is_sound_row(value[0] if ndim == 2 else value, kind):
                return np.array(value, dtype)
        elif (
            type(value) is np.ndarray
            and (value.dtype, value.ndim, value.flags.carray) == layout
            and (not is_bounded or is_within(value, limits.MAGNITUDE))
        ):
            return value
        return _checked(value, dtype, ndim, finite)

    schema = core_schema.no_info_plain_validator_function(check)
    return GetPydanticSchema(lambda *_: schema.copy(), lambda *_: dict(json_schema))


Vector = Annotated[NDArray[np.float64], array_of(np.float64, 1)]
Points = Annotated[NDArray[np.float64], array_of(np.float64, 2)]
Shapes = Annotated[NDArray[np.float64], array_of(np.float64, 3)]
Integers = Annotated[NDArray[np.int64], array_of(np.int64, 1)]
Flags = Annotated[NDArray[np.bool_], array_of(np.bool_, 1)]
Bitmap = Annotated[NDArray[np.bool_], array_of(np.bool_, 2)]

# Replies only. JSON has no infinity, and shows it as null.
IntegerRows = Annotated[NDArray[np.int64], array_of(np.int64, 2)]
NumberRows = Annotated[NDArray[np.float64], array_of(np.float64, 2, finite=False)]
# An array where the rows are alike. Where they are not, it is `Ragged`, or a list with None in it.
Rows = Annotated[
    Any,
    AfterValidator(lambda rows: Ragged(**rows) if isinstance(rows, dict) else rows),
    WithJsonSchema({"type": "array", "items": {}}),
]

Number = Annotated[float, Field(ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
Positive = Annotated[float, Field(ge=1 / limits.MAGNITUDE, le=limits.MAGNITUDE)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Dim = Annotated[int, Field(ge=1, le=limits.DIM)]
# With a greatest length, checking stops there, rather than listing a fault for every item.
Coordinates = Annotated[list[Number], Field(max_length=limits.DIM)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Serial = Annotated[int, Field(ge=0, lt=2**62)]
Name = Annotated[str, Field(pattern=r"^\w[\w.\-]*$", max_length=128)]
StreamName = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=256)]
