"""Matrix products for a few dozen rows, where a BLAS call would spend its time on packing.

A tile of the result stays in registers while the rows of the right factor stream past. Each
entry is summed in the same order whatever tile it falls in, so a row's result never depends on
the rows beside it.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, codegen, config, types

from compgen_utils.compute.simd import FLOAT, INT, instruction, kernel, repeat
from compgen_utils.seq2seq.attention.fused.lanes import LANES

_FEATURES = getattr(config, "CPU_FEATURES", None)  # set if the user has chosen a target
if _FEATURES is None:
    _FEATURES = codegen.get_host_cpu_features()

_ROWS = 6
# Six rows of the widest tile fill most of the registers: 24 of AVX-512's 32, 12 of AVX2's 16.
_WIDTHS = (64, 32, 16) if "+avx512f" in _FEATURES else (16,)
_DEPTH = 256  # rows of the right factor that stay in the cache for all tiles of a column
_BLOCK = 8


def _at(builder: Any, address: Any, stride: Any, index: Any, kind: Any) -> Any:
    index = stride.type(index) if isinstance(index, int) else index
    place = builder.gep(builder.inttoptr(address, cgutils.voidptr_t), [builder.mul(stride, index)])
    return builder.bitcast(place, kind.as_pointer())


def _emit_tile(builder: Any, rows: int, width: int, args: Any) -> None:
    c, c_row, a, a_row, a_column, b, b_row, depth, keep = args
    vector = ir.VectorType(FLOAT, width)
    places = [_at(builder, c, c_row, row, vector) for row in range(rows)]
    sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in places]
    with builder.if_then(keep):
        for place, running in zip(places, sums, strict=True):
            builder.store(builder.load(place, align=4), running)
    with cgutils.for_range(builder, depth) as loop:
        right = builder.load(_at(builder, b, b_row, loop.index, vector), align=4)
        column = builder.add(a, builder.mul(a_column, loop.index))
        for row, running in enumerate(sums):
            left = repeat(builder, builder.load(_at(builder, column, a_row, row, FLOAT)), width)
            term = builder.fmul(left, right, flags=("contract",))
            builder.store(builder.fadd(builder.load(running), term, flags=("contract",)), running)
    for place, running in zip(places, sums, strict=True):
        builder.store(builder.load(running), place, align=4)


@instruction
def _tile(_: Any, rows: Any, width: Any, layout: Any, keep: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        operands = [*cgutils.unpack_tuple(builder, args[2]), args[3]]
        for columns in _WIDTHS:
            with builder.if_then(builder.icmp_signed("==", args[1], args[1].type(columns))):
                for height in range(1, _ROWS + 1):
                    with builder.if_then(builder.icmp_signed("==", args[0], args[0].type(height))):
                        _emit_tile(builder, height, columns, operands)

    return types.void(types.intp, types.intp, types.UniTuple(types.intp, 8), types.boolean), emit


@kernel
def _product(layout: tuple[int, ...], rows: int, columns: int, depth: int, keep: bool) -> None:
    c, c_row, a, a_row, a_column, b, b_row = layout
    tiles = (rows + _ROWS - 1) // _ROWS
    for k in range(0, depth, _DEPTH):
        j = 0
        for width in _WIDTHS:
            while j + width <= columns:
                i = 0
                for tile in range(tiles):
                    # Even heights: a last tile of one row would wait on memory.
                    height = (rows - i) // (tiles - tile)
                    to, left = c + i * c_row + 4 * j, a + i * a_row + k * a_column
                    right, count = b + k * b_row + 4 * j, min(_DEPTH, depth - k)
                    part = (to, c_row, left, a_row, a_column, right, b_row, count)
                    _tile(height, width, part, keep or k > 0)
                    i += height
                j += width


@instruction
def _start(_: Any, matrix: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(matrix)(context, builder, args[0]).data
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.intp(matrix), emit


@kernel
def multiply(c: Any, a: Any, b: Any, first: int, last: int, add: bool = False) -> None:
    """`c[first:last] = a[first:last] @ b`, or `+=`. `a` and `c` may have spare columns."""
    to, left = _start(c) + first * c.strides[0], _start(a) + first * a.strides[0]
    layout = (to, c.strides[0], left, a.strides[0], 4, _start(b), b.strides[0])
    _product(layout, last - first, b.shape[1], b.shape[0], add)


@kernel
def correlate(c: Any, a: Any, b: Any, first: int, last: int) -> None:
    """`c = a[first:last].T @ b[first:last]`: a weight's gradient over all time steps at once."""
    left, right = _start(a) + first * a.strides[0], _start(b) + first * b.strides[0]
    layout = (_start(c), c.strides[0], left, 4, a.strides[0], right, b.strides[0])
    _product(layout, c.shape[0], c.shape[1], last - first, False)


@instruction
def _flip_block(_: Any, to: Any, to_row: Any, source: Any, source_row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector, half = ir.VectorType(FLOAT, _BLOCK), _BLOCK // 2
        rows = [
            builder.load(_at(builder, args[2], args[3], i, vector), align=4) for i in range(_BLOCK)
        ]
        riffles = [
            ir.VectorType(INT, _BLOCK)([start + i // 2 + i % 2 * _BLOCK for i in range(_BLOCK)])
            for start in (0, half)
        ]
        for _ in range(3):  # three perfect shuffles transpose eight by eight
            rows = [
                builder.shuffle_vector(rows[i], rows[i + half], riffle)
                for i in range(half)
                for riffle in riffles
            ]
        for i, row in enumerate(rows):
            builder.store(row, _at(builder, args[0], args[1], i, vector), align=4)

    return types.void(types.intp, types.intp, types.intp, types.intp), emit


@kernel
def transpose(to: Any, source: Any) -> None:
    """`to = source.T`."""
    for top in range(0, source.shape[0], LANES):
        for j in range(0, source.shape[1], _BLOCK):
            for i in range(top, top + LANES, _BLOCK):
                place = _start(to) + j * to.strides[0] + 4 * i
                block = _start(source) + i * source.strides[0] + 4 * j
                _flip_block(place, to.strides[0], block, source.strides[0])
