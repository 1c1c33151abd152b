"""Measurements of a checkpoint's weights on fixed samples of its data, with no test label."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from compgen_utils.data.examples import Example
from compgen_utils.errors import InputError
from compgen_utils.seq2seq.corpus import UNSEEN, Pairs, Tokens, Vocabulary
from compgen_utils.seq2seq.engines import Predictor, Weights, fits, learned
from compgen_utils.seq2seq.word_classes import Swap, Swaps

SAMPLE = 250  # training examples for the loss, and test commands for the swaps
NOISE = 0.1  # each weight's relative change when sharpness is measured

Item = TypeVar("Item")


class NotApplicableError(InputError):
    """A criterion needs something that this run lacks."""


def _sample(items: Sequence[Item], rng: np.random.Generator) -> list[Item]:
    return [items[row] for row in rng.permutation(len(items))[:SAMPLE]]


def parameters(weights: Weights) -> Weights:
    if not (found := learned(weights)):
        raise NotApplicableError("this model has no weights that a gradient trains")
    return found


def weight_norm(weights: Weights) -> float:
    return float(sum(float(np.square(w).sum()) for w in learned(weights).values()) ** 0.5)


class Probes:
    """Each measurement is a method, and prepares what it needs only when it is first called."""

    def __init__(
        self, train: Sequence[Example], commands: Sequence[Tokens], validation: Sequence[Example]
    ) -> None:
        self._examples, self._commands, self._held_out = train, commands, validation
        self._rng, self._vocabulary = np.random.default_rng(0), Vocabulary.of(train)
        self._train = self._vocabulary.pairs(_sample(sorted(set(train)), self._rng))

    @cached_property
    def _validation(self) -> Pairs:
        if not self._held_out:
            raise NotApplicableError("a run holds nothing out; give it examples with --validation")
        return self._vocabulary.pairs(self._held_out)

    @cached_property
    def _swaps(self) -> Swaps:
        return Swaps(self._examples)

    @cached_property
    def _swapped(self) -> list[tuple[Tokens, Swap]]:
        """Test commands, each with a swap that changes it."""
        found = []
        for command in _sample(sorted(self._commands), self._rng):
            if usable := self._swaps.of(command):
                found.append((command, usable[self._rng.integers(len(usable))]))
        return found

    @cached_property
    def _labels(self) -> dict[Tokens, Tokens]:
        return self._swaps.labels(command for command, _ in self._swapped)

    @property
    def names(self) -> list[str]:
        """The measurements that this data allows."""
        return [
            *("train_loss", "sharpness", "weight_norm"),
            *(("validation_loss", "validation_accuracy") if self._held_out else ()),
            *(("consistency",) if self._swapped else ()),
            *(("pseudo_accuracy",) if self._labels else ()),
        ]

    def measure(self, engine: Predictor, weights: Weights) -> dict[str, float]:
        """Each of `names`."""
        return {name: getattr(self, name)(engine, weights) for name in self.names}

    def train_loss(self, engine: Predictor, weights: Weights) -> float:
        return engine.loss(weights, self._train)

    def weight_norm(self, engine: Predictor, weights: Weights) -> float:
        return weight_norm(weights)

    def sharpness(self, engine: Predictor, weights: Weights) -> float:
        """How much the training loss rises when the weights move both ways along a random line."""
        rng = np.random.default_rng(0)
        noise = {
            name: NOISE * rng.standard_normal(w.shape, np.float32)
            for name, w in sorted(parameters(weights).items())
        }
        perturbed = (
            weights | {name: weights[name] * (1 + sign * n) for name, n in noise.items()}
            for sign in (1, -1)
        )
        losses = [self.train_loss(engine, each) for each in perturbed]
        return float(np.mean(losses)) - self.train_loss(engine, weights)

    def validation_loss(self, engine: Predictor, weights: Weights) -> float:
        """An action that training never showed has no probability, so its example has no loss."""
        rows = np.flatnonzero((self._validation.target != UNSEEN).all(axis=1))
        if not len(rows):
            raise InputError("every held-out answer has an action that training never showed")
        return engine.loss(weights, self._validation.take(rows))

    def validation_accuracy(self, engine: Predictor, weights: Weights) -> float:
        return float(fits(engine, weights, self._validation).mean())

    def consistency(self, engine: Predictor, weights: Weights) -> float:
        """How often a swap in a test command swaps just its two actions in the model's answer."""
        if not (probes := self._swapped):
            raise NotApplicableError("no swap changes a test command")
        plain = self._answers(engine, weights, [command for command, _ in probes])
        swapped = self._answers(engine, weights, [swap.command(x) for x, swap in probes])
        cases = zip(probes, plain, swapped, strict=True)
        return float(np.mean([swap.answer(a) == b for (_, swap), a, b in cases]))

    def pseudo_accuracy(self, engine: Predictor, weights: Weights) -> float:
        """Accuracy against the pseudo-labels of the sampled test commands."""
        given = self._answers(engine, weights, list(self._labels))
        return float(np.mean([a == b for a, b in zip(given, self._labels.values(), strict=True)]))

    def _answers(self, engine: Predictor, weights: Weights, commands: list[Tokens]) -> list[Tokens]:
        decoded = engine.decode(weights, self._vocabulary.source(commands))
        return [self._vocabulary.answer(row) for row in decoded.actions.tolist()]


Measurement = Callable[[Probes, Predictor, Weights], float]
