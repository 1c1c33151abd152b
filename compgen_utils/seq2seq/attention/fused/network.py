"""The fused engine's encoder, decoder and optimiser, and the compiled function that runs them."""

import functools
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.compute.compiling import entry_point, fingerprint, kernel, refer
from compgen_utils.compute.simd import FLUSH_DENORMALS, exp, sqrt, store, swap_mode, total
from compgen_utils.seq2seq.attention.fused import layers
from compgen_utils.seq2seq.attention.fused.layers import (
    NO_DROPOUT,
    add_row,
    clear,
    copy_row,
    load,
    softmax,
    splat,
)
from compgen_utils.seq2seq.attention.fused.layout import (
    LANES,
    NO_ATTENTION,
    Index,
    Matrices,
    Plan,
    Workspace,
)
from compgen_utils.seq2seq.attention.fused.products import (
    copy_to_panels,
    correlate,
    multiply,
    transpose,
)
from compgen_utils.seq2seq.corpus import END, PAD, Decoded, Ids, Pairs
from compgen_utils.seq2seq.engines import ADAM_BETAS, ADAM_EPSILON, Floats

# The encoder


@kernel
def _lay_out(space: Workspace, source: Ids, batch: Ids) -> int:
    """Give every word its rows, and return the length of the longest command."""
    words, rows, longest = space.words, space.encoder, 0
    for slot in range(len(batch)):
        length = 0
        while length < source.shape[1] and source[batch[slot], length] != PAD:
            words.token[words.start[slot] + length] = source[batch[slot], length]
            length += 1
        words.start[slot + 1], words.last[slot] = words.start[slot] + length, 0
        longest = max(longest, length)
    rows.bounds[0] = row = 1
    for t in range(longest):
        for slot in range(len(batch)):
            if words.start[slot] + t < words.start[slot + 1]:
                rows.slot[row], rows.previous[row], words.last[slot] = slot, words.last[slot], row
                row += 1
        rows.bounds[t + 1] = row
    return longest


@kernel
def _word(start: Index, slot: int, t: int, direction: int) -> int:
    """The word that is read at step `t`, counting through the whole batch."""
    return int(start[slot + 1] - 1 - t if direction else start[slot] + t)


@kernel
def _encoder_forward(
    plan: Plan, w: Matrices, space: Workspace, source: Ids, batch: Ids, key: int
) -> int:
    """Fill in `space.words`; return the number of steps taken."""
    words, rows, cells = space.words, space.encoder, space.cells
    longest = _lay_out(space, source, batch)
    for index in range(plan.first_decoder):
        layer, direction = divmod(index, plan.directions)
        inputs, hidden = cells.inputs[index], cells.hidden[index]
        for t in range(longest):
            first, last = span = rows.bounds[t], rows.bounds[t + 1]
            for row in range(first, last):
                slot = rows.slot[row]
                word = _word(words.start, slot, t, direction)
                if layer == 0:
                    copy_row(inputs, row, 0, w.source, words.token[word])
                else:
                    copy_row(inputs, row, 0, cells.hidden[index - plan.directions], row)
                layers.dropout(plan, inputs, row, index, key, slot, word - words.start[slot])
            layers.lstm_forward(plan, w, cells, rows, index, index, span)
            if layer == plan.depth - 1:
                for row in range(first, last):
                    word = _word(words.start, rows.slot[row], t, direction)
                    copy_row(words.states, word, direction * plan.units, hidden, row)
    count = words.start[len(batch)]
    if plan.pointer:
        for word in range(count):
            copy_row(words.values, word, 0, w.source, words.token[word])
    if plan.score != NO_ATTENTION:
        layers.attention_prepare(plan, w, space, count)
    return longest


@kernel
def _clear_encoder_gradients(plan: Plan, space: Workspace, longest: int) -> None:
    end = space.encoder.bounds[longest]
    for index in range(plan.first_decoder):
        clear(space.cells.d_hidden[index], end)
        clear(space.cells.d_memory[index], end)
    for gradient in (space.words.d_states, space.words.d_keys, space.words.d_values):
        clear(gradient, end - 1)


