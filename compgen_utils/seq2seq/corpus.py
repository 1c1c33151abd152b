"""Examples as arrays of numbers, and the order in which training meets them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.errors import InputError

Tokens = tuple[str, ...]
Ids = NDArray[np.int32]

PAD = 0  # after the last word of a command
UNKNOWN = 1  # a word that training never showed
END = 0  # the decoder's first input and last output, and the padding after it
UNSEEN = -1  # an action that training never showed, which no model can produce
ABSENT = -1  # in place of a row, where a partial batch has none

MAX_VOCABULARY = 30_000
_BUCKET_WIDTH = 10
READING_BATCH = 256  # rows that are decoded or scored at once


class Pairs(NamedTuple):
    """Commands and their actions, a row each. Every target ends with at least one END."""

    source: Ids  # (rows, longest command)
    target: Ids  # (rows, most actions + 1)

    def take(self, rows: NDArray[np.integer] | slice) -> "Pairs":
        return Pairs(self.source[rows], self.target[rows])


class Decoded(NamedTuple):
    """A model's greedy answers."""

    actions: Ids  # (commands, max_actions), padded with END
    log_probability: NDArray[np.float32]  # (commands,) of the whole answer
    entropy: NDArray[np.float32]  # (commands,) of attention, in nats, averaged over steps

    @classmethod
    def blank(cls, commands: int, max_actions: int) -> "Decoded":
        numbers = (np.zeros(commands, np.float32) for _ in range(2))
        return cls(np.zeros((commands, max_actions), np.int32), *numbers)


def padded(rows: Sequence[Sequence[int]], spare: int = 0) -> Ids:
    """The rows as one array, filled out with zeros to `spare` more than the longest."""
    padded = np.zeros((len(rows), max(map(len, rows), default=0) + spare), np.int32)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


@dataclass(frozen=True)
class Vocabulary:
    """The words and actions of a training set, numbered alphabetically after the marks above."""

    words: Tokens
    actions: Tokens

    @classmethod
    def of(cls, examples: Sequence[tuple[Tokens, Tokens]]) -> "Vocabulary":
        words = {word for command, _ in examples for word in command}
        actions = {action for _, answer in examples for action in answer}
        for kind, tokens in (("words", words), ("actions", actions)):
            if len(tokens) > MAX_VOCABULARY:
                raise InputError(
                    f"the training set has {len(tokens):,} different {kind}; "
                    f"the limit is {MAX_VOCABULARY:,}"
                )
        return cls(tuple(sorted(words)), tuple(sorted(actions)))

    @property
    def sizes(self) -> tuple[int, int]:
        """How many ids the input and the output have."""
        return len(self.words) + 2, len(self.actions) + 1

    def source(self, commands: Iterable[Tokens]) -> Ids:
        ids = {word: index for index, word in enumerate(self.words, start=2)}
        rows = [[ids.get(word, UNKNOWN) for word in command] for command in commands]
        if not all(rows):
            raise InputError("a command is empty: it needs at least one word")
        return padded(rows)

    def pairs(self, examples: Sequence[tuple[Tokens, Tokens]]) -> Pairs:
        ids = {action: index for index, action in enumerate(self.actions, start=1)}
        targets = [[ids.get(action, UNSEEN) for action in answer] for _, answer in examples]
        return Pairs(self.source(command for command, _ in examples), padded(targets, spare=1))

    def answer(self, ids: Iterable[int]) -> Tokens:
        """The actions in one row of `Decoded.actions`."""
        return tuple(self.actions[index - 1] for index in ids if index != END)


def matches(actions: Ids, target: Ids) -> NDArray[np.bool_]:
    """Which rows hold exactly the same sequence, however far each array is padded."""
    width = min(actions.shape[1], target.shape[1])
    same = (actions[:, :width] == target[:, :width]).all(axis=1)
    return np.asarray(same & ~actions[:, width:].any(axis=1) & ~target[:, width:].any(axis=1))


def similar_lengths(ids: Ids, size: int = READING_BATCH) -> list[NDArray[np.intp]]:
    """The rows in groups that need little padding."""
    rows = np.argsort(np.count_nonzero(ids, axis=1), kind="stable")
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def batches(
    pairs: Pairs, size: int, buckets: int, rng: np.random.Generator, partial: bool = False
) -> Iterator[Ids]:
    """Row numbers of batches, without end.

    Shuffled rows drop into buckets by length, and a bucket leaves as a batch when it is full.
    With `partial`, as in tensorflow/nmt, an answer's END counts towards its length, and what is
    left in each bucket at the end of an epoch leaves too.
    """
    words, actions = (pairs.source != PAD).sum(axis=1), (pairs.target != END).sum(axis=1)
    lengths = np.maximum(words, actions + 1 if partial else actions)
    bucket_of = np.minimum(lengths // _BUCKET_WIDTH, buckets - 1)
    # A tiny set is shuffled many epochs at a time, or this loop would cost more than training.
    epochs = 1 if partial else math.ceil(4096 / len(bucket_of))
    waiting = np.empty(0, np.int32)
    while True:
        shuffled = [rng.permutation(len(bucket_of)) for _ in range(epochs)]
        stream = np.concatenate([waiting, *shuffled]).astype(np.int32)
        full, rest = [], []
        for bucket in range(buckets):
            places = np.flatnonzero(bucket_of[stream] == bucket)
            used = len(places) - len(places) % size
            full.append(places[:used].reshape(-1, size))
            rest.append(places[used:])
        ready = np.concatenate(full)  # (batches, size)
        yield from stream[ready[np.argsort(ready[:, -1])]]
        if partial:
            for places in filter(len, rest):
                yield np.pad(stream[places], (0, size - len(places)), constant_values=ABSENT)
        else:
            waiting = stream[np.concatenate(rest)]
