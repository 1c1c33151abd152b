"""The compiled kernel behind the interface of `seq2seq.engines.Network`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from compgen_utils.compute.simd import zeros
from compgen_utils.seq2seq.attention.fused import network
from compgen_utils.seq2seq.attention.fused.layers import NO_DROPOUT
from compgen_utils.seq2seq.attention.fused.layout import Layout, Workspace
from compgen_utils.seq2seq.attention.fused.thread_pool import ThreadPool
from compgen_utils.seq2seq.attention.settings import AttentionSettings, initial_weights, shapes
from compgen_utils.seq2seq.corpus import ABSENT, PAD, Decoded, Ids, Pairs, matches, similar_lengths
from compgen_utils.seq2seq.engines import Floats, State, Weights
from compgen_utils.seq2seq.randomness import dropout_key, step_key

_MULTIPLIED = ("cells", "key", "query", "combine", "output")  # the weights that products read
_STATE_ROWS = (0, 2, 3)  # where `Model.flat` has each field of a `State`
_READING_BATCH = 48  # whole tiles of rows, few enough to stay in the cache


def _job(task: int, pairs: Pairs, batches: Ids, decoded: Decoded | None = None) -> network.Job:
    """A job without dropout. Every job has the same types, so that one compilation serves all."""
    count, nothing = len(batches), np.zeros(0, np.float32)
    return network.Job(
        task=task,
        pairs=Pairs(*(np.require(part, np.int32, ["C", "W"]) for part in pairs)),
        batches=np.require(batches, np.int32, ["C", "W"]),
        keys=np.full(count, NO_DROPOUT, np.int64),
        rates=np.zeros((count, 2)),
        first_step=0,
        clip=0.0,
        losses=np.zeros(count, np.float32),
        decoded=decoded or Decoded(np.zeros((0, 0), np.int32), nothing, nothing),
    )


class FusedEngine:
    """Trains one seed at a time, without holding Python's global lock."""

    def __init__(self, config: AttentionSettings, sizes: tuple[int, int], threads: int = 1) -> None:
        self._pool = ThreadPool(threads)
        self._config, self._sizes, self._layout = config, sizes, Layout(config, *sizes)
        self._spaces: dict[tuple[int, int, int], Workspace] = {}

    def _model(self, state: Sequence[Weights]) -> network.Model:
        layout = self._layout
        flat = zeros(4, layout.size)
        for row, weights in zip(_STATE_ROWS, state, strict=False):
            flat[row] = layout.pack(weights)
        transposed = layout.matrices(zeros(layout.size), transposed=True)
        weights_view, gradients = map(layout.matrices, flat[:2])
        # Each cell's weights are transposed on their own, in the rows that they have in `w`.
        transposed = transposed._replace(cells=transposed.cells.reshape(weights_view.cells.shape))
        spare = layout.matrices(zeros(layout.size))
        panels = weights_view._replace(**{name: getattr(spare, name) for name in _MULTIPLIED})
        plan = layout.plan._replace(routine=self._pool.routine)
        return network.Model(plan, flat, weights_view, gradients, transposed, panels)

    def _run(self, model: network.Model, job: network.Job) -> Floats:
        # The kernel checks no index, so nothing out of range may reach it.
        for ids, count in zip(
            (*job.pairs, job.batches), (*self._sizes, len(job.pairs.source)), strict=True
        ):
            if ids.size and not 0 <= ids.min() <= ids.max() < count:
                raise ValueError("an id is out of range for this model's vocabulary or data")
        if job.pairs.target[:, -1].any() or (job.pairs.source[:, 0] == PAD).any():
            raise ValueError("every command needs a word, and every target an END")
        # A workspace is kept for each size of batch, unless an earlier one is large enough.
        room = (job.batches.shape[1], job.pairs.source.shape[1], max(2, job.pairs.target.shape[1]))
        fitting = (key for key in self._spaces if all(np.greater_equal(key, room)))
        room = next(fitting, room)
        if room not in self._spaces:
            self._spaces[room] = self._layout.workspace(*room)
        self._pool.run(lambda: network.compiled()(model, self._spaces[room], job))
        return job.losses

    def _read(self, task: int, weights: Weights, pairs: Pairs, out: Decoded | None = None) -> float:
        """Run every row once, without dropout, and return the mean loss."""
        model, loss = self._model([weights]), 0.0
        rows = np.argsort((pairs.source != PAD).sum(axis=1), kind="stable").astype(np.int32)
        whole, rest = np.split(rows, [len(rows) - len(rows) % _READING_BATCH])
        for batches in (whole.reshape(-1, _READING_BATCH), rest[None]):
            if batches.size:
                losses = self._run(model, _job(task, pairs, batches, out))
                loss += float(losses.sum()) * batches.shape[1] / len(rows)
        return loss

    def initial(self, seed: int) -> Weights:
        return initial_weights(self._config, shapes(self._config, *self._sizes), seed)

    def load(self, states: dict[int, State]) -> None:
        self._learners = {seed: self._model(state) for seed, state in states.items()}

    def state(self, seed: int) -> State:
        return State(*(self._layout.unpack(self._learners[seed].flat[row]) for row in _STATE_ROWS))

    def _training_job(
        self, task: int, pairs: Pairs, batches: Ids, seed: int, first: int
    ) -> network.Job:
        config, steps = self._config, range(first, first + len(batches))
        key, factors = dropout_key(config, seed), [config.rate_factor(step) for step in steps]
        return _job(task, pairs, batches)._replace(
            keys=np.array([step_key(key, step) for step in steps], np.int64),
            rates=np.outer(factors, (config.embedding_rate, config.learning_rate)),
            first_step=first,
            clip=config.clip,
        )

    def train(self, pairs: Pairs, batches: Ids, first: int) -> Floats:
        losses = np.empty(batches.shape[:2], np.float32)
        for (seed, model), rows, out in zip(self._learners.items(), batches, losses, strict=True):
            sizes = (rows != ABSENT).sum(axis=1)
            changes = (np.flatnonzero(np.diff(sizes)) + 1).tolist()
            for start, end in pairwise([0, *changes, len(rows)]):  # a job's batches have one size
                alike = rows[start:end, : sizes[start]]
                job = self._training_job(network.TRAIN, pairs, alike, seed, first + start)
                out[start:end] = self._run(model, job)
        return losses

    def gradient(
        self, weights: Weights, batch: Pairs, seed: int, step: int
    ) -> tuple[float, Weights]:
        model, rows = self._model([weights]), np.arange(len(batch.source), dtype=np.int32)[None]
        losses = self._run(model, self._training_job(network.GRADIENT, batch, rows, seed, step))
        return float(losses[0]), self._layout.unpack(model.flat[1])

    def loss(self, weights: Weights, pairs: Pairs) -> float:
        return self._read(network.LOSS, weights, pairs)

    def decode(self, weights: Weights, source: Ids) -> Decoded:
        return self._greedy(weights, source, self._config.max_actions)

    def _greedy(self, weights: Weights, source: Ids, limit: int) -> Decoded:
        out = Decoded.blank(len(source), limit)
        self._read(
            network.DECODE, weights, Pairs(source, np.zeros((len(source), 1), np.int32)), out
        )
        return out

    def fits(self, weights: Weights, pairs: Pairs) -> NDArray[np.bool_]:
        """Which rows `decode` would get right. An answer is not followed past its target's end."""
        right = np.zeros(len(pairs.source), bool)
        for rows in similar_lengths(pairs.target, 32 * _READING_BATCH):
            source, target = pairs.take(rows)
            limit = min(np.count_nonzero(target, axis=1).max() + 1, self._config.max_actions)
            right[rows] = matches(self._greedy(weights, source, limit).actions, target)
        return right
