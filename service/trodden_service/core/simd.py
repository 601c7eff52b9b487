"""A pack of floats that compiled code works on at once, in whatever vector registers the CPU has.

LLVM vectorises only long loops, and those of a search are short. A `Pack` takes +, -, * and abs,
with another pack or with a float, and each of its slots is rounded exactly as a float would be.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

WIDTH = 32
Pack = Any

_SLOTS = ir.VectorType(ir.IntType(32), WIDTH)


class _PackType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"trodden.Pack({dtype})")


@extending.register_model(_PackType)
class _PackModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, pack: _PackType) -> None:
        slot = models.lookup(pack.dtype).get_value_type()
        super().__init__(models, pack, ir.VectorType(slot, WIDTH))


def _intrinsic(function: Callable[..., Any]) -> Any:
    return extending.intrinsic(prefer_literal=True)(function)


def _emitted(signature: Any, emit: Callable[..., Any]) -> Any:
    """What Numba wants of an intrinsic, given a function from a builder and the arguments."""
    return signature, lambda _, builder, __, arguments: emit(builder, *arguments)


def _spread(builder: Any, value: Any) -> Any:
    zeros = ir.VectorType(value.type, WIDTH)(None)
    first = builder.insert_element(zeros, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, zeros, _SLOTS(None))


def _lesser(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", second, first), second, first)


def _bits_at_most(builder: Any, pack: Any, limit: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered("<=", pack, limit), ir.IntType(WIDTH))


def _call_llvm(builder: Any, name: str, *packs: Any) -> Any:
    kind = packs[0].type
    signature = ir.FunctionType(kind, [kind] * len(packs))
    name = f"llvm.{name}.v{WIDTH}{kind.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), packs)


@_intrinsic
def load(_: Any, row: Any) -> Any:
    """The first WIDTH values of a contiguous row."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(row)(context, builder, arguments[0]).data
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(first, vector.as_pointer()), align=1)

    return (_PackType(row.dtype)(row), emit) if row.layout == "C" else None


@_intrinsic
def spread(_: Any, value: Any) -> Any:
    """A float in every slot."""
    return _emitted(_PackType(value)(value), _spread)


@_intrinsic
def lesser(_: Any, first: Any, second: Any) -> Any:
    """Slot by slot. Where either is NaN, the first."""
    return _emitted(first(first, first), _lesser)


@_intrinsic
def plus_product(_: Any, total: Any, pack: Any, factor: Any) -> Any:
    """total + pack × factor, in one instruction if there is one. So its rounding varies by CPU."""

    def emit(builder: Any, total: Any, pack: Any, factor: Any) -> Any:
        return _call_llvm(builder, "fmuladd", pack, _spread(builder, factor), total)

    return _emitted(pack(pack, pack, pack.dtype), emit)


@_intrinsic
def any_at_most(_: Any, pack: Any, limit: Any) -> Any:
    def emit(builder: Any, pack: Any, limit: Any) -> Any:
        bits = _bits_at_most(builder, pack, _spread(builder, limit))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return _emitted(types.boolean(pack, pack.dtype), emit)


@_intrinsic
def pop_least(_: Any, pack: Any) -> Any:
    """The least slot, its value, and the pack with infinity in its place. None may be NaN."""

    def emit(builder: Any, pack: Any) -> Any:
        least, turn = pack, WIDTH
        while turn := turn // 2:
            turned = _SLOTS([(slot + turn) % WIDTH for slot in range(WIDTH)])
            least = _lesser(builder, least, builder.shuffle_vector(least, least, turned))
        value = builder.extract_element(least, cgutils.int32_t(0))
        slot = builder.cttz(_bits_at_most(builder, pack, _spread(builder, value)), cgutils.true_bit)
        is_popped = builder.icmp_signed("==", _SLOTS(list(range(WIDTH))), _spread(builder, slot))
        rest = builder.select(is_popped, _spread(builder, value.type(math.inf)), pack)
        return cgutils.make_anonymous_struct(builder, [slot, value, rest])

    return _emitted(types.Tuple([types.uint32, pack.dtype, pack])(pack), emit)


def _overload(operation: Any, emit: Callable[..., Any], *forms: tuple[Any, ...]) -> None:
    def result_of(*operands: Any) -> Any:
        return next((kind for kind in operands if isinstance(kind, _PackType)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pack = signature.return_type
        packs = [
            value
            if kind == pack
            else _spread(builder, context.cast(builder, value, kind, pack.dtype))
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *packs)

    # Numba reads the number of operands from the signature.
    typers = {1: lambda only: result_of(only), 2: lambda left, right: result_of(left, right)}
    extending.type_callable(operation)(lambda _: typers[len(forms[0])])
    for form in forms:
        extending.lower_builtin(operation, *form)(lower)


_PAIRS = (_PackType, _PackType), (_PackType, types.Float), (types.Float, _PackType)
_overload(operator.add, ir.IRBuilder.fadd, *_PAIRS)
_overload(operator.sub, ir.IRBuilder.fsub, *_PAIRS)
_overload(operator.mul, ir.IRBuilder.fmul, *_PAIRS)
_overload(abs, lambda builder, pack: _call_llvm(builder, "fabs", pack), (_PackType,))
