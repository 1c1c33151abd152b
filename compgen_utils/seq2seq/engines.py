"""What an engine must do. Every one predicts and learns; only a network's has gradients."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from compgen_utils.seq2seq.corpus import Decoded, Ids, Pairs
from compgen_utils.seq2seq.weights import Floats, State, Weights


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
