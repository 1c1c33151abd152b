"""How far a mean over seeds can be trusted. `scores` always holds one number for each seed."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compgen_utils.io.errors import InputError

__all__ = [
    "difference_interval",
    "expected_best",
    "flip_rate",
    "mean_interval",
    "sem",
    "spread_within",
]

_TIE = 1e-12  # means closer than this differ only by the order in which they were summed
_VALUES_AT_ONCE = 1 << 20


def sem(scores: ArrayLike) -> float:
    """The standard error of the mean. One score says nothing about spread, and gives nan."""
    values = _checked(scores)
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else math.nan


def mean_interval(
    scores: ArrayLike, confidence: float = 0.95, *, resamples: int = 10_000, seed: int = 0
) -> tuple[float, float]:
    """A percentile bootstrap interval for the mean; (nan, nan) for one score.

    It never leaves the range of the scores, and equal scores give an interval of no width.
    With fewer than about ten scores it covers the true mean less often than `confidence`.
    """
    values = _checked(scores)
    means = _resampled_means(values, len(values), resamples, np.random.default_rng(seed))
    low, high = central(np.clip(means, values.min(), values.max()), confidence)
    return (low, high) if len(values) > 1 else (math.nan, math.nan)


def difference_interval(
    a: ArrayLike, b: ArrayLike, confidence: float = 0.95, *, resamples: int = 10_000, seed: int = 0
) -> tuple[float, float]:
    """A percentile bootstrap interval for mean(a) - mean(b), resampling each on its own.

    It is (nan, nan) if either has only one score.
    """
    first, second, rng = _checked(a), _checked(b), np.random.default_rng(seed)
    means = [_resampled_means(values, len(values), resamples, rng) for values in (first, second)]
    low, high = central(means[0] - means[1], confidence)
    return (low, high) if min(len(first), len(second)) > 1 else (math.nan, math.nan)


def expected_best(scores: ArrayLike, k: int) -> float:
    """The expected maximum of `k` scores drawn with replacement.

    The best of k is at most the i-th smallest of n scores with probability (i / n) ** k.
    """
    ranked = np.sort(_checked(scores))
    _check_count("k", k)
    at_most = (np.arange(len(ranked) + 1) / len(ranked)) ** k
    return float(np.diff(at_most) @ ranked)


def flip_rate(a: ArrayLike, b: ArrayLike, k: int, *, draws: int = 20_000, seed: int = 0) -> float:
    """How often the means of `k` seeds of each model order them against their full means.

    Seeds are drawn with replacement, `draws` times. A tied draw is not a flip. If the full
    means are equal there is no order to flip, and the result is nan.
    """
    first, second, rng = _checked(a), _checked(b), np.random.default_rng(seed)
    _check_count("k", k)
    gaps = _resampled_means(first, k, draws, rng) - _resampled_means(second, k, draws, rng)
    gap = first.mean() - second.mean()
    return float(np.mean(gaps * np.sign(gap) < -_TIE)) if abs(gap) > _TIE else math.nan


def spread_within(groups: ArrayLike) -> tuple[float, float, float]:
    """The pooled standard deviation of scores (groups, runs) about their own group's mean.

    It comes with the ends of a 95% interval, which assumes that scores are normally distributed.
    """
    from scipy.stats import chi2

    values = np.asarray(groups, dtype=np.float64)
    if values.ndim != 2 or values.shape[1] < 2:
        raise InputError(f"scores must be (groups, 2 or more runs), not shape {values.shape}")
    spread, freedom = math.sqrt(values.var(axis=1, ddof=1).mean()), values.size - len(values)
    low, high = spread * np.sqrt(freedom / chi2.ppf([0.975, 0.025], freedom))
    return spread, float(low), float(high)


def _checked(scores: ArrayLike) -> NDArray[np.float64]:
    try:
        values = np.asarray(scores, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"scores must be a sequence of numbers: {error}") from error
    if values.ndim != 1 or not len(values):
        raise InputError(f"scores must hold one number for each seed, not shape {values.shape}")
    if not np.isfinite(values).all():
        index = np.flatnonzero(~np.isfinite(values))[0]
        raise InputError(f"scores must be finite, but the one at index {index} is {values[index]}")
    return values


def _check_count(name: str, count: int) -> None:
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {count!r}")


def resamples_of(
    count: int, draws: int, seed: int | np.random.Generator = 0, size: int | None = None
) -> NDArray[np.int64]:
    """(draws, size) rows of `count` seeds, drawn with replacement: every bootstrap's source."""
    _check_count("the number of draws", draws)
    return np.random.default_rng(seed).integers(count, size=(draws, size or count))


def central(samples: ArrayLike, confidence: float = 0.95) -> tuple[float, float]:
    """The ends of the middle share of the finite `samples`; (nan, nan) if there are none."""
    if not 0 < confidence < 1:
        raise InputError(f"confidence must lie between 0 and 1, not {confidence}")
    finite, tail = np.extract(np.isfinite(samples), samples), (1 - confidence) / 2
    low, high = np.quantile(finite, [tail, 1 - tail]) if finite.size else (math.nan, math.nan)
    return float(low), float(high)


def _resampled_means(
    values: NDArray[np.float64], k: int, draws: int, rng: np.random.Generator
) -> NDArray[np.float64]:
    """The means of `k` values drawn with replacement, as (draws,)."""
    _check_count("the number of draws", draws)
    batch = max(1, _VALUES_AT_ONCE // k)
    sizes = (min(batch, draws - done) for done in range(0, draws, batch))
    return np.concatenate([values[resamples_of(len(values), n, rng, k)].mean(1) for n in sizes])
