"""Sharing the columns of each matrix product among threads, for one wide seed on idle cores.

The *leader* is the thread that runs the kernel, and the others are *workers*. They communicate
through the *control block*, an array of integers that they read and write atomically. Every thread
sees those operations in one order, and with each of them all that its thread wrote before it.
A product goes through four steps.

1. Post. The leader writes the product's arguments and `_CHUNK`, the columns in a chunk. Then it
   writes the number of chunks to `_UNFINISHED`, and last to `_UNCLAIMED`. That write lets the
   workers start, so any earlier and they could read old arguments, or have their count overwritten.
2. Claim. Any thread, the leader too, subtracts 1 from `_UNCLAIMED`. If the old value was n > 0,
   chunk n - 1 is its own. A thread that loses a race for the last chunk gets n <= 0 and does
   nothing, and the next post overwrites the negative count that it left.
3. Compute. A thread reads the arguments only after its claim, because one that was held up may be
   claiming a chunk of a later product than it first saw. They cannot change while it holds a chunk.
   Chunks are separate columns of the result, and each thread has its own scratch space.
4. Finish. The thread subtracts 1 from `_UNFINISHED`. When the leader reads 0 there, it can see
   every column and nobody needs the arguments, so it returns to the kernel.

Workers spin while `_RUNNING` is set. `ThreadPool.run` clears it when the kernel has returned or
raised, and then joins them. No product is under way by then, since the leader waits for each.
They never sleep: a thread that is woken often lands on the core of the one that woke it, and then
the two take turns.

An entry of the result is summed in the same order by any thread, so threads change no number.
"""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from compgen_utils.compute.compiling import callback, fingerprint, instruction, kernel
from compgen_utils.compute.simd import FLUSH_DENORMALS, X86, swap_mode, zeros
from compgen_utils.seq2seq.attention.fused import products
from compgen_utils.seq2seq.attention.fused.products import ARGUMENTS, IN_PANELS, call

_SMALLEST_SHARED = 1_000_000  # multiplications; a smaller product is not worth dividing
_NARROWEST, _WIDEST = 64, 256  # columns in a chunk, which is a whole number of the widest tiles

# The control block starts with the arguments of `products.product` but its scratch space,
_C, _C_ROW, _A, _A_ROW, _A_COLUMN, _B, _B_ROW, _ROWS, _COLUMNS, _DEPTH, _KEEP = range(11)
# then has the words that the protocol changes,
_CHUNK, _UNCLAIMED, _UNFINISHED, _RUNNING = range(12, 16)
# and ends with constants, which `ThreadPool` writes before any worker starts.
_THREADS, _THRESHOLD, _PRODUCT_ADDRESS, _LEADER_SCRATCH = range(16, 20)
_BLOCK_SIZE = 20


def _pointer(builder: Any, block: Any, index: Any) -> Any:
    return builder.gep(builder.inttoptr(block, cgutils.intp_t.as_pointer()), [index])


