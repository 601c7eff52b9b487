"""Two ways to call a helper that spare the compiler from going over it again and again.

Numba optimises every function together with all that it calls, and makes machine code for it,
so the innermost helpers are compiled again at each level. It also makes another copy for each
constant argument.
"""

import copy
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from llvmlite import binding
from numba import extending, types
from numba.core import codegen, compiler, registry

Kinds = tuple[Any, ...]  # the types of a call's arguments


class _Unfinished(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def linked_helper(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """It stops at LLVM's intermediate form, and is optimised as part of each kernel."""
    target = registry.cpu_target

    @cache
    def compiled(kinds: Kinds) -> Any:
        flags = target.options.parse_as_flags(compiler.Flags(), options)
        flags.no_compile = flags.no_cpython_wrapper = True
        library = _Unfinished(target.target_context.codegen(), function.__name__)
        contexts = target.typing_context, target.target_context
        result = compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library)
        if not flags.forceinline:
            library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
        return result

    def link(context: Any, result: Any) -> Any:
        context.add_linking_libs([result.library])
        return result.fndesc

    return _caller(function.__name__, compiled, link)


def shared_helper(dispatcher: Any) -> Any:
    """It is compiled and cached on its own, and kernels call it as they would a library."""
    module, name = dispatcher.py_func.__module__, dispatcher.__name__

    def link(context: Any, result: Any) -> Any:
        # A kernel that is read from the cache must load this first.
        context.active_code_library._reload_init.add(_loader(module, name, result.signature.args))
        description = copy.copy(result.fndesc)
        description.mangled_name = _symbol(module, name, result.signature.args)
        return description

    caller = _caller(name, partial(_load, module, name), link)
    caller.dispatcher = dispatcher
    return caller


@cache
def _loader(module: str, name: str, kinds: Kinds) -> Callable[[], Any]:
    return partial(_load, module, name, kinds)


@cache
def _load(module: str, name: str, kinds: Kinds) -> Any:
    dispatcher = getattr(import_module(module), name).dispatcher
    dispatcher.compile(kinds)
    result = dispatcher.overloads[kinds]
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    binding.add_symbol(_symbol(module, name, kinds), address)
    return result


def _symbol(module: str, name: str, kinds: Kinds) -> str:
    """Numba's own name for it would differ from one process to the next."""
    return f"{module}.{name}{kinds}"


def _caller(name: str, compiled: Callable[[Kinds], Any], link: Callable[[Any, Any], Any]) -> Any:
    def call(_: Any, *arguments: Any) -> Any:
        plain = map(types.unliteral, arguments)
        result = compiled(tuple(types.int64 if kind == types.int32 else kind for kind in plain))

        def emit(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = [builder.extract_value(packed[0], place) for place in range(len(arguments))]
            return context.call_internal(builder, link(context, result), result.signature, values)

        return result.signature.return_type(types.StarArgTuple(result.signature.args)), emit

    call.__name__ = name
    return extending.intrinsic(call)
