"""A small generated corpus, for when SNLI is out of reach. Its scores say nothing about SNLI.

It has two of SNLI's habits: a hypothesis is shorter than its premise, and some words
("nobody", "not", "asleep") occur only in hypotheses that contradict.
"""

import random

from compgen_utils.errors import InputError
from compgen_utils.nli.pairs import LABELS, Corpus, Pair

MAX_PAIRS = 10_000
_WHO = ("man", "woman", "boy", "girl", "dog", "cat", "child", "farmer")
_LOOKS = ("tall", "small", "young", "old", "happy", "tired")
_DOING = ("running", "sitting", "swimming", "jumping", "eating", "playing", "walking")
_WHERE = ("in the park", "on the beach", "near a river", "in a garden", "by the road")
_WHY = ("for a prize", "with a friend", "after lunch", "on holiday")


def _pair(rng: random.Random, label: str) -> Pair:
    (looks, other_looks), (doing, other_doing) = rng.sample(_LOOKS, 2), rng.sample(_DOING, 2)
    who, (where, elsewhere) = rng.choice(_WHO), rng.sample(_WHERE, 2)
    hypotheses = {
        "entailment": (
            f"A {who} is {doing}.",
            f"A {looks} {who} is {doing}.",
            f"A {who} is {where}.",
            f"Someone is {doing} {where}.",
        ),
        "neutral": (
            f"A {who} is {doing} {rng.choice(_WHY)}.",
            f"A {other_looks} {who} is {where}.",
        ),
        "contradiction": (
            f"A {who} is {other_doing}.",
            f"A {who} is {doing} {elsewhere}.",
            f"The {who} is not {doing}.",
            f"The {who} is asleep.",
            f"Nobody is {doing}.",
        ),
    }
    return Pair(f"A {looks} {who} is {doing} {where}.", rng.choice(hypotheses[label]), label)


def synthetic_corpus(size: int) -> Corpus:
    """`size` training pairs, and a quarter as many each for dev and test. No pair occurs twice."""
    if not 4 <= size <= MAX_PAIRS:
        raise InputError(f"a synthetic corpus has from 4 to {MAX_PAIRS:,} training pairs")
    rng, held, drawn = random.Random(0), size // 4, dict[Pair, None]()
    while len(drawn) < size + 2 * held:
        drawn[_pair(rng, LABELS[len(drawn) % 3])] = None
    pairs = tuple(drawn)
    return Corpus(pairs[2 * held :], pairs[:held], pairs[held : 2 * held], "synthetic sentences")
