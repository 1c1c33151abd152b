"""How far a mean over seeds can be trusted. `scores` always holds one number for each seed."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compgen_utils.errors import InputError

__all__ = [
    "difference_interval",
    "expected_best",
    "flip_rate",
    "mean_interval",
    "sem",
]

_TIE = 1e-12  # means closer than this differ only by the order in which they were summed
_VALUES_AT_ONCE = 1 << 20


def sem(scores: ArrayLike) -> float:
    """The standard error of the mean of `scores`. One says nothing about spread, and gives nan.

    >>> cg.sem([1, 3])
    1.0
    """
    values = _checked(scores)
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else math.nan


def mean_interval(
    scores: ArrayLike,
    confidence: float = 0.95,
    *,
    resamples: int | None = None,
    seed: int | None = None,
) -> tuple[float, float]:
    """Student's t interval for the mean of `scores`, at this `confidence`; nans for one score.

    With `resamples` or a `seed` it is a percentile bootstrap instead, which is too narrow with
    few scores. Equal scores give an interval of no width.

    >>> [round(end, 2) for end in cg.mean_interval([0.4, 0.5, 0.6])]
    [0.25, 0.75]
    """
    return _interval([_checked(scores)], confidence, resamples, seed)


def difference_interval(
    a: ArrayLike,
    b: ArrayLike,
    confidence: float = 0.95,
    *,
    resamples: int | None = None,
    seed: int | None = None,
) -> tuple[float, float]:
    """Welch's interval for the mean of `a` less that of `b`; nans if either has one score.

    `confidence`, `resamples` and `seed` are as in `mean_interval`.

    >>> [round(end, 2) for end in cg.difference_interval([0.7, 0.8, 0.9], [0.4, 0.5, 0.6])]
    [0.07, 0.53]
    """
    return _interval([_checked(a), _checked(b)], confidence, resamples, seed)


def p_value(a: ArrayLike, b: ArrayLike) -> float:
    """Welch's two-sided test of equal means. It is nan where no spread can be estimated."""
    from scipy.special import stdtr

    samples = [_checked(a), _checked(b)]
    if min(map(len, samples)) < 2 or not any(map(np.ptp, samples)):
        return math.nan
    gap, error, freedom = _welch(samples)
    return float(2 * stdtr(freedom, -abs(gap) / error))


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """The p-values with Holm's correction for how many there are. A nan is no test, and stays."""
    values = np.asarray(p_values, dtype=np.float64)
    tests = np.count_nonzero(~np.isnan(values))
    order = np.argsort(values)[:tests]  # nans sort last
    corrected = np.full(len(values), math.nan)
    corrected[order] = np.maximum.accumulate(values[order] * np.arange(tests, 0, -1)).clip(max=1)
    return corrected


def _welch(samples: list[NDArray[np.float64]]) -> tuple[float, float, float]:
    """One mean, or the first less the second, with its standard error and degrees of freedom."""
    squares = np.array([sem(values) ** 2 for values in samples])
    shares = squares / (squares.sum() or math.nan)
    freedom = 1 / (shares**2 / [len(values) - 1 for values in samples]).sum()
    centre = samples[0].mean() - sum(values.mean() for values in samples[1:])
    return float(centre), math.sqrt(squares.sum()), float(freedom)


def _interval(
    samples: list[NDArray[np.float64]], confidence: float, resamples: int | None, seed: int | None
) -> tuple[float, float]:
    from scipy.special import stdtrit

    _check_confidence(confidence)
    if min(map(len, samples)) < 2:
        return math.nan, math.nan
    if resamples is not None or seed is not None:
        rng, draws = np.random.default_rng(seed or 0), 10_000 if resamples is None else resamples
        means = [_resampled_means(x, len(x), draws, rng).clip(x.min(), x.max()) for x in samples]
        return central(means[0] - sum(means[1:]), confidence)
    centre, error, freedom = _welch(samples)
    if not error or not any(map(np.ptp, samples)):
        centre = float(samples[0][0] - sum(values[0] for values in samples[1:]))
        return centre, centre
    margin = error * float(stdtrit(freedom, (1 + confidence) / 2))
    return centre - margin, centre + margin


def accuracy_interval(scores: ArrayLike) -> tuple[float, float]:
    """`mean_interval` of shares, cut off at 0 and 1."""
    low, high = np.clip(mean_interval(scores), 0, 1).tolist()
    return low, high


def vote_interval(value: float, resampled: NDArray[np.float64], seeds: int) -> tuple[float, float]:
    """A 95% interval for what a vote of this many `seeds` scores on average, when ours has `value`.

    `resampled` is the same quantity for the seeds drawn again with replacement. Such a draw has
    only about 63% as many different voters, so it scores lower, and its percentiles would lie
    too low. Only its spread is used, as the standard error in Student's interval.
    """
    from scipy.special import stdtrit

    margin = float(np.std(resampled, ddof=1) * stdtrit(seeds - 1, 0.975))
    return value - margin, value + margin


def expected_best(scores: ArrayLike, k: int) -> float:
    """The expected maximum of `k` draws from `scores`, with replacement.

    The best of k is at most the i-th smallest of n scores with probability (i / n) ** k.

    >>> cg.expected_best([0, 1], k=2)
    0.75
    """
    ranked = np.sort(_checked(scores))
    _check_count("k", k)
    at_most = (np.arange(len(ranked) + 1) / len(ranked)) ** k
    return float(np.diff(at_most) @ ranked)


def flip_rate(a: ArrayLike, b: ArrayLike, k: int, *, draws: int = 20_000, seed: int = 0) -> float:
    """How often the means of `k` scores of `a` and of `b` order them against their full means.

    They are drawn with replacement, `draws` times, from `seed`. A tied draw is not a flip. If the
    full means are equal there is no order to flip, and the result is nan.

    >>> round(cg.flip_rate([0, 1], [0.4], k=1), 1)
    0.5
    """
    first, second, rng = _checked(a), _checked(b), np.random.default_rng(seed)
    _check_count("k", k)
    gaps = _resampled_means(first, k, draws, rng) - _resampled_means(second, k, draws, rng)
    gap = first.mean() - second.mean()
    return float(np.mean(gaps * np.sign(gap) < -_TIE)) if abs(gap) > _TIE else math.nan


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


def _check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise InputError(f"confidence must lie between 0 and 1, not {confidence}")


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
    _check_confidence(confidence)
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
