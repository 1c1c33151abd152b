"""What many seeds answered at every checkpoint: the input of votes and explorers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]


def in_vote_order(answers: Iterable[str]) -> tuple[str, ...]:
    """The distinct answers as a `Pool` lists them."""
    return tuple(sorted(set(answers), key=lambda text: (len(text.split()), text)))


@dataclass(frozen=True, eq=False)
class Pool:
    """The predictions of several seeds of one model on one task.

    An answer is stored as its index in `answers`, which is sorted by number of actions
    and then alphabetically. A pool may hold only a sample of the test commands;
    `accuracy` always refers to all `test_size` of them.
    """

    label: str  # live or recorded, data, model and size; shown beside every figure
    model: str
    seeds: tuple[int, ...]
    steps: tuple[int, ...]
    test_size: int
    accuracy: Scores = field(repr=False)  # (seeds, checkpoints)
    train_accuracy: Scores = field(repr=False)  # (seeds, checkpoints)
    commands: tuple[str, ...] = field(repr=False)
    answers: tuple[str, ...] = field(repr=False)  # actions joined by spaces
    truth: NDArray[np.int32] = field(repr=False)  # (commands,)
    predictions: NDArray[np.int32] = field(repr=False)  # (seeds, checkpoints, commands)

    def take(self, rows: NDArray[np.intp]) -> "Pool":
        """The pool with only the commands at `rows`, and only the answers they need."""
        truth, predictions = self.truth[rows], self.predictions[:, :, rows]
        used = np.union1d(truth, predictions)
        return replace(
            self,
            commands=tuple(self.commands[row] for row in rows),
            answers=tuple(self.answers[answer] for answer in used),
            truth=np.searchsorted(used, truth).astype(np.int32),
            predictions=np.searchsorted(used, predictions).astype(np.int32),
        )

    def sample(self, size: int = 300) -> "Pool":
        """The pool on a fixed random sample of its commands, chosen without their results."""
        alphabetical = np.argsort(self.commands, kind="stable")
        drawn = np.random.default_rng(0).permutation(len(alphabetical))[:size]
        return self.take(alphabetical[np.sort(drawn)])
