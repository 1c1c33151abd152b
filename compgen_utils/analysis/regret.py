"""Choosing a checkpoint by its score, and judging that choice once the test labels are known.

`scores` and `accuracy` are (seeds, checkpoints). Higher scores are better, and nan is no score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from compgen_utils.analysis.statistics import central, resamples_of
from compgen_utils.errors import InputError, check_count


class Judgement(NamedTuple):
    """How well a criterion did. Intervals are the central 95% over resampled seeds."""

    accuracy: float  # of the chosen checkpoint
    regret: float  # the best checkpoint's accuracy, minus that
    regret_interval: tuple[float, float]
    mean_regret: float  # over the resamples, so it depends less on one lucky seed
    correlation: float  # Spearman's, over all checkpoints; nan if either side is constant
    correlation_interval: tuple[float, float]


def pick(scores: ArrayLike) -> tuple[int, int]:
    """The row and column of the best score. A tie goes to the later checkpoint, then first seed."""
    table = np.asarray(scores, np.float64)
    if table.ndim != 2 or not np.isfinite(table).any():
        raise InputError("scores must be (seeds, checkpoints), with at least one finite number")
    # Rounding keeps a tie from being decided by the order in which a sum was taken.
    latest_first = np.where(np.isfinite(table), table.round(12), -np.inf).T[::-1]
    back, row = np.unravel_index(latest_first.argmax(), latest_first.shape)
    return int(row), table.shape[1] - 1 - int(back)


def judge(
    scores: ArrayLike, accuracy: ArrayLike, resamples: int = 1000, *, seed: int = 0
) -> Judgement:
    """How well a criterion's `scores` choose by `accuracy`: rank correlation and regret.

    Both are (seeds, checkpoints). For the intervals, seeds are drawn `resamples` times, from
    `seed`, with all their checkpoints. Each resample has its own oracle. A checkpoint without a
    score ranks last.

    >>> accuracy = np.array([[0.1, 0.2], [0.4, 0.3]])
    >>> cg.judge(-accuracy, accuracy).accuracy
    0.1
    """
    from scipy.stats import rankdata

    table, truth = np.asarray(scores, np.float64), np.asarray(accuracy, np.float64)
    if table.shape != truth.shape:
        raise InputError(f"scores have shape {table.shape} but accuracy has {truth.shape}")
    chosen, size = float(truth[pick(table)]), len(table)
    table = np.where(np.isfinite(table), table, np.nanmin(table[np.isfinite(table)]) - 1)
    drawn = np.sort(resamples_of(size, check_count("resamples", resamples, 1, 100_000), seed))
    rows = np.vstack([np.arange(size), drawn])  # the pool itself comes first
    regrets = np.array([truth[each].max() - truth[each][pick(table[each])] for each in rows])
    ranks = [rankdata(each[rows].reshape(len(rows), -1), axis=1) for each in (table, truth)]
    a, b = (each - each.mean(axis=1, keepdims=True) for each in ranks)
    with np.errstate(invalid="ignore"):
        rho = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    return Judgement(
        accuracy=chosen,
        regret=float(regrets[0]),
        regret_interval=central(regrets[1:] if size > 1 else []),
        mean_regret=float(regrets[1:].mean()),
        correlation=float(rho[0]),
        correlation_interval=central(rho[1:] if size > 1 else []),
    )
