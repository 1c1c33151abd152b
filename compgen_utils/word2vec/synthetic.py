"""A generated text in which analogies hold by construction, for use when no corpus is in reach."""

from itertools import permutations

import numpy as np

from compgen_utils.word2vec.corpus import Corpus, from_text
from compgen_utils.word2vec.vectors import Question

_PAIRS = {
    "family": "man woman, king queen, boy girl, father mother, son daughter, uncle aunt",
    "capitals": "france paris, italy rome, spain madrid, japan tokyo, egypt cairo, peru lima",
    "plurals": "dog dogs, horse horses, bird birds, road roads, song songs, river rivers",
    "comparatives": "big bigger, good better, cold colder, fast faster, old older, low lower",
}
_SECTIONS = {name: [pair.split() for pair in text.split(",")] for name, text in _PAIRS.items()}
_CUES = 6  # words that mark each pair, and each side of a section

QUESTIONS = tuple(
    Question(section, *first, *second)
    for section, pairs in _SECTIONS.items()
    for first, second in permutations(pairs, 2)
)


def synthetic_corpus(length: int, seed: int = 0) -> Corpus:
    """About `length` words. Each real word stands among cues for its pair and for its side."""
    rng = np.random.default_rng(seed)
    cells = [
        (word, f"{pair[0]}cue", f"{section}{'ab'[side]}")
        for section, pairs in _SECTIONS.items()
        for pair in pairs
        for side, word in enumerate(pair)
    ]
    phrases = []
    for cell in rng.integers(len(cells), size=length // 50):
        word, *marks = cells[cell]
        for first, second in rng.integers(_CUES, size=(10, 2, 2)):
            before, after = (f"{marks[0]}{i} {marks[1]}{j}" for i, j in (first, second))
            phrases.append(f"{before} {word} {after}")
    return from_text(" ".join(phrases), "synthetic text")
