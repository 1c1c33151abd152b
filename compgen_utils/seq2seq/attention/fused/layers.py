"""The layers of the fused engine, forwards and backwards, on the rows of one time step.

`w` is the weights, `wt` their transposes and `dw` their gradients. `span` is a step's range of
rows. The arithmetic is on vectors of `LANES` floats, and `layout.py` says where everything is.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types

from compgen_utils.compute.compiling import instruction, kernel
from compgen_utils.compute.simd import (
    FLOAT,
    INT,
    Lanes,
    of_width,
    repeat,
    sigmoid,
    store,
    tanh,
    total,
)
from compgen_utils.seq2seq.attention.fused.layout import (
    BAHDANAU,
    LANES,
    Cells,
    Matrices,
    Plan,
    Rows,
    Workspace,
)
from compgen_utils.seq2seq.attention.fused.products import correlate, multiply
from compgen_utils.seq2seq.engines import Floats
from compgen_utils.seq2seq.randomness import MULTIPLIERS, ROW_STRIDE, UNIT_STRIDE, scramble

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


# Dropout, and one LSTM cell


kernel(scramble)  # so that compiled code can call it
NO_DROPOUT = -1  # in place of a step's key


@kernel
def dropout(plan: Plan, x: Floats, row: int, cell: int, key: int, slot: int, position: int) -> None:
    """Apply the mask of one row of a cell's input, to that input or to its gradient."""
    if key == NO_DROPOUT or plan.drop_below == 0:
        return
    row_key = scramble(scramble(key + cell) + slot * ROW_STRIDE + position)
    for part in range((plan.cell_rows[cell + 1] - plan.cell_rows[cell]) // plan.units - 1):
        part_key = scramble(row_key + part)
        for j in range(0, plan.units, LANES):
            mask = kept(part_key, j, plan.drop_below) * plan.drop_scale
            store(x, row, part * plan.units + j, load(x, row, part * plan.units + j) * mask)


@kernel
def lstm_forward(
    plan: Plan, w: Matrices, cells: Cells, rows: Rows, cell: int, before: int, span: tuple[int, int]
) -> None:
    """Advance `cell`, whose input is in place, from the state that cell `before` left."""
    (first, last), units = span, plan.units
    weight = w.cells[plan.cell_rows[cell] : plan.cell_rows[cell + 1]]
    inputs, gates = cells.inputs[cell], cells.gates[cell]
    memory, squashed, hidden = cells.memory[cell], cells.squashed[cell], cells.hidden[cell]
    old_memory, old_hidden = cells.memory[before], cells.hidden[before]
    for row in range(first, last):
        copy_row(inputs, row, len(weight) - units, old_hidden, rows.previous[row])
        copy_row(gates, row, 0, w.biases, cell)
    multiply(gates, inputs, weight, first, last, True, plan.routine)
    for row in range(first, last):
        for j in range(0, units, LANES):
            input_gate = sigmoid(load(gates, row, j))
            forget = sigmoid(load(gates, row, units + j))
            candidate = tanh(load(gates, row, 2 * units + j))
            store(gates, row, j, input_gate)
            store(gates, row, units + j, forget)
            store(gates, row, 2 * units + j, candidate)
            old = load(old_memory, rows.previous[row], j)
            store(memory, row, j, forget * old + input_gate * candidate)
    # A second pass keeps the chains of dependent operations short enough to overlap.
    for row in range(first, last):
        for j in range(0, units, LANES):
            output_gate = sigmoid(load(gates, row, 3 * units + j))
            content = tanh(load(memory, row, j))
            store(gates, row, 3 * units + j, output_gate)
            store(squashed, row, j, content)
            store(hidden, row, j, output_gate * content)


@kernel
def lstm_backward(
    plan: Plan,
    wt: Matrices,
    cells: Cells,
    rows: Rows,
    cell: int,
    before: int,
    span: tuple[int, int],
) -> None:
    """Pass the state's gradient back a step, and leave the input's in `d_inputs`."""
    (first, last), units = span, plan.units
    gates, squashed = cells.gates[cell], cells.squashed[cell]
    d_memory, d_hidden = cells.d_memory[cell], cells.d_hidden[cell]
    old_memory, d_old_memory = cells.memory[before], cells.d_memory[before]
    for row in range(first, last):
        previous = rows.previous[row]
        for j in range(0, units, LANES):
            input_gate, forget = load(gates, row, j), load(gates, row, units + j)
            candidate = load(gates, row, 2 * units + j)
            output_gate = load(gates, row, 3 * units + j)
            content, dh = load(squashed, row, j), load(d_hidden, row, j)
            dc = load(d_memory, row, j) + dh * output_gate * (1.0 - content * content)
            old = load(old_memory, previous, j)
            store(gates, row, j, dc * candidate * input_gate * (1.0 - input_gate))
            store(gates, row, units + j, dc * old * forget * (1.0 - forget))
            store(gates, row, 2 * units + j, dc * input_gate * (1.0 - candidate * candidate))
            store(gates, row, 3 * units + j, dh * content * output_gate * (1.0 - output_gate))
            add(d_old_memory, previous, j, dc * forget)
    weight = wt.cells[plan.cell_rows[cell] : plan.cell_rows[cell + 1]].T
    multiply(cells.d_inputs, gates[first:last], weight, 0, last - first, False, plan.routine)
    d_old_hidden, hidden_at = cells.d_hidden[before], weight.shape[1] - units
    for row in range(first, last):
        add_row(d_old_hidden, rows.previous[row], cells.d_inputs, row - first, hidden_at)


@kernel
def lstm_weight_gradients(plan: Plan, dw: Matrices, cells: Cells, cell: int, end: int) -> None:
    gates, weight = cells.gates[cell], dw.cells[plan.cell_rows[cell] : plan.cell_rows[cell + 1]]
    correlate(weight, cells.inputs[cell], gates, 1, end, plan.routine)
    for row in range(1, end):
        add_row(dw.biases, cell, gates, row, 0)


# Attention


@kernel
def _dot(a: Floats, row: int, column: int, b: Floats, b_row: int) -> np.float32:
    """A whole row of `b` times the part of a row of `a` that starts at `column`."""
    running = splat(0.0)
    for j in range(0, b.shape[1], LANES):
        running += load(a, row, column + j) * load(b, b_row, j)
    return np.float32(total(running))


@kernel
def softmax(x: Floats, row: int, count: int) -> float:
    """Turn the first `count` entries of a row into probabilities; return their log-sum-exp."""
    largest, mass = x[row, 0], np.float32(0)
    for j in range(1, count):
        largest = max(largest, x[row, j])
    for j in range(count):
        x[row, j] = math.exp(x[row, j] - largest)
        mass += x[row, j]
    for j in range(count):
        x[row, j] /= mass
    return float(largest + math.log(mass))


@kernel
def attention_prepare(plan: Plan, w: Matrices, space: Workspace, count: int) -> None:
    """What every step shares: the keys of `count` words, and Bahdanau's vector."""
    keys, scale = space.words.keys, np.float32(1)
    multiply(keys, space.words.states, w.key, 0, count, False, plan.routine)
    if plan.score == BAHDANAU and plan.has_gain:
        scale = w.gain[0, 0] / np.sqrt(_dot(w.vector, 0, 0, w.vector, 0))
        for word in range(count):
            add_row(keys, word, w.shift, 0, 0)
    for j in range(0, plan.units, LANES):
        store(space.steps.vector, 0, j, load(w.vector, 0, j) * scale)


@kernel
def attention_forward(plan: Plan, w: Matrices, space: Workspace, span: tuple[int, int]) -> None:
    (first, last), words, steps = span, space.words, space.steps
    top, gain = space.cells.hidden[plan.cells - 1], w.gain[0, 0] if plan.has_gain else np.float32(1)
    if plan.score == BAHDANAU:
        hidden = space.cells.hidden[plan.attending]
        multiply(steps.query, hidden, w.query, first, last, False, plan.routine)
    for row in range(first, last):
        slot = space.decoder.slot[row]
        start, length = words.start[slot], words.start[slot + 1] - words.start[slot]
        for i in range(length):
            if plan.score == BAHDANAU:
                running = splat(0.0)
                for j in range(0, plan.units, LANES):
                    mixed = tanh(load(words.keys, start + i, j) + load(steps.query, row, j))
                    running += mixed * load(steps.vector, 0, j)
                steps.attention[row, i] = total(running)
            else:
                steps.attention[row, i] = gain * _dot(steps.query, row, 0, words.keys, start + i)
        softmax(steps.attention, row, length)
        copy_row(steps.joined, row, 0, top, row)
        for j in range(0, words.values.shape[1], LANES):
            context = splat(0.0)
            for i in range(length):
                context += load(words.values, start + i, j) * steps.attention[row, i]
            store(steps.joined, row, plan.units + j, context)
    multiply(steps.attended, steps.joined, w.combine, first, last, False, plan.routine)


@kernel
def attention_backward(
    plan: Plan, w: Matrices, wt: Matrices, dw: Matrices, space: Workspace, span: tuple[int, int]
) -> None:
    (first, last), words, steps, units = span, space.words, space.steps, plan.units
    d_top, d_scores = space.cells.d_hidden[plan.cells - 1], steps.d_attention
    gain = w.gain[0, 0] if plan.has_gain else np.float32(1)
    d_attended = steps.d_attended[first:last]
    multiply(steps.d_joined, d_attended, wt.combine, 0, last - first, False, plan.routine)
    for row in range(first, last):
        slot, mean = space.decoder.slot[row], np.float32(0)
        start, length = words.start[slot], words.start[slot + 1] - words.start[slot]
        add_row(d_top, row, steps.d_joined, row - first, 0)
        for i in range(length):
            weight = steps.attention[row, i]
            d_scores[0, i] = _dot(steps.d_joined, row - first, units, words.values, start + i)
            mean += weight * d_scores[0, i]
            for j in range(0, words.values.shape[1], LANES):
                d_context = load(steps.d_joined, row - first, units + j)
                add(words.d_values, start + i, j, d_context * weight)
        for i in range(length):
            d_scores[0, i] = steps.attention[row, i] * (d_scores[0, i] - mean)
        for j in range(0, units, LANES):
            query, d_query = load(steps.query, row, j), splat(0.0)
            if plan.score == BAHDANAU:
                vector, d_vector = load(steps.vector, 0, j), splat(0.0)
                for i in range(length):
                    mixed = tanh(load(words.keys, start + i, j) + query)
                    d_sum = vector * (1.0 - mixed * mixed) * d_scores[0, i]
                    add(words.d_keys, start + i, j, d_sum)
                    d_query += d_sum
                    d_vector += mixed * d_scores[0, i]
                add(dw.vector, 0, j, d_vector)
                store(steps.d_query, row, j, d_query)
            else:
                for i in range(length):
                    add(words.d_keys, start + i, j, query * (gain * d_scores[0, i]))
                    d_query += load(words.keys, start + i, j) * d_scores[0, i]
                add(steps.d_query, row, j, d_query * gain)
                if plan.has_gain:
                    dw.gain[0, 0] += total(d_query * query)
    if plan.score == BAHDANAU:
        d_hidden = space.cells.d_hidden[plan.attending]
        multiply(d_hidden, steps.d_query, wt.query, first, last, True, plan.routine)


@kernel
def attention_finish(
    plan: Plan, w: Matrices, wt: Matrices, dw: Matrices, space: Workspace, count: int, end: int
) -> None:
    """The backward pass of `attention_prepare`, and the gradients of attention's weights."""
    words, steps = space.words, space.steps
    correlate(dw.combine, steps.joined, steps.d_attended, 1, end, plan.routine)
    correlate(dw.key, words.states, words.d_keys, 0, count, plan.routine)
    multiply(words.d_states, words.d_keys, wt.key, 0, count, True, plan.routine)
    if plan.score == BAHDANAU:
        correlate(dw.query, space.cells.hidden[plan.attending], steps.d_query, 1, end, plan.routine)
    if plan.score == BAHDANAU and plan.has_gain:
        for word in range(count):
            add_row(dw.shift, 0, words.d_keys, word, 0)
        norm = np.sqrt(_dot(w.vector, 0, 0, w.vector, 0))
        dw.gain[0, 0] = _dot(dw.vector, 0, 0, w.vector, 0) / norm
        for j in range(0, plan.units, LANES):
            across = load(dw.vector, 0, j) - load(w.vector, 0, j) * (dw.gain[0, 0] / norm)
            store(dw.vector, 0, j, across * (w.gain[0, 0] / norm))
