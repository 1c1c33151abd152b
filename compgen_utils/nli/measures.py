"""Table 2's measures, from a model's probabilities for each pair forwards and backwards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.errors import unknown
from compgen_utils.nli.classifier import Classifier, Probabilities
from compgen_utils.nli.pairs import Pair, label_numbers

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
