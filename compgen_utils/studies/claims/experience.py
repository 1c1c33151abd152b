"""The book's claims on models that start from experience: chapters 15 and 16."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from compgen_utils.analysis.pool import Scores
from compgen_utils.studies.claims import rule
from compgen_utils.studies.claims.rule import FAR_MORE, NEAR, SOLVED, Band, Claim, Estimate
from compgen_utils.studies.notebooks import results
from compgen_utils.studies.scan.results import Recorded

_GOOD = (0.8, math.inf)
_DATA = {
    "meta-learning": "Episodes from our family of grammars",
    "fine-tuning": "T5-small on addprim_jump, cut to short answers",
    "prompting": "Draws of 20 examples from addprim_jump, cut to short answers",
    "reversal": "BART-large on samples of 100 contradictions",
}


def _claim(
    name: str, statement: str, band: Band, result: str, estimate: Callable[[], Estimate]
) -> Claim:
    quantity = "mean" if band in (_GOOD, SOLVED) else "difference"
    data = partial(_DATA.__getitem__, result.partition("/")[0])
    group = "Meta-learning and pretraining"
    return Claim(f"ours/{name}", group, statement, quantity, None, band, data, estimate)


def claims(recorded: Recorded) -> Iterator[Claim]:
    def of(result: str, key: str) -> Scores:
        scores: Scores = results(result, recorded.folder)[key].to_numpy()
        return scores

    def level(name: str, statement: str, band: Band, result: str, key: str) -> Claim:
        return _claim(name, statement, band, result, lambda: rule.share(of(result, key)))

    def lead(name: str, statement: str, result: str, other: str) -> Claim:
        def estimate() -> Estimate:
            return rule.gap(of(result, "jump"), of(other, "jump"))

        return _claim(f"pretraining/{name}", statement, FAR_MORE, result, estimate)

    for name, key, what in (
        ("new-grammars", "new grammars", "new grammars"),
        ("colours", "colours", "the colours task"),
        ("other/four-parts", "four parts, xyxy", "a pattern that no episode had"),
    ):
        statement = f"The meta-learner scores 80% or more on {what}"
        yield level(f"meta/{name}", statement, _GOOD, "meta-learning/learner", key)
    english, nonce, random = (
        f"fine-tuning/{x}" for x in ("english", "all-nonce", "random-weights")
    )
    for key, what in (("jump", "the new verb"), ("longer", "longer answers")):
        yield level(f"pretraining/{key}", f"T5 scores 80% or more on {what}", _GOOD, english, key)
    yield lead("helps", "Pretraining helps with the new verb", english, random)
    yield lead("words", "Renaming every word costs T5 accuracy", english, nonce)
    statement = "Least-to-most prompting of a small model solves commands of two clauses"
    yield level(
        "prompting/small", statement, SOLVED, "prompting/smollm2", "two clauses, least-to-most"
    )
    bart = partial(of, "reversal/pretrained")
    yield _claim(
        "reversal/pretrained",
        "Reversal costs a pretrained model under 5 points",
        (-math.inf, NEAR),
        "reversal",
        lambda: rule.mean(bart("as written") - bart("reversed")),
    )
