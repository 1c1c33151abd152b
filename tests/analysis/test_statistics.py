"""Statistics against scipy, enumeration and closed forms."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from compgen_utils.analysis.ensembles import vote
from compgen_utils.analysis.statistics import (
    central,
    difference_interval,
    expected_best,
    flip_rate,
    mean_interval,
    p_value,
    resamples_of,
    sem,
    vote_interval,
)
from compgen_utils.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
scores = st.lists(st.integers(0, 1000).map(lambda right: right / 1000), min_size=2, max_size=6)


@quick
@given(scores)
def test_sem_matches_the_formula_from_pairwise_differences(values):
    n = len(values)
    variance = sum((a - b) ** 2 for a, b in product(values, values)) / (2 * n * (n - 1))
    assert sem(values) == pytest.approx(math.sqrt(variance / n))


def test_one_score_has_no_spread_to_report():
    spreads = [sem([0.3]), *mean_interval([0.3]), *difference_interval([0.3], [0.1, 0.2])]
    assert np.isnan(spreads).all()


def test_equal_scores_give_an_interval_of_no_width():
    assert mean_interval([0.1] * 7) == (0.1, 0.1)
    assert difference_interval([1.0] * 3, [0.25] * 2) == (0.75, 0.75)


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_the_interval_for_coin_flips_has_the_binomial_quantiles(confidence):
    expected = np.array(stats.binom.interval(confidence, 200, 0.3)) / 200
    assert mean_interval([1] * 60 + [0] * 140, confidence, seed=0) == pytest.approx(
        expected, abs=0.0051
    )


def test_difference_interval_matches_scipy():
    rng = np.random.default_rng(1)
    a, b = rng.beta(1, 4, 30), rng.beta(1, 9, 12)
    reference = stats.bootstrap(
        (a, b), lambda a, b, axis: a.mean(axis) - b.mean(axis), method="percentile", rng=rng
    )
    found = difference_interval(a, b, resamples=10_000)
    assert found == pytest.approx(tuple(reference.confidence_interval), abs=0.004)
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert difference_interval(a, b, 0.9) == pytest.approx(tuple(welch.confidence_interval(0.9)))
    assert p_value(a, b) == pytest.approx(welch.pvalue)
    assert mean_interval(a) == pytest.approx(tuple(stats.ttest_1samp(a, 0).confidence_interval()))


@pytest.mark.parametrize("seeds", [3, 5, 10])
@pytest.mark.parametrize("shape", [(20, 20), (2, 8)], ids=["symmetric", "skewed"])
def test_95_percent_intervals_cover_the_truth(seeds, shape):
    rng, mean = np.random.default_rng(0), shape[0] / sum(shape)
    studies = rng.beta(*shape, (2000, 2, seeds))
    means = np.array([mean_interval(a) for a, _ in studies]) - mean
    gaps = np.array([difference_interval(a, (b + mean) / 2) for a, b in studies])  # unequal spread
    for low, high in (means.T, gaps.T):
        assert 0.92 <= np.mean((low <= 0) & (high >= 0)) <= 0.98


@quick
@given(scores)
def test_the_interval_holds_the_mean_and_stays_among_the_scores(values):
    low, high = mean_interval(values, resamples=500)
    assert min(values) <= low <= high <= max(values)
    assert low - 1e-12 <= np.mean(values) <= high + 1e-12


@quick
@given(scores, st.integers(1, 4))
def test_expected_best_matches_enumeration(values, k):
    bests = [max(draw) for draw in product(values, repeat=k)]
    assert expected_best(values, k) == pytest.approx(np.mean(bests))


@pytest.mark.parametrize("k", [1, 2, 3])
def test_flip_rate_matches_enumeration_and_ignores_ties(k):
    a, b = ([Fraction(tenths, 10) for tenths in side] for side in ([0, 1, 3, 9], [1, 2, 3]))
    draws = product(product(a, repeat=k), product(b, repeat=k))
    exact = np.mean([sum(first) < sum(second) for first, second in draws])
    assert flip_rate(a, b, k) == pytest.approx(exact, abs=0.012)
    assert flip_rate(b, a, k) == pytest.approx(exact, abs=0.012)


def test_flip_rate_at_the_extremes():
    assert flip_rate([0.8, 0.9], [0.1, 0.7], 1) == 0
    assert math.isnan(flip_rate([0.1, 0.2, 0.3], [0.3, 0.2, 0.1], 2))


@pytest.mark.parametrize(
    "call",
    [
        mean_interval,
        lambda values, seed: difference_interval(values, values / 2, seed=seed),
        lambda values, seed: flip_rate(values, values * 0.9, 2, seed=seed),
    ],
)
def test_results_depend_on_the_given_seed_and_leave_global_state_alone(call):
    values = np.random.default_rng(0).random(20)
    before = repr(np.random.get_bit_generator().state)
    assert call(values, seed=1) == call(values, seed=1) != call(values, seed=2)
    assert repr(np.random.get_bit_generator().state) == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sem([]), "one number for each seed"),
        (lambda: sem([[0.1, 0.2]]), r"shape \(1, 2\)"),
        (lambda: sem(["high"]), "numbers"),
        (lambda: mean_interval([0.1, math.nan]), "index 1 is nan"),
        (lambda: mean_interval([0.1, 0.2], 95), "confidence"),
        (lambda: mean_interval([0.1, 0.2], resamples=0), "draws"),
        (lambda: expected_best([0.1], 0), "k must"),
        (lambda: flip_rate([0.1], [0.2], 1.5), "k must"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("seeds", [10, 30, 100])
def test_a_vote_s_interval_covers_its_mean_where_percentiles_do_not(seeds):
    """Seeds differ in skill and in their liking for one shared error. Other errors scatter."""
    rng, commands = np.random.default_rng(0), 120
    ease = rng.normal(-2, 1, commands)

    def study():
        right = rng.random((seeds, commands)) < special.expit(ease + rng.normal(0, 1, (seeds, 1)))
        shared = rng.random((seeds, commands)) < rng.beta(1, 8, (seeds, 1))
        return np.where(right, 30, np.where(shared, 0, rng.integers(1, 30, (seeds, commands))))

    def accuracy(ballots):
        return np.mean(vote(ballots)[0] == 30)

    truth, covered = np.mean([accuracy(study()) for _ in range(500)]), []
    for _ in range(200):
        ballots = study()
        resampled = [accuracy(ballots[rows]) for rows in resamples_of(seeds, 40, rng)]
        intervals = vote_interval(accuracy(ballots), resampled, seeds), central(resampled)
        covered.append([low <= truth <= high for low, high in intervals])
    ours, percentiles = np.mean(covered, axis=0)
    assert 0.92 <= ours < 1
    assert percentiles < ours
