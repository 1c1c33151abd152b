"""The claims of Mitchell et al. (2018) about SNLI, and the questions that the book adds."""

import math
from collections.abc import Callable, Iterator

from compgen_utils.studies.claims import rule
from compgen_utils.studies.claims.rule import FAR_MORE, MORE, NEAR, SAME, Band, Claim, Estimate
from compgen_utils.studies.nli.results import PAPER, NliResults
from compgen_utils.studies.scan.results import Recorded

ALMOST_NONE = (-0.01, 0.01)  # "almost identical", which the paper says of half a point
_MEASURES = {
    "whole": "the whole test set",
    "contradictions": "contradictions",
    "reversed": "reversed contradictions",
}
Quantity = tuple[str, Callable[[], Estimate]]  # in words, and how to estimate it


def claims(recorded: Recorded) -> Iterator[Claim]:
    results = NliResults(recorded.folder)

    def level(model: str, measure: str, words: str, test: str = "argmax") -> Quantity:
        return words, lambda: rule.share(results.scores(model, measure, test))

    def within(model: str, a: str, b: str, words: str, test: str = "argmax") -> Quantity:
        """Two scores of the same weights, so the difference is taken seed by seed."""
        return words, lambda: rule.mean(
            results.scores(model, a, test) - results.scores(model, b, test)
        )

    def fall(model: str, test: str = "argmax") -> Quantity:
        words = f"contradictions − reversed for {model}, by the {test} rule"
        return within(model, "contradictions", "reversed", words, test)

    def between(a: str, b: str, measure: str) -> Quantity:
        words = f"{a} − {b} on {_MEASURES[measure]}"
        return words, lambda: rule.gap(results.scores(a, measure), results.scores(b, measure))

    def flips(model: str) -> Quantity:
        return level(model, "flips", f"pairs that {model} calls a contradiction in one order only")

    def claim(
        name: str, statement: str, quantity: Quantity, band: Band, paper: float | None = None
    ) -> Claim:
        words, estimate = quantity
        return Claim(name, group, statement, words, paper, band, results.describe, estimate)

    dam, s_dam = PAPER["dam"], PAPER["s-dam"]
    group, theirs = "Symmetry in SNLI", dam["contradictions"] - dam["reversed"]
    statement = "DAM does worse when contradictions are reversed"
    yield claim("snli/dam-falls", statement, fall("dam"), MORE, theirs)
    statement = "DAM's fall is within a third of the published one"
    yield claim("snli/size-of-fall", statement, fall("dam"), rule.as_large_as(theirs), theirs)
    statement = "S-DAM does almost identically in both orders"
    theirs = s_dam["contradictions"] - s_dam["reversed"]
    yield claim("snli/s-dam-holds", statement, fall("s-dam"), ALMOST_NONE, theirs)
    for name, statement, measure, band in (
        ("snli/s-dam-extrapolates", "S-DAM extrapolates better than DAM", "reversed", MORE),
        ("snli/cost", "The symmetry costs little accuracy", "whole", SAME),
    ):
        theirs = s_dam[measure] - dam[measure]
        yield claim(name, statement, between("s-dam", "dam", measure), band, theirs)
    statement = "Fitting SNLI does not teach the symmetry"
    yield claim("snli/not-learned", statement, flips("dam"), FAR_MORE)

    group = "Table 2 of Mitchell et al."
    for model, row in PAPER.items():
        for measure, value in row.items():
            name, statement = f"table2/{model}/{measure}", f"{model} on {_MEASURES[measure]}"
            yield claim(name, statement, level(model, measure, "mean"), rule.around(value), value)

    group = "SNLI, beyond the paper"
    statement = "S-DAM's two scores differ only because of the three-way argmax"
    yield claim("snli/two-stage", statement, fall("s-dam", "two-stage"), (-1e-3, 1e-3))
    statement = "Training on reversed contradictions removes the fall"
    yield claim("snli/taught", statement, fall("dam-reversed"), (-math.inf, ALMOST_NONE[1]))
    for model, what in (
        ("dam-reversed", "reversed contradictions"),
        ("dam-both-ways", "all pairs reversed"),
    ):
        statement = f"Training on {what} teaches the symmetry"
        yield claim(f"snli/flips/{model}", statement, flips(model), (0, NEAR))
    for measure in ("whole", "reversed"):
        statement = "Averaging DAM over both orders at test time comes within 5 points of S-DAM"
        quantity = between("dam-symmetrised", "s-dam", measure)
        yield claim(f"snli/test-time/{measure}", statement, quantity, SAME)
    statement = "The hypothesis alone does far better than chance"
    quantity = level("hypothesis-only", "whole", "hypothesis-only on the whole test set")
    yield claim("snli/hypothesis-only", statement, quantity, (1 / 3 + NEAR, 1))
    statement = "What the hypothesis alone gives away is lost on reversal"
    yield claim("snli/hypothesis-only/falls", statement, fall("hypothesis-only"), FAR_MORE)
    for model in PAPER:
        statement = "A new word in place of a shared noun changes little"
        quantity = within(model, "new", "familiar", f"new − familiar for {model}", "renaming")
        yield claim(f"snli/socrates/renaming/{model}", statement, quantity, SAME)
        statement = "With a new noun, “is” mostly contradicts “is not”"
        quantity = level(model, "new", f"share that {model} calls a contradiction", "negation")
        yield claim(f"snli/socrates/negation/{model}", statement, quantity, (0.5, 1))
