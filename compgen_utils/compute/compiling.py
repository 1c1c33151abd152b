"""How the kernels are compiled with numba, and cached on disk.

Python calls an `entry_point`, which calls `kernel` functions. The smallest of those are built from
`instruction` functions, which emit LLVM directly.
"""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils, event, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_jitable,
    register_model,
)

Function = TypeVar("Function", bound=Callable[..., Any])


class _Library(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no code for these
        super()._finalize_specific()


class _LinkedOnly(Compiler):
    """Compiles a function that is only ever linked into another.

    numba optimises each function together with all that it calls, and makes machine code of it, so
    the innermost are done over and over. Here that is left to the entry point, which does it once.
    This overrides numba's private methods, so `make test-colab` matters after a change.
    """

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


# A kernel allocates nothing, so array views need no reference counts.
_OPTIONS: Any = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
LINKED: Any = _OPTIONS | {"pipeline_class": _LinkedOnly}


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    register_jitable(**LINKED)(function)
    return function


def inlined(function: Function) -> Function:
    """As `kernel`, for a function that must cost no call."""
    register_jitable(forceinline=True, **LINKED)(function)
    return function


def instruction(function: Callable[..., Any]) -> Callable[..., Any]:
    """Declare a function written in LLVM instructions; callers leave out its first argument."""
    return cast(Callable[..., Any], intrinsic(function))


def fingerprint(sources: Iterable[Path]) -> int:
    """A number that changes whenever `sources`, this file or `simd.py` do.

    numba's cache notices edits to an entry point's own file alone. But its key includes the
    function's closure variables, so an entry point that uses this number is compiled afresh.
    """
    own = Path(__file__), Path(__file__).with_name("simd.py")
    text = b"".join(path.read_bytes() for path in (*sources, *own))
    return int(hashlib.sha256(text).hexdigest()[:7], 16)


def entry_point(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, at its first call, unless it is cached on disk."""
    try:
        return numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        return numba.njit(function, nogil=True, **_OPTIONS)


def on_compiling(notify: Callable[[], None]) -> AbstractContextManager[Any]:
    """Inside, `notify` is called whenever a function is compiled, rather than read from disk."""

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            notify()

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener("numba:compile", Listener())


def callback(function: Callable[..., None], arguments: int) -> Any:
    """Compile a function of whole numbers that is called by its `address`. It is cached too."""
    signature = types.void(*[types.intp] * arguments)
    try:
        return numba.cfunc(signature, cache=True, error_model="numpy")(function)
    except RuntimeError:
        return numba.cfunc(signature, error_model="numpy")(function)


# Passing a named tuple between kernels by its address. numba passes one field by field, which for
# a workspace is hundreds of arguments at every call, and most of the compiler's time.


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        super().__init__(name=f"Reference({target})")
        self.target = target


register_model(_Reference)(
    lambda manager, kind: models.PrimitiveModel(
        manager, kind, manager.lookup(kind.target).get_value_type().as_pointer()
    )
)


@instruction
def refer(_: Any, value: Any) -> Any:
    """A reference that has the tuple's fields, and lasts until the calling function returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, *args)

    return _Reference(value)(value), emit


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: Any, name: str) -> Any:  # type: ignore[override]
        kind = reference.target[reference.target.fields.index(name)]
        return _Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@lower_getattr_generic(_Reference)
def _field(context: Any, builder: Any, reference: Any, address: Any, name: str) -> Any:
    index = reference.target.fields.index(name)
    place = cgutils.gep_inbounds(builder, address, 0, index)
    nested = isinstance(reference.target[index], types.BaseNamedTuple)
    return place if nested else builder.load(place)
