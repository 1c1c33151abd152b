"""The encoder over a batch of commands, forwards and backwards."""

from compgen_utils.compute.simd import kernel
from compgen_utils.seq2seq.attention.fused import attend, cell
from compgen_utils.seq2seq.attention.fused.lanes import add_row, clear, copy_row
from compgen_utils.seq2seq.attention.fused.layout import (
    NO_ATTENTION,
    Index,
    Matrices,
    Plan,
    Workspace,
)
from compgen_utils.seq2seq.corpus import PAD, Ids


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
def forward(plan: Plan, w: Matrices, space: Workspace, source: Ids, batch: Ids, key: int) -> int:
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
                cell.drop(plan, inputs, row, index, key, slot, word - words.start[slot])
            cell.forward(plan, w, cells, rows, index, index, span)
            if layer == plan.depth - 1:
                for row in range(first, last):
                    word = _word(words.start, rows.slot[row], t, direction)
                    copy_row(words.states, word, direction * plan.units, hidden, row)
    count = words.start[len(batch)]
    if plan.pointer:
        for word in range(count):
            copy_row(words.values, word, 0, w.source, words.token[word])
    if plan.score != NO_ATTENTION:
        attend.prepare(plan, w, space, count)
    return longest


@kernel
def clear_gradients(plan: Plan, space: Workspace, longest: int) -> None:
    end = space.encoder.bounds[longest]
    for index in range(plan.first_decoder):
        clear(space.cells.d_hidden[index], end)
        clear(space.cells.d_memory[index], end)
    for gradient in (space.words.d_states, space.words.d_keys, space.words.d_values):
        clear(gradient, end - 1)


@kernel
def backward(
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
            cell.backward(plan, wt, cells, rows, index, index, span)
            for row in range(first, last):
                slot, local = rows.slot[row], row - first
                word = _word(words.start, slot, t, direction)
                cell.drop(plan, cells.d_inputs, local, index, key, slot, word - words.start[slot])
                if layer == 0:
                    add_row(dw.source, words.token[word], cells.d_inputs, local, 0)
                else:
                    add_row(cells.d_hidden[index - plan.directions], row, cells.d_inputs, local, 0)
        cell.weight_gradients(plan, dw, cells, index, end)
