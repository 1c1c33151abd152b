"""Where the kernel keeps its numbers.

Widths are padded to whole lanes. A padded unit has zero weights, so its output is 0: it gets no
gradient and changes nothing. A batch is stored one time step after another, with a row for
each example that is still going, so no arithmetic is spent on padding in time. Row 0 holds the
zero state that every sequence starts from.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.compute.simd import zeros
from compgen_utils.seq2seq.attention.settings import (
    EMBEDDINGS,
    AttentionSettings,
    cell_inputs,
    shapes,
)
from compgen_utils.seq2seq.engines import Floats, Weights
from compgen_utils.seq2seq.randomness import drop_below

Index = NDArray[np.int64]

LANES = 16  # floats in a vector
NO_ATTENTION, BAHDANAU, LUONG = range(3)


class Plan(NamedTuple):
    """The configuration as plain numbers. Cells are numbered as in `settings.cell_inputs`."""

    units: int  # padded
    actions: int
    directions: int
    depth: int
    first_decoder: int
    cells: int
    score: int
    has_gain: bool
    pointer: bool
    pass_state: bool
    attending: int  # the cell whose hidden state is attention's query
    teacher_forcing: bool
    drop_below: int
    drop_scale: float
    cell_rows: Index  # cell i's weights are Matrices.cells[cell_rows[i] : cell_rows[i + 1]]
    routine: tuple[int, int] = (0, 0)  # see `products.Routine`


class Matrices(NamedTuple):
    """Views of one flat vector of weights or gradients. What a model lacks has no rows."""

    source: Floats
    target: Floats
    cells: Floats
    biases: Floats
    key: Floats
    query: Floats
    combine: Floats
    output: Floats
    vector: Floats
    shift: Floats
    gain: Floats


class Rows(NamedTuple):
    """Which example each row belongs to, for the encoder or the decoder."""

    slot: Index  # the example's place in the batch
    previous: Index  # its row one step earlier
    token: Index  # the decoder's input
    bounds: Index  # step t has rows bounds[t] to bounds[t + 1]


class Cells(NamedTuple):
    """What each LSTM cell saw and did: (cells, rows, width). `d_x` is the gradient of `x`."""

    inputs: Floats  # the input after dropout, then the previous hidden state
    gates: Floats  # replaced by their gradients in the backward pass
    memory: Floats
    squashed: Floats  # tanh(memory)
    hidden: Floats
    d_memory: Floats
    d_hidden: Floats
    d_inputs: Floats  # (batch, width), for one step


class Words(NamedTuple):
    """The encoded commands, a row a word: example i has rows start[i] to start[i + 1]."""

    start: Index
    last: Index  # each example's final row in `Cells`
    token: Index
    states: Floats
    keys: Floats
    values: Floats
    d_states: Floats
    d_keys: Floats
    d_values: Floats


class Steps(NamedTuple):
    """What the decoder computes after its cells: (rows, width)."""

    query: Floats
    attention: Floats
    joined: Floats  # top hidden state, then context
    attended: Floats
    logits: Floats  # replaced by their gradients
    vector: Floats  # (1, units): Bahdanau's v, after any normalising
    d_query: Floats
    d_attention: Floats
    d_joined: Floats
    d_attended: Floats


class Workspace(NamedTuple):
    encoder: Rows
    decoder: Rows
    cells: Cells
    words: Words
    steps: Steps


def _whole_lanes(count: int) -> int:
    return math.ceil(count / LANES) * LANES


class Layout:
    """Converts between named weights and the kernel's flat vector."""

    def __init__(self, config: AttentionSettings, words: int, actions: int) -> None:
        self._config, self._named = config, shapes(config, words, actions)
        units = _whole_lanes(config.units)
        rows = np.cumsum([0, *((n + 1) * units for n in cell_inputs(config).values())])
        cells, first_decoder = len(rows) - 1, config.directions * config.encoder_depth
        below = drop_below(config.dropout)
        self.plan = Plan(
            units=units,
            actions=actions,
            directions=config.directions,
            depth=config.encoder_depth,
            first_decoder=first_decoder,
            cells=cells,
            score={None: NO_ATTENTION, "bahdanau": BAHDANAU, "luong": LUONG}[config.score],
            has_gain="score.gain" in self._named,
            pointer=config.pointer,
            pass_state=config.pass_hidden_state,
            attending=cells - 1 if config.attending_layer == "top" else first_decoder,
            teacher_forcing=config.teacher_forcing,
            drop_below=below,
            drop_scale=1 / (1 - config.dropout),
            cell_rows=rows.astype(np.int64),
        )

        def height(name: str) -> int:
            return self._named.get(name, (0,))[0] // config.units * units

        self._shapes = {
            "source": (words, units),
            "target": (actions, units),
            "cells": (int(rows[-1]), 4 * units),
            "biases": (cells, 4 * units),
            "key": (height("key"), units),
            "query": (height("score.query"), units),
            "combine": (height("combine"), units),
            "output": (units, _whole_lanes(actions)),
            "vector": (1, units),
            "shift": (1, units),
            "gain": (1, LANES),
        }
        self.size = sum(map(math.prod, self._shapes.values()))

    def matrices(self, flat: Floats, transposed: bool = False) -> Matrices:
        ends = np.cumsum([math.prod(shape) for shape in self._shapes.values()])
        parts = zip(np.split(flat, ends[:-1]), self._shapes.values(), strict=True)
        return Matrices(*(part.reshape(shape[:: -1 if transposed else 1]) for part, shape in parts))

    def _places(self, flat: Floats) -> dict[str, Floats]:
        """For each named weight, a view of `flat` without the padding."""
        matrices, units, padded = self.matrices(flat), self._config.units, self.plan.units

        def blocks(matrix: Floats) -> Floats:
            squares = matrix.reshape(-1, padded, matrix.shape[1] // padded, padded)
            return squares[:, :units, :, :units]

        places = {
            EMBEDDINGS[0]: matrices.source[:, :units],
            EMBEDDINGS[1]: matrices.target[:, :units],
            "output": matrices.output[:units, : self.plan.actions],
            "key": blocks(matrices.key),
            "combine": blocks(matrices.combine),
            "score.query": blocks(matrices.query),
            "score.vector": matrices.vector[0, :units],
            "score.shift": matrices.shift[0, :units],
            "score.gain": matrices.gain[0, :1],
        }
        cells = np.split(matrices.cells, self.plan.cell_rows[1:-1])
        for name, cell, bias in zip(cell_inputs(self._config), cells, matrices.biases, strict=True):
            places[f"{name}.weight"] = blocks(cell)
            places[f"{name}.bias"] = bias.reshape(4, padded)[:, :units]
        return {name: places[name] for name in self._named}

    def pack(self, weights: Weights) -> Floats:
        flat = zeros(self.size)
        for name, place in self._places(flat).items():
            place[...] = weights[name].reshape(place.shape)
        return flat

    def unpack(self, flat: Floats) -> Weights:
        places = self._places(flat)
        return {name: places[name].copy().reshape(shape) for name, shape in self._named.items()}

    def workspace(self, batch: int, source: int, target: int) -> Workspace:
        """Room for `batch` examples of up to `source` words and `target` decoder steps."""
        plan, units = self.plan, self.plan.units
        count, joined = 1 + batch * max(source, target), self._shapes["combine"][0]

        def ids(length: int) -> Index:
            return np.zeros(length, np.int64)

        widths = (3, 4, 1, 1, 1, 1, 1)  # of each field of `Cells` but the last, in `units`
        cells = Cells._make(
            [*(zeros(plan.cells, count, n * units) for n in widths), zeros(batch, 3 * units)]
        )
        states, d_states = (zeros(batch * source, plan.directions * units) for _ in range(2))
        keys, d_keys, embedded, d_embedded = (zeros(batch * source, units) for _ in range(4))
        # Where a model uses one quantity as another, the two names share an array.
        values, d_values = (embedded, d_embedded) if plan.pointer else (states, d_states)
        query, d_query, attended, d_attended = (zeros(count, units) for _ in range(4))
        if plan.score == LUONG:
            query, d_query = cells.hidden[plan.attending], cells.d_hidden[plan.attending]
        if plan.score == NO_ATTENTION:
            attended, d_attended = cells.hidden[-1], cells.d_hidden[-1]
        index = (ids(batch + 1), ids(batch), ids(batch * source))
        return Workspace(
            Rows(ids(count), ids(count), ids(0), ids(source + 2)),
            Rows(ids(count), ids(count), ids(count), ids(target + 2)),
            cells,
            Words(*index, states, keys, values, d_states, d_keys, d_values),
            Steps(
                query=query,
                attention=zeros(count, source),
                joined=zeros(count, joined),
                attended=attended,
                logits=zeros(count, self._shapes["output"][1]),
                vector=zeros(1, units),
                d_query=d_query,
                d_attention=zeros(1, source),
                d_joined=zeros(batch, joined),
                d_attended=d_attended,
            ),
        )
