"""Does a model reason as well about a word that it has never seen?"""

from collections.abc import Sequence
from itertools import product

from compgen_utils.errors import InputError
from compgen_utils.nli.classifier import Classifier
from compgen_utils.nli.measures import decide, share
from compgen_utils.nli.pairs import Pair, label_numbers, tokenise

NOUNS = ("man", "woman", "boy", "girl", "dog", "child", "person", "lady", "baby", "player")
NEW_WORDS = tuple(map("".join, product(("blick", "dax", "wug", "zorp", "fep"), ("et", "ol", "um"))))
STATES = ("mortal", "tall", "happy", "old", "wet", "outside", "running", "singing")


def rename(pair: Pair, in_premise: str, in_hypothesis: str) -> Pair | None:
    """The pair with the first of NOUNS that both sentences hold replaced, or None if none is."""
    sides = tokenise(pair.premise), tokenise(pair.hypothesis)
    for noun in NOUNS:
        if all(noun in words for words in sides):
            premise, hypothesis = (
                " ".join(new if word == noun else word for word in words)
                for words, new in zip(sides, (in_premise, in_hypothesis), strict=True)
            )
            return Pair(premise, hypothesis, pair.label)
    return None


def _new_words(model: Classifier) -> list[str]:
    """Words that the model has not seen, no two of them hashed to one vector."""
    vocabulary = model.vocabulary
    words = {vocabulary.number(word): word for word in NEW_WORDS if word not in vocabulary}
    if len(words) < 2:
        raise InputError("the test needs two vectors for unknown words; raise unknown_vectors")
    return list(words.values())


def renaming_scores(model: Classifier, pairs: Sequence[Pair]) -> dict[str, float]:
    """On the pairs that share a noun: as they are, and with a new word in its place.

    The control puts a different new word in each sentence. An entailment should not survive that.
    """
    new, shared = _new_words(model), [pair for pair in pairs if rename(pair, "", "")]
    labels, scores = label_numbers(shared), {"pairs": float(len(shared))}

    def renamed(step: int) -> list[Pair]:
        return [
            rename(pair, new[row % len(new)], new[(row + step) % len(new)]) or pair
            for row, pair in enumerate(shared)
        ]

    for name, version in {"familiar": shared, "new": renamed(0), "two_new": renamed(1)}.items():
        answers = decide(model.predict(version))
        scores[f"{name}_entailments"] = share(answers[labels == 1] == 1)
        if name != "two_new":  # whose right labels are unknown
            scores[name] = share(answers == labels)
    return scores


def negation_scores(model: Classifier) -> dict[str, float]:
    """How often "the X is Y" is said to contradict "the X is not Y", in each order."""
    scores = {}
    for name, nouns in {"familiar": NOUNS, "new": _new_words(model)}.items():
        pairs = [Pair(f"The {x} is {y}.", f"The {x} is not {y}.") for x in nouns for y in STATES]
        for key, version in ((name, pairs), (f"{name}_reversed", [p.swapped() for p in pairs])):
            scores[key] = share(decide(model.predict(version)) == 0)
    return scores
