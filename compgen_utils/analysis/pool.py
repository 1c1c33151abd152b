"""What many seeds answered at every checkpoint: the input of votes and explorers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from compgen_utils.data.examples import Example

Scores = NDArray[np.float64]


def in_vote_order(answers: Iterable[str]) -> tuple[str, ...]:
    """The distinct answers as a `Pool` lists them."""
    return tuple(sorted(set(answers), key=lambda text: (len(text.split()), text)))


def category_rows(
    categories: Mapping[str, Sequence[Example]], test: Sequence[Example]
) -> dict[str, NDArray[np.intp]]:
    """Where each category's examples are in `test`. A category with none there is left out."""
    row_of = {example: row for row, example in enumerate(test)}
    rows = {name: [row_of[x] for x in group if x in row_of] for name, group in categories.items()}
    return {name: np.array(found) for name, found in sorted(rows.items()) if found}


@dataclass(frozen=True, eq=False)
class Pool:
    """The predictions of several `seeds` of one `model` on one task, at each of `steps`.

    `predictions` (seeds, checkpoints, commands) and `truth` hold indices into `answers`, which is
    sorted by number of actions and then alphabetically. `commands` may be only a sample; `accuracy`
    always refers to all `test_size`. It and `train_accuracy` are (seeds, checkpoints). `categories`
    gives each category's rows, and `label` is for captions. A pool from files has the `columns`
    that were read, and any `doubts` about their form.

    >>> run.pool().predictions.shape
    (2, 2, 4)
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
    categories: Mapping[str, NDArray[np.intp]] = field(default_factory=dict, repr=False)  # of rows
    columns: tuple[str | None, ...] = field(default=(), repr=False)  # that each file was read from
    doubts: tuple[str, ...] = field(default=(), repr=False)  # about the form of those files

    def take(self, rows: NDArray[np.intp]) -> "Pool":
        """Only the commands at `rows`, with the answers they need, and no categories."""
        truth, predictions = self.truth[rows], self.predictions[:, :, rows]
        used = np.union1d(truth, predictions)
        return replace(
            self,
            commands=tuple(self.commands[row] for row in rows),
            answers=tuple(self.answers[answer] for answer in used),
            truth=np.searchsorted(used, truth).astype(np.int32),
            predictions=np.searchsorted(used, predictions).astype(np.int32),
            categories={},
        )

    def shortest(self, size: int = 26) -> "Pool":
        """The pool on the commands with the fewest words, which are the ones that people try."""
        order = np.lexsort((self.commands, [len(command.split()) for command in self.commands]))
        return self.take(order[:size])

    def sample(self, size: int = 300) -> "Pool":
        """The pool on a fixed random sample of its commands, chosen without their results."""
        alphabetical = np.argsort(self.commands, kind="stable")
        drawn = np.random.default_rng(0).permutation(len(alphabetical))[:size]
        return self.take(alphabetical[np.sort(drawn)])
