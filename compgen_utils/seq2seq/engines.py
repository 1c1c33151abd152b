"""What an engine must do, the weights that it trains, and what can be done with any engine.

Every engine predicts and learns. Only a network's has gradients.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from compgen_utils.progress import with_progress
from compgen_utils.seq2seq.corpus import Decoded, Ids, Pairs, matches, similar_lengths
from compgen_utils.seq2seq.settings import ADJUST_EVERY, GradientSettings

Floats = NDArray[np.float32]
Weights = dict[str, Floats]  # what a checkpoint holds

FIXED = "fixed:"  # begins the name of a stored array that no gradient changes, such as a buffer
ADAM_BETAS = (0.9, 0.999)
ADAM_EPSILON = 1e-8
_LIVE = "live:"  # begins the name of a weight that goes on training while its average is tested
_PART = 1536  # commands decoded between updates of a progress bar; whole batches of every engine


def learned(weights: Weights) -> Weights:
    """The parameters alone: the arrays that a gradient trains."""
    return {name: value for name, value in weights.items() if not name.startswith(FIXED)}


class State(NamedTuple):
    """A seed in mid-training: its weights, and Adam's two running averages of those it trains."""

    weights: Weights
    mean: Weights
    square: Weights

    @classmethod
    def fresh(cls, weights: Weights) -> "State":
        zeros = {name: np.zeros_like(value) for name, value in learned(weights).items()}
        return cls(weights, zeros, zeros)


@dataclass(frozen=True)
class Variant:
    """A reader's own code: attention's score or values (see `attention/model.py`), or a model.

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
    shown = with_progress(parts, f"answering {len(source):,} commands")
    found = [engine.decode(weights, source[rows]) for rows in shown]
    order = np.argsort(np.concatenate(parts))
    return Decoded(*(np.concatenate(each)[order] for each in zip(*found, strict=True)))


class Regularised:
    """Adds weight decay and weight averaging to any engine.

    Every few steps, it shrinks the weights as AdamW would have, and updates their average.
    Once averaging has begun, `state` gives the average as the weights, since that is what is
    tested. The weights that go on training are stored with Adam's mean, for a restart.
    """

    def __init__(self, engine: Learner, config: GradientSettings) -> None:
        self._engine, self._config = engine, config
        self._unaveraged = config.steps - round(config.averaging * config.steps)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def load(self, states: dict[int, State]) -> None:
        self._seeds, self._averages, plain = list(states), dict[int, Weights](), {}
        for seed, (weights, mean, square) in states.items():
            live = {k.removeprefix(_LIVE): x for k, x in mean.items() if k.startswith(_LIVE)}
            if live:
                self._averages[seed] = learned(weights)
            mean = {name: x for name, x in mean.items() if not name.startswith(_LIVE)}
            plain[seed] = State(weights | live, mean, square)
        self._engine.load(plain)

    def state(self, seed: int) -> State:
        weights, mean, square = self._engine.state(seed)
        average = self._averages.get(seed, {})
        live = {_LIVE + name: weights[name] for name in average}
        return State(weights | average, mean | live, square)

    def train(self, pairs: Pairs, batches: Ids, first: int) -> Floats:
        losses, step, last = [], first, first + batches.shape[1]
        while step < last:
            end = min(last, step + ADJUST_EVERY - step % ADJUST_EVERY)
            losses.append(self._engine.train(pairs, batches[:, step - first : end - first], step))
            if (step := end) % ADJUST_EVERY == 0:
                self._adjust(step)
        return np.concatenate(losses, axis=1)

    def _adjust(self, step: int) -> None:
        config, states = self._config, {seed: self._engine.state(seed) for seed in self._seeds}
        rates = [
            config.learning_rate * config.rate_factor(x) for x in range(step - ADJUST_EVERY, step)
        ]
        kept = np.float32(np.exp(-config.weight_decay * sum(rates)))
        count = np.float32(step // ADJUST_EVERY - self._unaveraged // ADJUST_EVERY)
        for seed, state in states.items():
            weights = {name: x * kept for name, x in learned(state.weights).items()}
            states[seed] = state._replace(weights=state.weights | weights)
            if count > 0:
                so_far = self._averages.get(seed, weights)
                self._averages[seed] = {
                    k: np.asarray(x + (weights[k] - x) / count) for k, x in so_far.items()
                }
        if config.weight_decay:
            self._engine.load(states)
