"""The fused engine's vectors of sixteen floats, and what it does with whole rows of them."""

from typing import Any

from llvmlite import ir
from numba.core import types

from compgen_utils.compute.simd import (
    FLOAT,
    INT,
    Lanes,
    instruction,
    kernel,
    of_width,
    repeat,
    store,
)
from compgen_utils.seq2seq.randomness import MULTIPLIERS, UNIT_STRIDE

LANES = 16
_FLOATS, _INTS = ir.VectorType(FLOAT, LANES), ir.VectorType(INT, LANES)
load, splat = of_width(LANES)


@instruction
def kept(_: Any, key: Any, column: Any, below: Any) -> Any:
    """1 for each unit from `column` on that dropout keeps, else 0: `randomness.scramble`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        keys, first, limit = (repeat(builder, builder.trunc(arg, INT), LANES) for arg in args)
        units = builder.add(first, _INTS(list(range(LANES))))
        x = builder.add(keys, builder.mul(units, _INTS([UNIT_STRIDE] * LANES)))
        for shift, factor in zip((16, 13, 16), (*MULTIPLIERS, 1), strict=True):
            x = builder.xor(x, builder.lshr(x, _INTS([shift] * LANES)))
            x = builder.mul(x, _INTS([factor] * LANES))
        return builder.uitofp(builder.icmp_unsigned(">=", x, limit), _FLOATS)

    return Lanes(LANES)(types.int64, types.int64, types.int64), emit


@kernel
def add(matrix: Any, row: int, column: int, value: Any) -> None:
    store(matrix, row, column, load(matrix, row, column) + value)


@kernel
def copy_row(to: Any, row: int, column: int, source: Any, source_row: int) -> None:
    """Write a whole row of `source` into `to`, starting at `column`."""
    for j in range(0, source.shape[1], LANES):
        store(to, row, column + j, load(source, source_row, j))


@kernel
def add_row(to: Any, row: int, source: Any, source_row: int, column: int) -> None:
    """Add to a whole row of `to` the part of a row of `source` that starts at `column`."""
    for j in range(0, to.shape[1], LANES):
        add(to, row, j, load(source, source_row, column + j))


@kernel
def clear(matrix: Any, rows: int) -> None:
    for row in range(rows):
        for j in range(0, matrix.shape[1], LANES):
            store(matrix, row, j, splat(0.0))