@kernel
def _encoder_backward(
    plan: Plan, wt: Matrices, dw: Matrices, space: Workspace, longest: int, key: int
) -> None:
    words, rows, cells = space.words, space.encoder, space.cells
    end = rows.bounds[longest]
    if plan.pointer:
        for word in range(end - 1):
            add_row(dw.source, words.token[word], words.d_values, word, 0)
    for index in range(plan.first_decoder - 1, -1, -1):
        layer, direction = divmod(index, plan.directions)
        d_hidden = cells.d_hidden[index]
        for t in range(longest - 1, -1, -1):
            first, last = span = rows.bounds[t], rows.bounds[t + 1]
            if layer == plan.depth - 1:
                for row in range(first, last):
                    word = _word(words.start, rows.slot[row], t, direction)
                    add_row(d_hidden, row, words.d_states, word, direction * plan.units)
            layers.lstm_backward(plan, wt, cells, rows, index, index, span)
            for row in range(first, last):
                slot, local = rows.slot[row], row - first
                word = _word(words.start, slot, t, direction)
                layers.dropout(
                    plan, cells.d_inputs, local, index, key, slot, word - words.start[slot]
                )
                if layer == 0:
                    add_row(dw.source, words.token[word], cells.d_inputs, local, 0)
                else:
                    add_row(cells.d_hidden[index - plan.directions], row, cells.d_inputs, local, 0)
        layers.lstm_weight_gradients(plan, dw, cells, index, end)


# The decoder: against targets, forwards and backwards, or greedily on its own


@kernel
def _start_decoder(plan: Plan, space: Workspace, size: int) -> None:
    """Give each of `size` examples its row for the decoder's first step."""
    rows = space.decoder
    for slot in range(size):
        rows.slot[1 + slot], rows.token[1 + slot] = slot, END
        rows.previous[1 + slot] = space.words.last[slot] if plan.pass_state else 0
    rows.bounds[0], rows.bounds[1] = 1, 1 + size


@kernel
def _before(plan: Plan, index: int, t: int) -> int:
    """The cell whose state cell `index` continues from at step `t`."""
    return index - plan.first_decoder if t == 0 and plan.pass_state else index


@kernel
def _decoder_step(
    plan: Plan, w: Matrices, space: Workspace, t: int, span: tuple[int, int], key: int
) -> None:
    (first, last), rows, cells, steps = span, space.decoder, space.cells, space.steps
    for index in range(plan.first_decoder, plan.cells):
        inputs, below = cells.inputs[index], cells.hidden[index - 1]
        for row in range(first, last):
            if index > plan.first_decoder:
                copy_row(inputs, row, 0, below, row)
            else:
                copy_row(inputs, row, 0, w.target, rows.token[row])
                if plan.score != NO_ATTENTION:
                    previous = rows.previous[row] if t else 0
                    copy_row(inputs, row, plan.units, steps.attended, previous)
            layers.dropout(plan, inputs, row, index, key, rows.slot[row], t)
        layers.lstm_forward(plan, w, cells, rows, index, _before(plan, index, t), span)
    if plan.score != NO_ATTENTION:
        layers.attention_forward(plan, w, space, span)
    multiply(steps.logits, steps.attended, w.output, first, last, False, plan.routine)


@kernel
def _argmax(x: Floats, row: int, count: int) -> int:
    best, largest = 0, x[row, 0]
    for j in range(1, count):
        if x[row, j] > largest:
            best, largest = j, x[row, j]
    return best


@kernel
def _log_sum_exp(x: Floats, row: int, count: int, largest: float) -> float:
    """A row's log-sum-exp. With hundreds of actions, this is most of a narrow model's step."""
    if count < LANES:
        return softmax(x, row, count)
    whole, masses = count - count % LANES, splat(0.0)
    for j in range(0, whole, LANES):
        masses += exp(load(x, row, j) - largest)
    mass = total(masses)
    for j in range(whole, count):
        mass += math.exp(x[row, j] - largest)
    return largest + math.log(mass)


