"""Bundles of arrays that compiled code takes by reference.

Numba passes a NamedTuple by value. A map is some forty arrays, so every call between helpers would
copy 300 words, and the code that does so takes most of a minute to compile. A `Struct` reads like
a frozen dataclass on both sides, but compiled code gets only the address of a table of its fields.
"""

import dataclasses
from typing import Any, ClassVar, Self, dataclass_transform

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate
from numba.np.arrayobj import populate_array

_WORD = ir.IntType(64)


@dataclass_transform(frozen_default=True)
class Struct:
    """Fields are contiguous arrays, records or structs, of the same types in every instance."""

    _numba_type_: ClassVar["_StructType"]
    _forms: ClassVar[dict[str, tuple[np.dtype[Any], int]]]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, frozen=True, eq=False)

    def __post_init__(self) -> None:
        cls = type(self)
        if "_numba_type_" not in vars(cls):
            fields = tuple((name, numba.typeof(value)) for name, value in self._fields())
            arrays = [(name, value) for name, value in self._fields() if hasattr(value, "dtype")]
            cls._forms = {name: (value.dtype, value.ndim) for name, value in arrays}
            cls._numba_type_ = _StructType(cls.__name__, fields)
        table = self._make_table()
        vars(self).update(_table=table, _address=table.ctypes.data)

    def replace(self, **changes: object) -> Self:
        return type(self)(**dict(self._fields()) | changes)

    def _fields(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in type(self).__annotations__]

    def _make_table(self) -> np.ndarray:
        """For each field, its address and then, if it is an array, its shape."""
        words: list[int] = []
        for name, value in self._fields():
            if isinstance(value, Struct):
                words.append(vars(value)["_address"])
                continue
            array = np.asarray(value)
            if not array.flags.c_contiguous or (array.dtype, array.ndim) != self._forms[name]:
                raise TypeError(f"{type(self).__name__}.{name} is not laid out as it first was")
            words += [array.ctypes.data, *array.shape]
        return np.array(words, np.uint64)


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: tuple[tuple[str, Any], ...]) -> None:
        self.fields = fields
        super().__init__(f"trodden.{name}")


extending.register_model(_StructType)(extending.models.OpaqueModel)


@extending.infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:
        return dict(struct.fields).get(name)


def _unbox(_: _StructType, struct: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(struct, "_address")
    pointer = call.builder.alloca(call.pyapi.voidptr)
    with call.builder.if_then(call.builder.icmp_unsigned("!=", address, address.type(None))):
        call.builder.store(call.pyapi.long_as_voidptr(address), pointer)
        call.pyapi.decref(address)
    return extending.NativeValue(call.builder.load(pointer), is_error=call.pyapi.c_api_error())


def _read_field(context: Any, builder: Any, struct: _StructType, table: Any, name: str) -> Any:
    def word(place: int, kind: Any) -> Any:
        slot = builder.gep(builder.bitcast(table, _WORD.as_pointer()), [_WORD(place)])
        loaded = builder.load(builder.bitcast(slot, kind.as_pointer()))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded

    names, kinds = zip(*struct.fields, strict=True)
    kind = kinds[names.index(name)]
    place = sum(1 + getattr(earlier, "ndim", 0) for earlier in kinds[: names.index(name)])
    if not isinstance(kind, types.Array):
        return word(place, context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    shape = [word(place + 1 + axis, _WORD) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    populate_array(array, word(place, array.data.type), shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


extending.unbox(_StructType)(_unbox)
extending.lower_getattr_generic(_StructType)(_read_field)
