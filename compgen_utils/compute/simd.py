"""Several floats as one value, so that kernel code reads as arithmetic and compiles to SIMD.

LLVM splits such a vector into whatever registers the processor has.
"""

import math
import operator
import platform
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

from compgen_utils.compute.compiling import LINKED, instruction, kernel

FLOAT, INT = ir.FloatType(), ir.IntType(32)
FLUSH_DENORMALS = 0x8040  # for `swap_mode`: treat tiny numbers, which are slow, as zero
LINE = 16  # floats in a cache line
X86 = platform.machine().lower() in ("x86_64", "amd64")


def zeros(*shape: int) -> NDArray[np.float32]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    block = np.zeros(size + LINE, np.float32)
    skip = -block.ctypes.data // 4 % LINE
    return block[skip : skip + size].reshape(shape)


class Lanes(types.Type):
    """numba's type for a vector of `count` floats."""

    def __init__(self, count: int) -> None:
        super().__init__(name=f"Lanes({count})")
        self.count = count


register_model(Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(FLOAT, kind.count))
)


def repeat(builder: Any, scalar: Any, count: int) -> Any:
    """Emit a vector that holds `count` copies of `scalar`."""
    empty = ir.VectorType(scalar.type, count)(ir.Undefined)
    first = builder.insert_element(empty, scalar, INT(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(INT, count)(None))


def operands(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Emit each argument as a vector as wide as the result."""
    count = signature.return_type.count
    return [
        value
        if isinstance(kind, Lanes)
        else repeat(builder, context.cast(builder, value, kind, types.float32), count)
        for kind, value in zip(signature.args, args, strict=True)
    ]


def address(context: Any, builder: Any, signature: Any, args: Any, count: int) -> Any:
    """Emit a pointer to `count` floats, from the first three arguments: matrix, row, column."""
    matrix = context.make_array(signature.args[0])(context, builder, args[0])
    row = builder.mul(args[1], builder.extract_value(matrix.strides, 0))
    start = builder.gep(builder.bitcast(matrix.data, cgutils.voidptr_t), [row])
    place = builder.gep(builder.bitcast(start, FLOAT.as_pointer()), [args[2]])
    return builder.bitcast(place, ir.VectorType(FLOAT, count).as_pointer())


def of_width(count: int) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The two ways to make a vector, `load` and `splat`, for vectors of `count` floats."""

    @instruction
    def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
        """`matrix[row, column : column + count]`, unchecked."""

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(address(context, builder, signature, args, count), align=4)

        return Lanes(count)(matrix, types.intp, types.intp), emit

    @instruction
    def splat(_: Any, number: Any) -> Any:
        """The number in every lane."""
        return Lanes(count)(number), lambda *args: operands(*args)[0]

    return load, splat


@instruction
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """Write `value` into `matrix[row]` from `column` on, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], address(context, builder, signature, args, value.count), align=4)

    return types.void(matrix, types.intp, types.intp, value), emit


@instruction
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, shift = args[0], value.count
        while shift := shift // 2:
            partner = ir.VectorType(INT, value.count)([i ^ shift for i in range(value.count)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partner))
        return builder.extract_element(vector, INT(0))

    return types.float32(value), emit


@instruction
def sqrt(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        name = f"llvm.sqrt.v{value.count}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return value(value), emit


@instruction
def _like(_: Any, value: Any, number: Any) -> Any:
    """A vector as wide as `value`, with the number in every lane."""
    return value(value, number), lambda *args: operands(*args)[1]


@instruction
def _clamp(_: Any, value: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, least, most = operands(context, builder, signature, args)
        x = builder.select(builder.fcmp_ordered("<", x, least), least, x)
        return builder.select(builder.fcmp_ordered(">", x, most), most, x)

    return value(value, low, high), emit


@instruction
def swap_mode(_: Any, keep: Any, flags: Any) -> Any:
    """Set this thread's floating-point mode to `old & keep | flags`, and return the old one."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not X86:  # elsewhere denormal numbers run at full speed
            return args[1]
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
        slot = cgutils.alloca_once(builder, INT)
        read, write = (
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{name}")
            for name in ("stmxcsr", "ldmxcsr")
        )
        builder.call(read, [builder.bitcast(slot, cgutils.voidptr_t)])
        old = builder.load(slot)
        builder.store(builder.or_(builder.and_(old, args[0]), args[1]), slot)
        builder.call(write, [builder.bitcast(slot, cgutils.voidptr_t)])
        return old

    return types.int32(types.int32, types.int32), emit


def _define(name: str, *operators: Any) -> None:
    """Make Python's `operators` work on vectors, by the LLVM instruction `name`."""

    @instruction
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            both = operands(context, builder, signature, args)
            return getattr(builder, name)(*both, flags=("contract",))

        return (left if isinstance(left, Lanes) else right)(left, right), emit

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba wants both signatures equal
        wide = isinstance(left, Lanes) or isinstance(right, Lanes)
        return (lambda left, right: apply(left, right)) if wide else None

    for symbol in operators:
        overload(symbol, jit_options=LINKED)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)


def _lambert(depth: int) -> tuple[tuple[float, ...], ...]:
    """tanh x = x / (1 + x²/(3 + x²/(5 + ...))), cut off and written as x p(x²) / q(x²)."""
    square = np.polynomial.Polynomial([0, 1])
    q, p = np.polynomial.Polynomial([2 * depth - 1]), np.polynomial.Polynomial([1])
    for odd in range(2 * depth - 3, 0, -2):
        q, p = odd * q + square * p, q
    return tuple(tuple(float(c) for c in part.coef[::-1] / q.coef[0]) for part in (p, q))


_P, _Q = _lambert(13)
_SATURATED = 6.9  # cut off here, the fraction stays below 1 and within 3e-6 of tanh everywhere


@kernel
def tanh(x: Any) -> Any:
    x = _clamp(x, -_SATURATED, _SATURATED)
    square, p, q = x * x, _like(x, _P[0]), _like(x, _Q[0])
    for power in range(1, len(_P)):
        p, q = p * square + _P[power], q * square + _Q[power]
    return x * p / q


@kernel
def sigmoid(x: Any) -> Any:
    return tanh(x * 0.5) * 0.5 + 0.5


@kernel
def exp(x: Any) -> Any:
    """For x of 0 or less, to within 1e-5 of its value or 3e-9: the 64th power of a series."""
    x = _clamp(x, -20.0, 0.0) * (1 / 64)
    y = _like(x, 1.0)
    for power in range(6, 0, -1):
        y = y * x * (1 / power) + 1.0
    for _ in range(6):
        y = y * y
    return y
