"""Measurements of a checkpoint that never see a test action, for choosing among checkpoints."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from compgen_utils.errors import InputError, unknown
from compgen_utils.scan import Example
from compgen_utils.seeds.substitutions import Swap, find_swaps, pseudo_label
from compgen_utils.seq2seq.corpus import UNSEEN, Pairs, Tokens, Vocabulary, matches
from compgen_utils.seq2seq.engines import Engine
from compgen_utils.seq2seq.weights import Weights, learned

SAMPLE = 250  # training examples for the loss, and test commands for the substitutions
NOISE = 0.1  # each weight's relative change when flatness is measured

Item = TypeVar("Item")


def _sample(items: Sequence[Item], rng: np.random.Generator) -> list[Item]:
    return [items[row] for row in rng.permutation(len(items))[:SAMPLE]]


def weight_norm(weights: Weights) -> float:
    return float(sum(float(np.square(w).sum()) for w in learned(weights).values()) ** 0.5)


class Criteria:
    """Measures any weights of one model against fixed samples of its data.

    - `train_loss`, `validation_loss`, `validation_accuracy`, `weight_norm`: as named.
    - `sharpness`: how much the training loss rises when the weights are shaken, in both
      directions along one random line. Low means flat.
    - `consistency`: how often swapping two interchangeable words in a test command swaps
      their actions in the model's answer, and changes nothing else.
    - `pseudo_accuracy`: accuracy on the test commands that a swap turns into a training
      command, against that command's answer swapped back. This one builds labels.
    """

    def __init__(
        self, train: Sequence[Example], commands: Sequence[Tokens], validation: Sequence[Example]
    ) -> None:
        rng, known, swaps = np.random.default_rng(0), dict(train), find_swaps(train)
        self._vocabulary = Vocabulary.of(train)
        self._train = self._vocabulary.pairs(_sample(sorted(set(train)), rng))
        self._validation = self._vocabulary.pairs(validation) if validation else None
        self._probes: list[tuple[Tokens, Swap]] = []
        self._labels: dict[int, Tokens] = {}
        for command in _sample(sorted(commands), rng):
            if usable := [swap for swap in swaps if swap.command(command) != command]:
                if (label := pseudo_label(command, known, usable)) is not None:
                    self._labels[len(self._probes)] = label
                self._probes.append((command, usable[rng.integers(len(usable))]))

    @property
    def names(self) -> list[str]:
        """The criteria that this data allows."""
        return [
            *("train_loss", "sharpness", "weight_norm"),
            *(("validation_loss", "validation_accuracy") if self._validation is not None else ()),
            *(("consistency",) if self._probes else ()),
            *(("pseudo_accuracy",) if self._labels else ()),
        ]

    def measure(self, engine: Engine, weights: Weights) -> dict[str, float]:
        """Each of `names`."""
        return {name: self.one(name, engine, weights) for name in self.names}

    def one(self, name: str, engine: Engine, weights: Weights) -> float:
        if name not in self.names:
            raise unknown("criterion", name, self.names)
        if name == "weight_norm":
            return weight_norm(weights)
        if name == "train_loss":
            return engine.loss(weights, self._train)
        if name == "sharpness":
            return self._sharpness(engine, weights)
        if name.startswith("validation") and (held_out := self._validation) is not None:
            if name == "validation_loss":
                return engine.loss(weights, self._teachable(held_out))
            decoded = engine.decode(weights, held_out.source).actions
            return float(matches(decoded, held_out.target).mean())
        plain = self._answers(engine, weights, [command for command, _ in self._probes])
        if name == "pseudo_accuracy":
            return float(np.mean([plain[row] == label for row, label in self._labels.items()]))
        swapped = self._answers(engine, weights, [swap.command(c) for c, swap in self._probes])
        trios = zip(self._probes, plain, swapped, strict=True)
        return float(np.mean([swap.answer(a) == b for (_, swap), a, b in trios]))

    @staticmethod
    def _teachable(pairs: Pairs) -> Pairs:
        """An action that training never showed has no probability, so its example has no loss."""
        rows = np.flatnonzero((pairs.target != UNSEEN).all(axis=1))
        if not len(rows):
            raise InputError("every held-out answer has an action that training never showed")
        return pairs.take(rows)

    def _sharpness(self, engine: Engine, weights: Weights) -> float:
        rng = np.random.default_rng(0)
        noise = {
            name: NOISE * rng.standard_normal(w.shape, np.float32)
            for name, w in sorted(learned(weights).items())
        }
        shaken = [
            engine.loss(
                weights | {name: weights[name] * (1 + sign * n) for name, n in noise.items()},
                self._train,
            )
            for sign in (1, -1)
        ]
        return float(np.mean(shaken)) - engine.loss(weights, self._train)

    def _answers(self, engine: Engine, weights: Weights, commands: list[Tokens]) -> list[Tokens]:
        decoded = engine.decode(weights, self._vocabulary.source(commands))
        return [self._vocabulary.answer(row) for row in decoded.actions.tolist()]
