"""What a claim is, and the one rule that gives every verdict.

A claim is a band in which some quantity should lie. It `holds` if our 95% interval lies
inside the band, `differs` if it lies outside, and is else `unclear`. It is `untested` if our
experiment did not put it at risk.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from compgen_utils.analysis.pool import Scores
from compgen_utils.analysis.statistics import (
    accuracy_interval,
    central,
    difference_interval,
    mean_interval,
    resamples_of,
)
from compgen_utils.studies.selection.results import Comparison

Band = tuple[float, float]
NEAR = 0.05  # "about the same", and the least that counts as "far better"
MORE, FAR_MORE, SAME = (0.0, math.inf), (NEAR, math.inf), (-NEAR, NEAR)
SOLVED = (0.95, math.inf)


class Estimate(NamedTuple):
    value: float
    interval: Band
    seeds: int


class Claim(NamedTuple):
    """Both functions raise `NotRecordedError` if the claim's study is missing."""

    id: str
    group: str
    statement: str
    quantity: str
    paper: float | None  # in the band's unit; None where the paper gives no number
    band: Band
    data: Callable[[], str]  # our data and scale, in words
    estimate: Callable[[], Estimate]
    unit: Literal["fraction", "number"] = "fraction"  # a fraction is shown in percent
    at_risk: Callable[[], bool] = lambda: True  # whether the intervention took effect


def verdict(interval: Band, band: Band) -> str:
    if band[0] <= interval[0] and interval[1] <= band[1]:
        return "holds"
    return "differs" if interval[1] < band[0] or band[1] < interval[0] else "unclear"


def around(fraction: float, sem: float | None = None) -> Band:
    """Within 5 points of the paper's figure, or two of its standard errors if that is more."""
    margin = max(NEAR, 2 * (sem or 0))
    return max(0, fraction - margin), min(1, fraction + margin)


def as_large_as(effect: float) -> Band:
    """Within a third of the paper's effect, so that half of it does not pass for it."""
    return 2 * effect / 3, 4 * effect / 3


def regret(compared: Comparison, criterion: str) -> Estimate:
    judged = compared.judgements[criterion]
    return Estimate(judged.regret, judged.regret_interval, len(compared.seeds))


def mean(scores: Scores) -> Estimate:
    return Estimate(float(scores.mean()), mean_interval(scores), len(scores))


def share(scores: Scores) -> Estimate:
    """The mean of accuracies or other shares, which cannot leave 0 to 1."""
    return Estimate(float(scores.mean()), accuracy_interval(scores), len(scores))


def gap(a: Scores, b: Scores) -> Estimate:
    """The difference in mean between two independent sets of seeds."""
    return Estimate(float(a.mean() - b.mean()), difference_interval(a, b), min(len(a), len(b)))


def from_draws(value: float, draws: Any, seeds: int) -> Estimate:
    return Estimate(float(value), central(draws), seeds)


def bootstrap(statistic: Callable[[Scores], Any], scores: Scores) -> Estimate:
    """Any statistic of `scores`, whose first axis is seeds."""
    rows = resamples_of(len(scores), 2000)
    return from_draws(statistic(scores), [statistic(scores[row]) for row in rows], len(scores))
