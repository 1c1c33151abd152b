"""Measures of a classifier: Table 2's, on pairs in both orders, and tests with unseen words."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.errors import InputError, unknown
from compgen_utils.nli.classifier import Classifier, Probabilities
from compgen_utils.nli.pairs import Pair, label_numbers, tokenise

RULES = ("argmax", "two-stage")


def decide(p: Probabilities, rule: str = "argmax") -> NDArray[np.int64]:
    """(pairs,) of labels. `two-stage` says contradiction only if it outweighs both the others."""
    if rule not in RULES:
        raise unknown("rule", rule, RULES)
    if rule == "argmax":
        return np.asarray(p.argmax(1))
    return np.where(p[:, 0] > 0.5, 0, 1 + p[:, 1:].argmax(1))


def share(hits: NDArray[np.bool_]) -> float:
    """The mean, or nan of no pairs."""
    return float(hits.mean()) if len(hits) else np.nan


class Answers(NamedTuple):
    """Probabilities for pairs read `forwards` and `backwards`, with their `labels`.

    >>> answers = cg.nli.Answers.of(classifier, cg.nli.corpus_in_reach("smoke").test)
    """

    forwards: Probabilities  # (pairs, 3)
    backwards: Probabilities  # with premise and hypothesis swapped
    labels: NDArray[np.int64]  # of the pairs forwards

    @classmethod
    def of(cls, model: Classifier, pairs: Sequence[Pair]) -> "Answers":
        swapped = [pair.swapped() for pair in pairs]
        return cls(model.predict(pairs), model.predict(swapped), label_numbers(pairs))

    def symmetrised(self) -> "Answers":
        """p(contradiction) averaged over both orders. Each order keeps its odds of the rest."""
        c = (self.forwards[:, :1] + self.backwards[:, :1]) / 2

        def with_c(p: Probabilities) -> Probabilities:
            rest = p[:, 1:] + np.finfo(np.float32).tiny  # a sure contradiction leaves 0 to 0
            return np.hstack([c, (1 - c) * (rest / rest.sum(1, keepdims=True))])

        return Answers(with_c(self.forwards), with_c(self.backwards), self.labels)

    def scores(self, rule: str = "argmax") -> dict[str, float]:
        """Table 2's three accuracies, and three rates that should be low.

        A false alarm calls a pair a contradiction when it is none, in either order.
        A flip calls a pair a contradiction in one order only.
        """
        answers, contradiction = decide(self.forwards, rule), self.labels == 0
        said, said_back = answers == 0, decide(self.backwards, rule) == 0
        return {
            "whole": share(answers == self.labels),
            "contradictions": share(said[contradiction]),
            "reversed": share(said_back[contradiction]),
            "false_alarms": share(said[~contradiction]),
            "reversed_false_alarms": share(said_back[~contradiction]),
            "flips": share(said != said_back),
        }


# Does a model reason as well about a word that it has never seen?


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
