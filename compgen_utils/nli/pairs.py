"""Sentence pairs, their labels, and the words that a model reads in them."""

import hashlib
import json
import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.errors import InputError, unknown

LABELS = ("contradiction", "entailment", "neutral")  # the order of every axis of three
MAX_WORDS = 200  # in a sentence


@cache
def _word_pattern(is_ascii: bool) -> re.Pattern[str]:
    """As in GloVe, "isn't" is "is" and "n't". Vowel signs and joiners belong to their word."""
    others = map(chr, range(0 if is_ascii else sys.maxunicode + 1))
    marks = "".join(each for each in others if unicodedata.category(each).startswith("M"))
    word = rf"\w[\w\u200c\u200d{marks}]*"
    return re.compile(rf"{word}(?=n't)|n't|'s\b|{word}")


class Pair(NamedTuple):
    """A `premise`, a `hypothesis`, and their `label` if they have one.

    >>> cg.nli.Pair("It is shut.", "It is open.", "contradiction").swapped().premise
    'It is open.'
    """

    premise: str
    hypothesis: str
    label: str | None = None

    def swapped(self) -> "Pair":
        """The same sentences the other way round. Of the labels, only contradiction survives."""
        label = self.label if self.label == "contradiction" else None
        return Pair(self.hypothesis, self.premise, label)


def tokenise(sentence: str) -> list[str]:
    """A sentence's words, in lower case. Punctuation is dropped, unless it is all there is."""
    text = unicodedata.normalize("NFKC", sentence).lower().replace("’", "'").replace("\u200b", "")
    words = _word_pattern(text.isascii()).findall(text) or text.split()
    if not words:
        raise InputError("a sentence is empty; it needs at least one word")
    if len(words) > MAX_WORDS:
        raise InputError(f"a sentence has {len(words):,} words, and the limit is {MAX_WORDS}")
    return list(map(sys.intern, words))


def label_numbers(pairs: Sequence[Pair]) -> NDArray[np.int64]:
    """(pairs,) of places in LABELS."""
    for label in {pair.label for pair in pairs}.difference(LABELS):
        raise unknown("label", label, LABELS)
    return np.array([LABELS.index(str(pair.label)) for pair in pairs], np.int64)


@dataclass(frozen=True, eq=False)
class Corpus:
    """All that training reads. `source` and `embeddings` say what the pairs and vectors are."""

    train: Sequence[Pair] = field(repr=False)
    dev: Sequence[Pair] = field(repr=False)
    test: Sequence[Pair] = field(repr=False)
    source: str = "your own pairs"
    vectors: Mapping[str, NDArray[np.float32]] = field(default_factory=dict, repr=False)
    embeddings: str = "embeddings learned from scratch"
    dropped: Mapping[str, int] = field(default_factory=dict)  # rows without a label or a sentence

    def __post_init__(self) -> None:
        for part in ("train", "dev", "test"):
            if not getattr(self, part):
                raise InputError(f"the {part} set has no labelled pairs")

    def __str__(self) -> str:
        return f"{self.source}, {len(self.train):,} training pairs, {self.embeddings}"

    @cached_property
    def words(self) -> dict[str, list[str]]:
        """Each distinct sentence, tokenised once."""
        pairs = (*self.train, *self.dev, *self.test)
        return {text: tokenise(text) for text in dict.fromkeys(s for p in pairs for s in p[:2])}

    @cached_property
    def checksum(self) -> str:
        """A hash of the pairs, their order and the vectors, whichever file format they came in."""
        digest = hashlib.sha256()
        for part in (self.train, self.dev, self.test):
            digest.update(json.dumps(list(part)).encode())
        for word, vector in self.vectors.items():
            digest.update(word.encode() + vector.astype("<f4").tobytes())
        return digest.hexdigest()
