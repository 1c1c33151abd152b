"""The claims of Mitchell et al. (2018) about word vectors, and tests of their explanation."""

import math
from collections.abc import Iterator
from itertools import pairwise

from compgen_utils.studies.cbow import conditions as studies
from compgen_utils.studies.cbow.conditions import Condition, table
from compgen_utils.studies.cbow.results import PAPER, CbowResults
from compgen_utils.studies.claims import rule
from compgen_utils.studies.claims.rule import FAR_MORE, MORE, Band, Claim
from compgen_utils.studies.scan.results import Recorded


def claims(recorded: Recorded) -> Iterator[Claim]:
    results = CbowResults(recorded.folder)

    def claim(
        name: str,
        statement: str,
        quantity: str,
        conditions: tuple[Condition, ...],
        band: Band,
        paper: float | None = None,
        key: str = "accuracy",
    ) -> Claim:
        """About one condition's mean, or the first's less the second's."""

        def estimate() -> rule.Estimate:
            first, *second = (results.scores(each, key) for each in conditions)
            return rule.gap(first, *second) if second else rule.share(first)

        def data() -> str:
            return results.describe(conditions[0])

        found = Claim(name, group, statement, quantity, paper, band, data, estimate)
        return found._replace(unit="number") if key in ("loss", "parallel") else found

    def far_worse(name: str, statement: str, linear: Condition, stick: Condition) -> Claim:
        """The paper's gap at these sizes, which only a stick that stays non-linear tests."""
        theirs = PAPER["linear"][linear.dimensions] - PAPER["broken-stick"][stick.dimensions]
        return claim(name, statement, gap, (linear, stick), FAR_MORE, theirs)._replace(
            at_risk=lambda: results.scores(stick, "bent_share").mean() >= studies.NON_LINEAR
        )

    group, gap = "Linearity in CBOW", "linear − broken stick on analogies"
    for size in studies.DIMENSIONS:
        statement = f"The broken stick is far worse at analogies, at D = {size}"
        pair = (table("linear", size), table("broken-stick", size))
        yield far_worse(f"cbow/gap/{size}", statement, *pair)
        statement += ", with word2vec's own recipe"
        yield far_worse(f"cbow/literal/{size}", statement, *studies.LITERAL_SIZES[size])
    for size in studies.DIMENSIONS[:-1]:
        statement = f"At D = {size} it is far worse than a linear model with as many parameters"
        pair = (table("linear", 2 * size), table("broken-stick", size))
        yield far_worse(f"cbow/parameters/{size}", statement, *pair)

    group = "Table 3 of Mitchell et al."
    for model, row in PAPER.items():
        for size, value in row.items():
            name, statement = f"table3/{model}/{size}", f"{model} at D = {size}"
            yield claim(name, statement, "mean", (table(model, size),), rule.around(value), value)

    group, bent = "CBOW, beyond the paper", (studies.SLOW_LINEAR, studies.SLOW_STICK)
    statement, words = "The tuned broken stick stays non-linear", "share of its scores' variance"
    yield claim(
        "cbow/bent", statement, words, (studies.STICK,), (studies.NON_LINEAR, 1), key="bent_share"
    )
    statement = "A stick that stays non-linear is worse at analogies"
    yield claim("cbow/starts", statement, f"{gap}, at word2vec's rate", bent, MORE)
    statement, words = "That stick fits held-out text better", "its gain in nats a position"
    yield claim("cbow/fit", statement, words, bent, MORE, key="loss")
    statement, words = "Its offsets are less parallel", "linear − broken stick in mean cosine"
    yield claim("cbow/offsets", statement, words, bent, MORE, key="parallel")
    statement, words = "Accuracy falls as the stick is bent", "bend {:g} − bend {:g} on analogies"
    for pair in pairwise(studies.BY_BEND[::2]):
        bends = [each.bend for each in pair]
        yield claim(f"cbow/dial/{bends[1]:g}", statement, words.format(*bends), pair, MORE)
    statement = "Analogies mostly fail unless the given words are excluded"
    words, linear = "linear at D = 100, with them allowed", table("linear", 100)
    yield claim(
        "cbow/exclusion", statement, words, (linear,), (-math.inf, 0.2), key="unaided_accuracy"
    )
