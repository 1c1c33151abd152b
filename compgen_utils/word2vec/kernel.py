"""Gradient descent for both models, four positions at a time.

The text is read at `shared` places at once, and each step forward takes one draw of negatives.
A block of four of those places is scored against the same rows: its four words and the draw.
So each weight is loaded once and used four times, and stays in the cache for the other blocks.
Neighbouring positions must not share a draw: their errors would add up instead of averaging out.
With `shared` at 1, positions take their turns singly, each with its own draw, as in word2vec.
`outputs` has a row a word: m, or m, n and c side by side.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numpy.typing import NDArray

from compgen_utils.compute import simd
from compgen_utils.compute.compiling import entry_point, fingerprint, inlined, instruction
from compgen_utils.compute.simd import (
    FLUSH_DENORMALS,
    INT,
    LINE,
    address,
    of_width,
    operands,
    sigmoid,
    store,
    swap_mode,
)
from compgen_utils.word2vec.config import BLOCK, Config
from compgen_utils.word2vec.corpus import Ids

LANES = 8  # one AVX2 register: the kernel needs fourteen vectors at once
load, splat = of_width(LANES)
Floats = NDArray[np.float32]
_PREFETCH_AHEAD = 9  # positions; just beyond the usual window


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


class Examples(NamedTuple):
    """Each word of `text` is predicted from those within its `reach`, against `negatives`."""

    text: Ids  # (positions,)
    reach: Ids  # (positions,)
    negatives: Ids  # (draws, negatives); position i has row i % draws


def matrix(rows: int, dimensions: int, parts: int = 1) -> Floats:
    """Zeros that start on a cache line, with each part of a row padded to whole vectors."""
    return simd.zeros(rows, parts * math.ceil(dimensions / LANES) * LANES)


class _Block(NamedTuple):
    x: Floats  # (BLOCK, width) contexts
    dx: Floats  # (BLOCK, width) what each of a context's words is to gain
    rows: Ids  # (BLOCK + negatives,) the words to score
    ahead: Ids  # rows of `outputs` that will soon be needed, or -1
    g: Floats  # (1, rows * BLOCK) scores, and then rate * (label - probability)
    offset_rates: Floats  # (1, width) c's share of the rate: 0 in the padding, which must stay 0


@inlined
def _window(examples: Examples, at: int) -> tuple[int, int]:
    reach = examples.reach[at]
    return max(0, at - reach), min(len(examples.text), at + reach + 1)


@inlined
def _average(inputs: Floats, examples: Examples, at: int, x: Floats, b: int) -> None:
    """Write the mean of a context's vectors to `x[b]`. `i + (i >= at)` skips the word at `at`."""
    (low, high), text, width = _window(examples, at), examples.text, inputs.shape[1]
    share, j = splat(1 / (high - low - 1)), 0
    while j + 4 * LANES <= width:
        s0 = s1 = s2 = s3 = splat(0)
        for i in range(low, high - 1):
            word = text[i + (i >= at)]
            s0, s1 = s0 + load(inputs, word, j), s1 + load(inputs, word, j + LANES)
            s2, s3 = s2 + load(inputs, word, j + 2 * LANES), s3 + load(inputs, word, j + 3 * LANES)
        for s in (s0, s1, s2, s3):
            store(x, b, j, s * share)
            j += LANES
    while j < width:
        s0 = splat(0)
        for i in range(low, high - 1):
            s0 += load(inputs, text[i + (i >= at)], j)
        store(x, b, j, s0 * share)
        j += LANES


@inlined
def _update_context(inputs: Floats, examples: Examples, at: int, dx: Floats, b: int) -> None:
    """Give each word of a context the whole of the context's error."""
    low, high = _window(examples, at)
    for i in range(low, high - 1):
        word = examples.text[i + (i >= at)]
        for j in range(0, inputs.shape[1], LANES):
            store(inputs, word, j, load(inputs, word, j) + load(dx, b, j))


@inlined
def _fetch(weights: Floats, row: int) -> None:
    if row >= 0:
        for j in range(0, weights.shape[1], LINE):
            prefetch(weights, row, j)