@kernel
def _decoder_forward(
    plan: Plan, w: Matrices, space: Workspace, target: Ids, batch: Ids, key: int
) -> tuple[float, int]:
    """The batch's loss and the steps taken. Leaves the loss's gradient in `logits`."""
    rows, logits = space.decoder, space.steps.logits
    _start_decoder(plan, space, len(batch))
    loss, t = 0.0, 0
    while rows.bounds[t] < rows.bounds[t + 1]:
        first, last = span = rows.bounds[t], rows.bounds[t + 1]
        _decoder_step(plan, w, space, t, span, key)
        new = last
        for row in range(first, last):
            right = target[batch[rows.slot[row]], t]
            if right != END:
                rows.slot[new], rows.previous[new] = rows.slot[row], row
                forced = plan.teacher_forcing or key == NO_DROPOUT
                rows.token[new] = right if forced else _argmax(logits, row, plan.actions)
                new += 1
            loss -= logits[row, right]
            loss += softmax(logits, row, plan.actions)
            logits[row, right] -= 1
            for j in range(plan.actions):
                logits[row, j] /= len(batch)
        t += 1
        rows.bounds[t + 1] = new
    return loss / len(batch), t


@kernel
def _decoder_backward(
    plan: Plan, w: Matrices, wt: Matrices, dw: Matrices, space: Workspace, length: int, key: int
) -> None:
    rows, cells, steps = space.decoder, space.cells, space.steps
    end = rows.bounds[length]
    for index in range(plan.first_decoder, plan.cells):
        clear(cells.d_hidden[index], end)
        clear(cells.d_memory[index], end)
    correlate(dw.output, steps.attended, steps.logits, 1, end, plan.routine)
    multiply(steps.d_attended, steps.logits, wt.output, 1, end, False, plan.routine)
    for t in range(length - 1, -1, -1):
        first, last = span = rows.bounds[t], rows.bounds[t + 1]
        if plan.score != NO_ATTENTION:
            layers.attention_backward(plan, w, wt, dw, space, span)
        for index in range(plan.cells - 1, plan.first_decoder - 1, -1):
            layers.lstm_backward(plan, wt, cells, rows, index, _before(plan, index, t), span)
            d_below = cells.d_hidden[index - 1]
            for row in range(first, last):
                local = row - first
                layers.dropout(plan, cells.d_inputs, local, index, key, rows.slot[row], t)
                if index > plan.first_decoder:
                    add_row(d_below, row, cells.d_inputs, local, 0)
                else:
                    add_row(dw.target, rows.token[row], cells.d_inputs, local, 0)
                    if plan.score != NO_ATTENTION and t > 0:
                        previous = rows.previous[row]
                        add_row(steps.d_attended, previous, cells.d_inputs, local, plan.units)
    for index in range(plan.first_decoder, plan.cells):
        layers.lstm_weight_gradients(plan, dw, cells, index, end)
    if plan.score != NO_ATTENTION:
        layers.attention_finish(plan, w, wt, dw, space, space.words.start[rows.bounds[1] - 1], end)


@kernel
def _greedy_decode(plan: Plan, w: Matrices, space: Workspace, batch: Ids, out: Decoded) -> None:
    """Write the batch's answers into `out`. Steps alternate between two blocks of rows."""
    rows, steps, size, limit = space.decoder, space.steps, len(batch), out.actions.shape[1]
    _start_decoder(plan, space, size)
    first, last = 1, 1 + size
    for t in range(limit):
        _decoder_step(plan, w, space, t, (first, last), NO_DROPOUT)
        other = new = 1 if t % 2 else 1 + size
        for row in range(first, last):
            slot, action = rows.slot[row], _argmax(steps.logits, row, plan.actions)
            example = batch[slot]
            out.actions[example, t] = action
            chosen = steps.logits[row, action]
            normaliser = _log_sum_exp(steps.logits, row, plan.actions, chosen)
            out.log_probability[example] += chosen - normaliser
            for i in range(space.words.start[slot + 1] - space.words.start[slot]):
                weight = steps.attention[row, i]
                if weight > 0:
                    out.entropy[example] -= weight * math.log(weight)
            if action == END or t == limit - 1:
                out.entropy[example] /= t + 1
            else:
                rows.slot[new], rows.previous[new], rows.token[new] = slot, row, action
                new += 1
        first, last = other, new
        if first == last:
            break


# The one compiled function that Python calls


DECODE, LOSS, GRADIENT, TRAIN = range(4)


class Model(NamedTuple):
    plan: Plan
    flat: Floats  # (4, size): weights, gradients, Adam's mean and Adam's square
    w: Matrices  # the weights
    dw: Matrices  # their gradients
    wt: Matrices  # the weights transposed and in panels, for the backward pass
    panels: Matrices  # `w`, with copies in panels of those that products read


