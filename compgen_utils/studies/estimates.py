"""The statistics that a claim can name. Each gives a value, its 95% interval, and the seeds."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from compgen_utils.analysis import statistics
from compgen_utils.analysis.pool import Scores
from compgen_utils.analysis.regret import Judgement
from compgen_utils.studies.scan.votes import CONFIDENT_SHARE, Votes

_UNANIMOUS = "jump and jump twice"  # Kliegl and Xu's appendix E: all 1,000 voters answer JUMP


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float]
    seeds: int


def _bootstrap(statistic: Callable[[Scores], Any], scores: Scores) -> Estimate:
    """Any statistic of `scores`, whose first axis is seeds. One seed gives no interval."""
    if len(scores) == 1:
        return Estimate(float(statistic(scores)), (math.nan, math.nan), 1)
    resamples = statistics.resamples_of(len(scores), 2000)
    interval = statistics.central([statistic(scores[rows]) for rows in resamples])
    return Estimate(float(statistic(scores)), interval, len(scores))


def share(scores: Scores) -> Estimate:
    """The mean of accuracies or other shares, which cannot leave 0 to 1."""
    return Estimate(float(scores.mean()), statistics.accuracy_interval(scores), len(scores))


def difference(a: Scores, b: Scores) -> Estimate:
    """Of the means of two independent sets of seeds."""
    interval = statistics.difference_interval(a, b)
    return Estimate(float(a.mean() - b.mean()), interval, min(len(a), len(b)))


def paired_difference(a: Scores, b: Scores) -> Estimate:
    """Of two scores of the same seeds, taken seed by seed."""
    return Estimate(float((a - b).mean()), statistics.mean_interval(a - b), len(a))


def median(values: Scores) -> Estimate:
    """For errors, which span many powers of ten."""
    return _bootstrap(np.median, values)


def median_ratio(a: Scores, b: Scores) -> Estimate:
    return median(a / b)


def exact(value: float) -> Estimate:
    return Estimate(value, (value, value), 0)


def regret(judged: tuple[Judgement, int]) -> Estimate:
    judgement, seeds = judged
    return Estimate(judgement.regret, judgement.regret_interval, seeds)


# The rest are of a pool's votes.


def last_mean(votes: Votes) -> Estimate:
    return share(votes.sample.accuracy[:, -1])


def best(votes: Votes) -> Estimate:
    return _bootstrap(np.max, votes.sample.accuracy)


def spread(votes: Votes) -> Estimate:
    return _bootstrap(lambda last: last.std(ddof=1), votes.sample.accuracy[:, -1])


def decline(votes: Votes) -> Estimate:
    def from_peak(accuracy: Scores) -> float:
        return float(accuracy.mean(axis=0).max() - accuracy[:, -1].mean())

    return _bootstrap(from_peak, votes.sample.accuracy)


def peak(votes: Votes) -> Estimate:
    """The share of training after which the mean is highest."""
    shares = np.divide(votes.sample.steps, votes.sample.steps[-1])
    return _bootstrap(lambda rows: shares[rows.mean(axis=0).argmax()], votes.sample.accuracy)


def _of_votes(votes: Votes, value: float, resampled: Scores, least: float = -1) -> Estimate:
    seeds = len(votes.sample.seeds)
    low, high = np.clip(statistics.vote_interval(value, resampled, seeds), least, 1).tolist()
    return Estimate(float(value), (low, high), seeds)


def vote(votes: Votes) -> Estimate:
    _, last, _ = votes.resampled.T
    return _of_votes(votes, votes.ensemble[-1], last, least=0)


def vote_gain(votes: Votes) -> Estimate:
    means, last, _ = votes.resampled.T
    return _of_votes(votes, votes.ensemble[-1] - votes.sample.accuracy[:, -1].mean(), last - means)


def cumulative_gain(votes: Votes) -> Estimate:
    _, last, cumulative = votes.resampled.T
    return _of_votes(votes, votes.cumulative[-1] - votes.ensemble[-1], cumulative - last)


def best_lead(votes: Votes) -> Estimate:
    """The best checkpoint's lead over the last vote."""
    bests, (_, last, _) = votes.sample.accuracy.max(axis=1), votes.resampled.T
    resamples = statistics.resamples_of(len(bests), len(last))  # the same that voted
    return _of_votes(votes, bests.max() - votes.ensemble[-1], bests[resamples].max(axis=1) - last)


def unanimous(votes: Votes) -> Estimate:
    row, seeds = votes.commands.index(_UNANIMOUS), len(votes.sample.seeds)
    wrong = 0 if votes.right[row] else votes.counts[row] / votes.sample.accuracy.size
    # A seed's checkpoints are not independent, so each seed counts as one draw.
    draws = np.random.default_rng(0).binomial(seeds, wrong, 2000) / seeds
    low, high = statistics.central(draws) if seeds > 1 else (math.nan, math.nan)
    return Estimate(float(wrong), (low, high), seeds)


def above_cumulative(votes: Votes) -> Estimate:
    return share((votes.sample.accuracy[:, -1] > votes.cumulative[-1]).astype(float))


def confident_errors(votes: Votes) -> Estimate:
    """Its interval is over the commands, and not the seeds."""
    wrong = ~votes.right[votes.most_voted(CONFIDENT_SHARE)]
    return share(wrong.astype(float))._replace(seeds=len(votes.sample.seeds))
