"""Helpers that are optimised only as part of the kernels that call them.

Numba optimises every function together with all that it calls, and makes machine code for it,
so the innermost helpers are compiled again at each level. It also makes another copy for each
constant argument. A helper here stops at LLVM's intermediate form, once for each set of types.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import extending, types
from numba.core import codegen, compiler, registry


class _Unfinished(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def linked_helper(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    target = registry.cpu_target

    @cache
    def compiled(kinds: tuple[Any, ...]) -> Any:
        flags = target.options.parse_as_flags(compiler.Flags(), options)
        flags.no_compile = flags.no_cpython_wrapper = True
        library = _Unfinished(target.target_context.codegen(), function.__name__)
        contexts = target.typing_context, target.target_context
        result = compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library)
        if not flags.forceinline:
            library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
        return result

    def call(_: Any, *arguments: Any) -> Any:
        plain = map(types.unliteral, arguments)
        result = compiled(tuple(types.int64 if kind == types.int32 else kind for kind in plain))

        def emit(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = [builder.extract_value(packed[0], place) for place in range(len(arguments))]
            context.add_linking_libs([result.library])
            return context.call_internal(builder, result.fndesc, result.signature, values)

        return result.signature.return_type(types.StarArgTuple(result.signature.args)), emit

    call.__name__ = function.__name__
    return extending.intrinsic(call)