class Job(NamedTuple):
    """What to do with each of several batches."""

    task: int
    pairs: Pairs
    batches: Ids  # (batches, size) rows of `pairs`
    keys: NDArray[np.int64]  # (batches,) for dropout
    rates: NDArray[np.float64]  # (batches, 2) for the embeddings and for the rest
    first_step: int
    clip: float
    losses: Floats  # (batches,) written by all tasks but DECODE
    decoded: Decoded  # written by DECODE


@kernel
def _adam(model: Model, job: Job, index: int) -> None:
    """Clip the gradient, take a step, and clear the gradient."""
    flat, squares = model.flat, splat(0.0)
    for j in range(0, flat.shape[1], LANES):
        squares += load(flat, 1, j) * load(flat, 1, j)
    shrink = min(1.0, job.clip / (math.sqrt(total(squares)) + 1e-6))
    (beta1, beta2), count = ADAM_BETAS, job.first_step + index + 1.0
    unbias_mean, unbias_root = 1 / (1 - beta1**count), 1 / math.sqrt(1 - beta2**count)
    embeddings = model.w.source.size + model.w.target.size
    for j in range(0, flat.shape[1], LANES):
        rate = job.rates[index, 0 if j < embeddings else 1] * unbias_mean
        gradient = load(flat, 1, j) * shrink
        mean = load(flat, 2, j) * beta1 + gradient * (1 - beta1)
        square = load(flat, 3, j) * beta2 + gradient * gradient * (1 - beta2)
        change = mean * rate / (sqrt(square) * unbias_root + ADAM_EPSILON)
        store(flat, 0, j, load(flat, 0, j) - change)
        store(flat, 1, j, splat(0.0))
        store(flat, 2, j, mean)
        store(flat, 3, j, square)


@kernel
def _copy_weights(plan: Plan, w: Matrices, to: Matrices, wt: Matrices, back: bool) -> None:
    """Bring the panels up to date, and their transposes too if they are needed."""
    others = (
        (w.key, to.key, wt.key),
        (w.query, to.query, wt.query),
        (w.combine, to.combine, wt.combine),
        (w.output, to.output, wt.output),
    )
    for index in range(plan.cells + len(others)):
        if index < plan.cells:
            rows = slice(plan.cell_rows[index], plan.cell_rows[index + 1])
            matrix, copy, transposed = w.cells[rows], to.cells[rows], wt.cells[rows]
        else:
            matrix, copy, transposed = others[index - plan.cells]
        copy_to_panels(copy, matrix)
        if back:
            transpose(transposed, matrix, True)


@functools.cache
def compiled() -> Any:
    """The kernel. It is compiled on its first call, unless an earlier process cached it."""
    here = Path(__file__).parent
    shared = [here.parents[1] / f"{name}.py" for name in ("corpus", "randomness", "engines")]
    version = fingerprint([*sorted(here.glob("*.py")), *shared])

    def run(whole_model: Model, whole_space: Workspace, whole_job: Job) -> int:
        model, space, job = refer(whole_model), refer(whole_space), refer(whole_job)
        plan, w, dw, wt = model.plan, model.panels, model.dw, model.wt
        mode = swap_mode(-1, FLUSH_DENORMALS)
        for index in range(len(job.batches)):
            batch, key = job.batches[index], job.keys[index]
            if index == 0 or job.task == TRAIN:
                _copy_weights(plan, model.w, w, wt, job.task in (GRADIENT, TRAIN))
            longest = _encoder_forward(plan, w, space, job.pairs.source, batch, key)
            if job.task == DECODE:
                _greedy_decode(plan, w, space, batch, job.decoded)
                continue
            job.losses[index], length = _decoder_forward(
                plan, w, space, job.pairs.target, batch, key
            )
            if job.task == LOSS:
                continue
            _clear_encoder_gradients(plan, space, longest)
            _decoder_backward(plan, w, wt, dw, space, length, key)
            _encoder_backward(plan, wt, dw, space, longest, key)
            if job.task == TRAIN:
                _adam(model, job, index)
        swap_mode(0, mode)
        return version  # which puts it in the cache's key

    return entry_point(run)
