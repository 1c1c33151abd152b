"""Matrix products for a few dozen rows, where a BLAS call would spend its time on packing.

A tile of the result stays in registers while the rows of the right factor stream past. Each
entry is summed in the same order whatever tile it falls in, so a row's result never depends on
the rows beside it.

A weight is used at every time step, so it is first copied into *panels*: strips of columns as wide
as a tile, one after another, which the tiles read in the order in which they lie in memory.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, codegen, config, types

from compgen_utils.compute.compiling import inlined, instruction, kernel
from compgen_utils.compute.simd import FLOAT, INT, repeat
from compgen_utils.seq2seq.attention.fused.layout import LANES

_FEATURES = getattr(config, "CPU_FEATURES", None)  # set if the user has chosen a target
if _FEATURES is None:
    _FEATURES = codegen.get_host_cpu_features()

_ROWS = 6
# Six rows of the widest tile fill most of the registers: 24 of AVX-512's 32, 12 of AVX2's 16.
_WIDTHS = (64, 32, 16) if "+avx512f" in _FEATURES else (16,)
_DEPTH = 256  # rows of the right factor that stay in the cache for all tiles of a column
_BLOCK = 8  # the side of a square that is transposed in registers
_SPAN = 256  # columns of the right factor that are packed together
# With fewer rows or a shorter stride, packing costs more than it saves. A narrow tile uses less of
# each row, and so fewer of the cache's places, which makes packing pay sooner.
_PACKED_ROWS, _PACKED_STRIDE = 12, 2048 if _WIDTHS[0] > LANES else 1024
SCRATCH = _DEPTH * (_SPAN + _BLOCK)  # floats
ARGUMENTS = 12  # of `product`
IN_PANELS = 0  # in place of the stride of the right factor's rows
Routine = tuple[int, int]  # the address of a function like `product`, and its last argument


def _at(builder: Any, address: Any, stride: Any, index: Any, kind: Any) -> Any:
    """Emit a pointer to the `kind` of value at `address + stride * index`."""
    index = stride.type(index) if isinstance(index, int) else index
    place = builder.gep(builder.inttoptr(address, cgutils.voidptr_t), [builder.mul(stride, index)])
    return builder.bitcast(place, kind.as_pointer())


def _emit_prefetch(builder: Any, address: Any) -> None:
    """Start to bring a line into the cache. Any address is safe, since nothing is read."""
    kind = ir.FunctionType(ir.VoidType(), [address.type, INT, INT, INT])
    function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(function, [address, INT(0), INT(2), INT(1)])


def _emit_tile(builder: Any, rows: int, width: int, args: Any) -> None:
    c, c_row, a, a_row, a_column, b, b_row, depth, ahead, pace, keep = args
    vector = ir.VectorType(FLOAT, width)
    places = [_at(builder, c, c_row, row, vector) for row in range(rows)]
    sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in places]
    with builder.if_then(keep):
        for place, running in zip(places, sums, strict=True):
            builder.store(builder.load(place, align=4), running)
    with cgutils.for_range(builder, depth) as loop:
        right = builder.load(_at(builder, b, b_row, loop.index, vector), align=4)
        _emit_prefetch(builder, _at(builder, ahead, pace, loop.index, FLOAT))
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

    return types.void(types.intp, types.intp, types.UniTuple(types.intp, 10), types.boolean), emit


@instruction
def _copy(_: Any, to: Any, source: Any, count: Any) -> Any:
    """Copy a constant number of floats from one address to another."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.VectorType(FLOAT, count.literal_value).as_pointer()
        target, origin = (builder.inttoptr(address, kind) for address in args[:2])
        builder.store(builder.load(origin, align=4), target, align=4)

    return types.void(types.intp, types.intp, count), emit


@inlined
def _width(left: int) -> int:
    """The widest tile that fits the columns that are left."""
    for width in _WIDTHS:
        if width <= left:
            return width
    return LANES


def product(
    c: int,
    c_row: int,
    a: int,
    a_row: int,
    a_column: int,
    b: int,
    b_row: int,
    rows: int,
    columns: int,
    depth: int,
    keep: int,
    scratch: int,
) -> None:
    """`c = a @ b`, or `+=` if `keep`, from addresses and strides in bytes.

    `c` is (rows, columns) and `a` is (rows, depth). A float takes 4 bytes.

    The rows of a wide `b` compete for the same few places in the cache. So, given `scratch`, each
    block of it is first copied there in the order in which the tiles read it.
    """
    tiles = (rows + _ROWS - 1) // _ROWS
    packs = scratch != 0 and rows >= _PACKED_ROWS and b_row >= _PACKED_STRIDE
    packed_a = scratch + 4 * _DEPTH * _SPAN  # after the room for a block of `b`
    span = _WIDTHS[0] if b_row == IN_PANELS else _SPAN
    for k in range(0, depth, _DEPTH):
        count = min(_DEPTH, depth - k)
        for first in range(0, columns, span):
            last = min(first + span, columns)
            for row in range(count if packs else 0):
                j, source = first, b + (k + row) * b_row
                while j < last:
                    width = _width(last - j)
                    to = scratch + 4 * ((j - first) * count + row * width)
                    for lane in range(0, width, LANES):
                        _copy(to + 4 * lane, source + 4 * (j + lane), LANES)
                    j += width
            i = 0
            for tile in range(tiles):
                # The tiles share the rows evenly: a last tile of one row would wait on memory.
                height = (rows - i) // (tiles - tile)
                left, down, along = a + i * a_row + k * a_column, a_row, a_column
                if packs and a_row == 4 and i + _BLOCK <= rows:
                    for row in range(count):
                        _copy(packed_a + 4 * _BLOCK * row, left + row * a_column, _BLOCK)
                    left, along = packed_a, 4 * _BLOCK
                j = first
                while j < last:
                    width, right, stride = _width(last - j), b + k * b_row + 4 * j, b_row
                    if packs:
                        right, stride = scratch + 4 * (j - first) * count, 4 * width
                    ahead, pace = left, 0
                    if b_row == IN_PANELS:  # each tile fetches its part of the next panel
                        right, stride = b + 4 * (j * depth + k * width), 4 * width
                        ahead = (
                            right + stride * depth if last < columns else b + stride * (k + count)
                        )
                        pace = stride // tiles
                        ahead += tile * count * pace
                    to = c + i * c_row + 4 * j
                    part = (to, c_row, left, down, along, right, stride, count, ahead, pace)
                    _tile(height, width, part, keep != 0 or k > 0)
                    j += width
                i += height