def _atomic_update(operation: str) -> Any:
    """An instruction that changes a word of the block at an address, and returns its old value."""

    def update(_: Any, block: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.atomic_rmw(operation, _pointer(builder, *args[:2]), args[2], "seq_cst")

        return types.intp(types.intp, types.intp, types.intp), emit

    return instruction(update)


_fetch_add, _write = _atomic_update("add"), _atomic_update("xchg")


@instruction
def _read(_: Any, block: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_pointer(builder, *args), "seq_cst", cgutils.intp_t.width // 8)

    return types.intp(types.intp, types.intp), emit


@instruction
def _pause(_: Any) -> Any:
    """Tell the processor that this thread is only waiting, so that another may use its core."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if X86:
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(builder.module.declare_intrinsic("llvm.x86.sse2.pause", (), kind), [])

    return types.void(), emit


@kernel
def _compute_a_chunk(block: int, scratch: int) -> None:
    """Steps 2 to 4, if a chunk is left."""
    # Reading first keeps idle threads from writing, which would take the cache line from others.
    claimed = _fetch_add(block, _UNCLAIMED, -1) if _read(block, _UNCLAIMED) > 0 else 0
    if claimed <= 0:
        _pause()
        return
    chunk, b_row, depth = _read(block, _CHUNK), _read(block, _B_ROW), _read(block, _DEPTH)
    first = (claimed - 1) * chunk
    columns = min(chunk, _read(block, _COLUMNS) - first)
    floats_skipped = first * depth if b_row == IN_PANELS else first  # of b
    c = _read(block, _C) + 4 * first, _read(block, _C_ROW)
    a = _read(block, _A), _read(block, _A_ROW), _read(block, _A_COLUMN)
    b = _read(block, _B) + 4 * floats_skipped, b_row
    rest = _read(block, _ROWS), columns, depth, _read(block, _KEEP), scratch
    call(_read(block, _PRODUCT_ADDRESS), c + a + b + rest)
    _fetch_add(block, _UNFINISHED, -1)


def _version() -> int:
    """Never negative. A function below tests that only to have it in its cache key."""
    return fingerprint(Path(__file__).with_name(name) for name in ("products.py", "layout.py"))


@functools.cache
def _product() -> Any:
    """`products.product`, compiled so that any thread can call it by its address."""
    version, product = _version(), products.product

    def run(c, c_row, a, a_row, a_column, b, b_row, rows, columns, depth, keep, scratch):  # type: ignore[no-untyped-def]
        if version >= 0:
            mode = swap_mode(-1, FLUSH_DENORMALS)
            product(c, c_row, a, a_row, a_column, b, b_row, rows, columns, depth, keep, scratch)
            swap_mode(0, mode)

    return callback(run, ARGUMENTS)


@functools.cache
def _leader() -> Any:
    """What the kernel calls in place of `_product`. Its last argument is the control block."""
    version = _version()

    def lead(c, c_row, a, a_row, a_column, b, b_row, rows, columns, depth, keep, block):  # type: ignore[no-untyped-def]
        arguments = c, c_row, a, a_row, a_column, b, b_row, rows, columns, depth, keep
        for index in range(len(arguments)):
            _write(block, index, arguments[index])
        chunk = max(1, columns)
        if version >= 0 and rows * columns * depth >= _read(block, _THRESHOLD):
            # About two chunks a thread, so that a fast one can take work from a slow one.
            at_once = 2 * _read(block, _THREADS) * _NARROWEST
            chunk = min(_WIDEST, (columns + at_once - 1) // at_once * _NARROWEST)
        chunks = (columns + chunk - 1) // chunk
        _write(block, _CHUNK, chunk)
        _write(block, _UNFINISHED, chunks)
        _write(block, _UNCLAIMED, chunks)  # last, since it lets the workers start
        while _read(block, _UNFINISHED):
            _compute_a_chunk(block, _read(block, _LEADER_SCRATCH))

    return callback(lead, ARGUMENTS)


@functools.cache
def _worker() -> Any:
    version = _version()

    def work(block: int, scratch: int) -> None:
        while version >= 0 and _read(block, _RUNNING):
            _compute_a_chunk(block, scratch)

    return callback(work, 2)


class ThreadPool:
    """Put `routine` in the kernel's plan, and call the kernel through `run`.

    With one thread, the kernel calls the product directly and the control block is not used.
    """

    def __init__(self, threads: int = 1) -> None:
        self._scratch = zeros(threads, products.SCRATCH)  # a row a thread, the leader's first
        self._block = np.zeros(_BLOCK_SIZE, np.intp)
        self.routine = (_product().address, self._scratch.ctypes.data)
        if threads > 1:
            self._block[_THREADS] = threads
            self._block[_THRESHOLD] = _SMALLEST_SHARED
            self._block[_PRODUCT_ADDRESS] = _product().address
            self._block[_LEADER_SCRATCH] = self._scratch.ctypes.data
            self.routine = (_leader().address, self._block.ctypes.data)

    def run(self, call_kernel: Callable[[], object]) -> None:
        """Call the kernel on this thread, with the workers running until it returns."""
        if len(self._scratch) == 1:
            call_kernel()
            return
        work = _worker().ctypes  # which runs without Python's global lock
        self._block[_RUNNING] = True
        with ThreadPoolExecutor(len(self._scratch) - 1) as workers:  # leaving it joins them
            try:
                for scratch in self._scratch[1:]:
                    workers.submit(work, self._block.ctypes.data, scratch.ctypes.data)
                call_kernel()
            finally:
                self._block[_RUNNING] = False
