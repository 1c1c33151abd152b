"""A pool of what many seeds answered at every checkpoint, and ways to group its commands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from compgen_utils.data.examples import Example
from compgen_utils.data.grammar import RULES, GrammarError, Phrase, parse

MOST_GROUPS = 24
Scores = NDArray[np.float64]
Groups = dict[str, NDArray[np.intp]]  # a name, and the rows of its commands


def in_vote_order(answers: Iterable[str]) -> tuple[str, ...]:
    """The distinct answers as a `Pool` lists them."""
    return tuple(sorted(set(answers), key=lambda text: (len(text.split()), text)))


def category_rows(categories: Mapping[str, Sequence[Example]], test: Sequence[Example]) -> Groups:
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
    gives each category's rows, and `label` is for captions. For answers that were made
    elsewhere, `train_accuracy` is None.

    >>> run.pool().predictions.shape
    (2, 2, 4)
    """

    label: str  # live or recorded, data, model and size; shown beside every figure
    model: str
    seeds: tuple[int, ...]
    steps: tuple[int, ...]
    test_size: int
    accuracy: Scores = field(repr=False)  # (seeds, checkpoints)
    train_accuracy: Scores | None = field(repr=False)
    commands: tuple[str, ...] = field(repr=False)
    answers: tuple[str, ...] = field(repr=False)  # actions joined by spaces
    truth: NDArray[np.int32] = field(repr=False)  # (commands,)
    predictions: NDArray[np.int32] = field(repr=False)  # (seeds, checkpoints, commands)
    categories: Mapping[str, NDArray[np.intp]] = field(default_factory=dict, repr=False)  # of rows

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


def by_construction(pool: Pool) -> tuple[str, Groups]:
    """The commands that use each "construction" of SCAN, or else each common "word"."""
    try:
        kind, parts = "construction", [set(_rules(parse(text))) for text in pool.commands]
    except GrammarError:
        kind, parts = "word", [set(text.split()) for text in pool.commands]
    rows = defaultdict(list)
    for row, names in enumerate(parts):
        for name in names:
            rows[name].append(row)
    common = sorted(rows, key=lambda name: (-len(rows[name]), name))[:MOST_GROUPS]
    names_in_order = common if kind == "word" else [rule for rule in RULES if rule in rows]
    return kind, {name: np.array(rows[name]) for name in names_in_order}


def by_length(pool: Pool) -> Groups:
    """The commands by the number of actions in their right answers, in bands of equal width."""
    lengths = np.array([len(pool.answers[answer].split()) for answer in pool.truth])
    shortest = int(lengths.min())
    width = int(lengths.max() - shortest) // MOST_GROUPS + 1
    lows = shortest + (lengths - shortest) // width * width
    bands = {}
    for low in np.unique(lows):
        name = f"{low}–{low + width - 1}" if width > 1 else str(low)
        bands[name] = np.flatnonzero(lows == low)
    return bands


def _rules(phrase: Phrase) -> Iterator[str]:
    yield phrase.rule
    for part in phrase.parts:
        yield from _rules(part)