kernel(product)


@instruction
def call(_: Any, address: Any, arguments: Any) -> Any:
    """Call a function like `product` by its address, so that it is compiled only once."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.intp_t] * ARGUMENTS)
        function = builder.inttoptr(args[0], kind.as_pointer())
        builder.call(function, cgutils.unpack_tuple(builder, args[1]))

    return types.void(types.intp, types.UniTuple(types.intp, ARGUMENTS)), emit


@instruction
def _start(_: Any, matrix: Any) -> Any:
    """The address of a matrix's first entry."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(matrix)(context, builder, args[0]).data
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.intp(matrix), emit


@kernel
def multiply(
    c: Any, a: Any, b: Any, first: int, last: int, add: bool = False, routine: Routine | None = None
) -> None:
    """`c[first:last] = a[first:last] @ b`, or `+=`. `a` and `c` may have spare columns.

    With `routine`, `b` is in panels.
    """
    to, left = _start(c) + first * c.strides[0], _start(a) + first * a.strides[0]
    layout = (to, c.strides[0], left, a.strides[0], 4, _start(b))
    sizes = (last - first, b.shape[1], b.shape[0], 1 if add else 0)
    if routine is None:
        product(*(layout + b.strides[:1] + sizes + (0,)))
    else:
        call(routine[0], layout + (IN_PANELS,) + sizes + routine[1:])  # noqa: RUF005


@kernel
def correlate(
    c: Any, a: Any, b: Any, first: int, last: int, routine: Routine | None = None
) -> None:
    """`c = a[first:last].T @ b[first:last]`: a weight's gradient over all time steps at once."""
    left, right = _start(a) + first * a.strides[0], _start(b) + first * b.strides[0]
    layout = (_start(c), c.strides[0], left, 4, a.strides[0], right, b.strides[0])
    sizes = (c.shape[0], c.shape[1], last - first, 0)
    if routine is None:
        product(*(layout + sizes + (0,)))
    else:
        call(routine[0], layout + sizes + routine[1:])


@instruction
def _transpose_block(_: Any, to: Any, to_row: Any, source: Any, source_row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector, half = ir.VectorType(FLOAT, _BLOCK), _BLOCK // 2
        rows = [
            builder.load(_at(builder, args[2], args[3], i, vector), align=4) for i in range(_BLOCK)
        ]
        interleavings = [
            ir.VectorType(INT, _BLOCK)([start + i // 2 + i % 2 * _BLOCK for i in range(_BLOCK)])
            for start in (0, half)
        ]
        for _ in range(3):  # three perfect shuffles transpose eight by eight
            rows = [
                builder.shuffle_vector(rows[i], rows[i + half], order)
                for i in range(half)
                for order in interleavings
            ]
        for i, row in enumerate(rows):
            builder.store(row, _at(builder, args[0], args[1], i, vector), align=4)

    return types.void(types.intp, types.intp, types.intp, types.intp), emit


@kernel
def transpose(to: Any, source: Any, in_panels: bool = False) -> None:
    """`to = source.T`."""
    top, (rows, columns), source_row = 0, source.shape, source.strides[0]
    while top < rows:
        height, place, to_row = _width(rows - top), _start(to) + 4 * top, to.strides[0]
        if in_panels:
            place, to_row = _start(to) + 4 * top * columns, 4 * height
        for j in range(0, columns, _BLOCK):
            for i in range(0, height, _BLOCK):
                block = _start(source) + (top + i) * source_row + 4 * j
                _transpose_block(place + j * to_row + 4 * i, to_row, block, source_row)
        top += height


@kernel
def copy_to_panels(to: Any, source: Any) -> None:
    rows, columns = source.shape
    for top in range(0, rows, LANES):
        j = 0
        while j < columns:
            width = _width(columns - j)
            for row in range(top, top + LANES):
                place = _start(to) + 4 * (j * rows + row * width)
                line = _start(source) + row * source.strides[0] + 4 * j
                for lane in range(0, 4 * width, 4 * LANES):
                    _copy(place + lane, line + lane, LANES)
            j += width
