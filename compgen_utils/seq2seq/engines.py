"""What an engine must do. Every one predicts and learns; only a network's has gradients."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from compgen_utils.progress import waiting
from compgen_utils.seq2seq.corpus import Decoded, Ids, Pairs, matches, similar_lengths
from compgen_utils.seq2seq.weights import Floats, State, Weights

_PART = 1536  # commands decoded between signs of progress; whole batches of every engine


@dataclass(frozen=True)
class Variant:
    """A reader's own code: parts of attention (see `scores.Score` and `Values`), or a model.

    `score` is a function, or a subclass of `nn.Module` that is built as `score(units)`.
    `module` is a subclass of `nn.Module` that is built as `module(words, actions)`.
    """

    score: Callable[..., Any] | None = None
    values: Callable[..., Any] | None = None
    module: Callable[..., Any] | None = None

    def __bool__(self) -> bool:
        return any(code is not None for code in vars(self).values())


class Predictor(Protocol):
    """Runs any checkpoint of one model."""

    def decode(self, weights: Weights, source: Ids) -> Decoded: ...

    def loss(self, weights: Weights, pairs: Pairs) -> float:
        """The mean loss of an example, with teacher forcing and without dropout."""


class Learner(Predictor, Protocol):
    """Trains the seeds that were last loaded."""

    def initial(self, seed: int) -> Weights: ...

    def load(self, states: dict[int, State]) -> None: ...

    def train(self, pairs: Pairs, batches: Ids, first: int) -> Floats:
        """Losses (seeds, steps) of training on rows (seeds, steps, batch), from step `first`.

        A partial batch is filled up with `corpus.ABSENT`.
        """

    def state(self, seed: int) -> State: ...


@runtime_checkable
class Network(Learner, Protocol):
    """Learns by gradient descent."""

    def gradient(
        self, weights: Weights, batch: Pairs, seed: int, step: int
    ) -> tuple[float, Weights]:
        """The training loss and its gradient, under the dropout of `seed` at `step`."""


def fits(engine: Predictor, weights: Weights, pairs: Pairs) -> NDArray[np.bool_]:
    """Which examples are answered exactly, by the engine's short cut if it has one."""
    if hasattr(engine, "fits"):
        return np.asarray(engine.fits(weights, pairs))
    return matches(engine.decode(weights, pairs.source).actions, pairs.target)


def decode_all(engine: Predictor, weights: Weights, source: Ids, progress: bool = True) -> Decoded:
    """`engine.decode`, with a progress bar if it takes long."""
    parts = similar_lengths(source, _PART)
    if len(parts) < 2 or not progress:
        return engine.decode(weights, source)
    shown = waiting(parts, f"answering {len(source):,} commands")
    found = [engine.decode(weights, source[rows]) for rows in shown]
    order = np.argsort(np.concatenate(parts))
    return Decoded(*(np.concatenate(each)[order] for each in zip(*found, strict=True)))