@inlined
def _fetch_along(outputs: Floats, row: int, read: int, linear: bool) -> None:
    """Fetch a row bit by bit, over the two loops that score and change another.

    `read` counts the columns that those loops have passed. Asked for at once, the row would fill
    the queue to memory, and the arithmetic would wait for it instead of running beside it.
    """
    prefetch(outputs, row, read // 2 if linear else 3 * read // 2 + LANES // 2)


@inlined
def _four(x: Floats, j: int) -> Any:
    return load(x, 0, j), load(x, 1, j), load(x, 2, j), load(x, 3, j)


@inlined
def _errors_of(g: Floats, k: int) -> Any:
    at = BLOCK * k
    return splat(g[0, at]), splat(g[0, at + 1]), splat(g[0, at + 2]), splat(g[0, at + 3])


@inlined
def _score_linear(outputs: Floats, block: _Block) -> None:
    x, rows, ahead, g = block.x, block.rows, block.ahead, block.g
    for k in range(0, len(rows), 2):  # two rows, for eight sums that do not wait for each other
        other = min(k + 1, len(rows) - 1)
        _fetch(outputs, ahead[k])
        _fetch(outputs, ahead[other])
        s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = splat(0)
        for j in range(0, x.shape[1], LANES):
            x0, x1, x2, x3 = _four(x, j)
            m, w = load(outputs, rows[k], j), load(outputs, rows[other], j)
            s0, s1, s2, s3 = s0 + m * x0, s1 + m * x1, s2 + m * x2, s3 + m * x3
            t0, t1, t2, t3 = t0 + w * x0, t1 + w * x1, t2 + w * x2, t3 + w * x3
        store_totals(g, 0, BLOCK * k, (s0, s1, s2, s3))
        store_totals(g, 0, BLOCK * other, (t0, t1, t2, t3))


@inlined
def _learn_linear(outputs: Floats, block: _Block) -> None:
    x, dx, rows, g = block.x, block.dx, block.rows, block.g
    for j in range(0, x.shape[1], LANES):
        x0, x1, x2, x3 = _four(x, j)
        d0 = d1 = d2 = d3 = splat(0)
        for k in range(len(rows)):
            row, (g0, g1, g2, g3) = rows[k], _errors_of(g, k)
            m = load(outputs, row, j)
            d0, d1, d2, d3 = d0 + g0 * m, d1 + g1 * m, d2 + g2 * m, d3 + g3 * m
            store(outputs, row, j, m + g0 * x0 + g1 * x1 + g2 * x2 + g3 * x3)
        for b, d in enumerate((d0, d1, d2, d3)):
            store(dx, b, j, d)


@inlined
def _relu_slope(t: Any, value: Any, leak: Any) -> Any:
    """`value` times the slope of the relu at `t`, which is `leak` on its flat side."""
    if leak is None:
        return unless_negative(t, value, 0)
    return unless_negative(t, value, value * leak)


@inlined
def _score_stick(outputs: Floats, block: _Block, leak: Any) -> None:
    x, rows, ahead, g = block.x, block.rows, block.ahead, block.g
    width = x.shape[1]
    for k in range(len(rows)):
        _fetch(outputs, ahead[k])
        s0 = s1 = s2 = s3 = splat(0)
        row = rows[k]
        for j in range(0, width, LANES):
            x0, x1, x2, x3 = _four(x, j)
            m, n = load(outputs, row, j), load(outputs, row, width + j)
            c = load(outputs, row, 2 * width + j)
            s0, s1, s2, s3 = s0 + m * x0, s1 + m * x1, s2 + m * x2, s3 + m * x3
            t0, t1, t2, t3 = n * x0 + c, n * x1 + c, n * x2 + c, n * x3 + c
            s0, s1 = s0 + _relu_slope(t0, t0, leak), s1 + _relu_slope(t1, t1, leak)
            s2, s3 = s2 + _relu_slope(t2, t2, leak), s3 + _relu_slope(t3, t3, leak)
        store_totals(g, 0, BLOCK * k, (s0, s1, s2, s3))


@inlined
def _learn_stick(outputs: Floats, block: _Block, leak: Any) -> None:
    x, dx, rows, g = block.x, block.dx, block.rows, block.g
    width = x.shape[1]
    for j in range(0, width, LANES):
        x0, x1, x2, x3 = _four(x, j)
        d0 = d1 = d2 = d3 = splat(0)
        for k in range(len(rows)):
            row, (g0, g1, g2, g3) = rows[k], _errors_of(g, k)
            m, n = load(outputs, row, j), load(outputs, row, width + j)
            c = load(outputs, row, 2 * width + j)
            d0, d1, d2, d3 = d0 + g0 * m, d1 + g1 * m, d2 + g2 * m, d3 + g3 * m
            store(outputs, row, j, m + g0 * x0 + g1 * x1 + g2 * x2 + g3 * x3)
            h0, h1 = _relu_slope(n * x0 + c, g0, leak), _relu_slope(n * x1 + c, g1, leak)
            h2, h3 = _relu_slope(n * x2 + c, g2, leak), _relu_slope(n * x3 + c, g3, leak)
            d0, d1, d2, d3 = d0 + h0 * n, d1 + h1 * n, d2 + h2 * n, d3 + h3 * n
            store(outputs, row, width + j, n + h0 * x0 + h1 * x1 + h2 * x2 + h3 * x3)
            c += ((h0 + h1) + (h2 + h3)) * load(block.offset_rates, 0, j)
            store(outputs, row, 2 * width + j, c)
        for b, d in enumerate((d0, d1, d2, d3)):
            store(dx, b, j, d)


@inlined
def _errors(block: _Block, count: int, rate: float) -> None:
    """Turn the scores into steps. Only the first `count` positions are real."""
    rows, g = block.rows, block.g
    for j in range(0, g.shape[1], LANES):
        store(g, 0, j, sigmoid(load(g, 0, j)) * -rate)
    for k in range(BLOCK):  # a position's word is no negative for the other three
        for b in range(BLOCK):
            g[0, BLOCK * k + b] = g[0, BLOCK * k + b] + rate if k == b < count else 0
    w0, w1, w2, w3 = rows[0], rows[1], rows[2], rows[3]
    for k in range(BLOCK, len(rows)):
        word = rows[k]
        if (word == w0) | (word == w1) | (word == w2) | (word == w3) | (count < BLOCK):
            for b in range(BLOCK):
                if b >= count or word == rows[b]:  # nor for itself, should it be drawn
                    g[0, BLOCK * k + b] = 0


@inlined
def _choose_rows(block: _Block, examples: Examples, step: int, place: int, shared: int) -> None:
    """Name this block's rows, and fetch ahead its next words and its part of the next draw."""
    text, _, negatives = examples
    (steps, wanted), last = negatives.shape, len(text) - 1
    for k in range(wanted):
        block.rows[BLOCK + k], block.ahead[BLOCK + k] = negatives[step, k], -1
    for k in range(place // BLOCK, wanted, shared // BLOCK):
        block.ahead[BLOCK + k] = negatives[min(step + 1, steps - 1), k]
    for b in range(BLOCK):
        at = (place + b) * steps + step
        block.rows[b], block.ahead[b] = text[min(at, last)], text[min(at + 1, last)]


@inlined
def _descend_singly(
    inputs: Floats,
    outputs: Floats,
    examples: Examples,
    block: _Block,
    rates: tuple[float, float],
    leak: Any,
    linear: bool,
) -> None:
    """One position at a time, each with its own negatives."""
    (text, _, negatives), x, dx, g = examples, block.x, block.dx, block.g
    width, count, rows, ahead = x.shape[1], negatives.shape[1] + 1, block.rows, block.ahead
    for at in range(len(text)):
        rate, then = rates[0] + (rates[1] - rates[0]) * at / len(text), min(at + 1, len(text) - 1)
        _fetch(inputs, text[min(at + _PREFETCH_AHEAD, len(text) - 1)])
        _average(inputs, examples, at, x, 0)
        for k in range(count):
            row = rows[k] = negatives[at, k - 1] if k else text[at]
            soon = ahead[k] = negatives[then, k - 1] if k else text[then]
            s = t = splat(0)
            for j in range(0, width, LANES):
                _fetch_along(outputs, soon, j, linear)
                s += load(outputs, row, j) * load(x, 0, j)
                if not linear:
                    u = load(outputs, row, width + j) * load(x, 0, j)
                    u += load(outputs, row, 2 * width + j)
                    t += _relu_slope(u, u, leak)
            g[0, k] = simd.total(s + t)
        for j in range(0, count, LANES):
            store(g, 0, j, sigmoid(load(g, 0, j)) * -rate)
        g[0, 0] += rate
        for j in range(0, width, LANES):
            store(dx, 0, j, splat(0))
        for k in range(count):
            row, soon, step = rows[k], ahead[k], splat(g[0, k])
            if k > 0 and row == text[at]:  # the true word was drawn as a negative
                continue
            for j in range(0, width, LANES):
                _fetch_along(outputs, soon, width + j, linear)
                x0, m = load(x, 0, j), load(outputs, row, j)
                d = load(dx, 0, j) + step * m
                store(outputs, row, j, m + step * x0)
                if not linear:
                    n, c = load(outputs, row, width + j), load(outputs, row, 2 * width + j)
                    h = _relu_slope(n * x0 + c, step, leak)
                    d += h * n
                    store(outputs, row, width + j, n + h * x0)
                    store(outputs, row, 2 * width + j, c + h * load(block.offset_rates, 0, j))
                store(dx, 0, j, d)
        _update_context(inputs, examples, at, dx, 0)


@functools.cache
def _compiled(linear: bool, singly: bool) -> Any:
    version = fingerprint([])

    def run(
        inputs: Floats,
        outputs: Floats,
        examples: Examples,
        block: _Block,
        shared: int,
        rates: tuple[float, float],
        leak: float | None,
    ) -> int:
        mode, text = swap_mode(-1, FLUSH_DENORMALS), examples.text
        if singly:
            _descend_singly(inputs, outputs, examples, block, rates, leak, linear)
            swap_mode(0, mode)
            return version
        first_rate, last_rate = rates
        steps = len(examples.negatives)
        for step in range(steps):
            rate = first_rate + (last_rate - first_rate) * step / steps
            for first in range(step, len(text), BLOCK * steps):
                positions = range(first, min(len(text), first + BLOCK * steps), steps)
                _choose_rows(block, examples, step, first // steps, shared)
                for b, at in enumerate(positions):
                    _fetch(inputs, text[min(at + _PREFETCH_AHEAD, len(text) - 1)])
                    _average(inputs, examples, at, block.x, b)
                if linear:
                    _score_linear(outputs, block)
                    _errors(block, len(positions), rate)
                    _learn_linear(outputs, block)
                else:
                    _score_stick(outputs, block, leak)
                    _errors(block, len(positions), rate)
                    _learn_stick(outputs, block, leak)
                for b, at in enumerate(positions):
                    _update_context(inputs, examples, at, block.dx, b)
        swap_mode(0, mode)
        return version

    return entry_point(run)


def descend(
    inputs: Floats, outputs: Floats, examples: Examples, config: Config, rates: tuple[float, float]
) -> None:
    """Train on `examples` in place, as the rate moves from the first of `rates` to the second.

    The weights come from `matrix`. Threads may call this at once: it holds no lock.
    """
    width, rows = inputs.shape[1], BLOCK + config.negatives
    block = _Block(
        x=matrix(BLOCK, width),
        dx=matrix(BLOCK, width),
        rows=np.zeros(rows, np.int32),
        ahead=np.zeros(rows, np.int32),
        g=matrix(1, rows * BLOCK),
        offset_rates=matrix(1, width),
    )
    block.offset_rates[0, : config.dimensions] = config.offset_rate
    leak = None if config.linear or config.bend == 1 else 1 - config.bend
    if len(examples.text) > 1:  # a lone word has no context
        ends = (float(rates[0]), float(rates[1]))
        run = _compiled(config.linear, config.shared == 1)
        run(inputs, outputs, examples, block, config.shared, ends, leak)
