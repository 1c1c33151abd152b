"""The vector instructions that the CBOW kernel needs beyond arithmetic."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from compgen_utils.compute.simd import INT, address, instruction, of_width, operands

LANES = 8  # one AVX2 register: the kernel keeps fourteen vectors in hand
load, splat = of_width(LANES)


@instruction
def unless_negative(_: Any, test: Any, value: Any, otherwise: Any) -> Any:
    """`value` in the lanes where `test` is not negative, and `otherwise` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        signs, chosen, other = operands(context, builder, signature, args)
        negative = builder.fcmp_ordered("<", signs, signs.type(None))
        return builder.select(negative, other, chosen)

    return test(test, value, otherwise), emit


@instruction
def store_totals(_: Any, matrix: Any, row: Any, column: Any, vectors: Any) -> Any:
    """Write the sum of the lanes of each of four vectors into `matrix[row]` from `column` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def folded(left: Any, right: Any, first: list[int], step: int) -> Any:
            kind = ir.VectorType(INT, len(first))
            picks = (kind(first), kind([lane + step for lane in first]))
            return builder.fadd(*(builder.shuffle_vector(left, right, pick) for pick in picks))

        a, b, c, d = cgutils.unpack_tuple(builder, args[3])
        pairs = [0, 2, 8, 10, 4, 6, 12, 14]  # within each half of a register, which is cheapest
        halves = folded(folded(a, b, pairs, 1), folded(c, d, pairs, 1), pairs, 1)
        sums = folded(halves, halves, [0, 1, 2, 3], 4)
        builder.store(sums, address(context, builder, signature, args, 4), align=4)

    return types.void(matrix, types.intp, types.intp, vectors), emit


@instruction
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to bring `matrix[row, column]` into the cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT, INT, INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        place = builder.bitcast(address(context, builder, signature, args, 1), cgutils.voidptr_t)
        builder.call(function, [place, INT(0), INT(2), INT(1)])  # to read, into L2, as data

    return types.void(matrix, types.intp, types.intp), emit
