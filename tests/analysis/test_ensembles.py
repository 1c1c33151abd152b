"""Votes against a plain count with `Counter`."""

import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from compgen_utils.analysis.ensembles import (
    accuracy_by_size,
    agreement,
    ensemble_accuracy,
    vote,
    voters,
)
from compgen_utils.analysis.pool import Pool
from compgen_utils.errors import InputError

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
ballots = arrays(
    np.int32,
    array_shapes(min_dims=2, max_dims=2, max_side=9),
    elements=st.sampled_from([0, 1, 2, 7, 5_000_000]),
)


def counted(column):
    return min(Counter(column.tolist()).items(), key=lambda item: (-item[1], item[0]))


def counted_accuracy(pool, seeds, checkpoints):
    cast = np.array([pool.predictions[seed, at] for seed in seeds for at in checkpoints])
    return np.mean([counted(cast[:, row])[0] == right for row, right in enumerate(pool.truth)])


@pytest.fixture(scope="module")
def pool():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=80, dtype=np.int32)
    guesses = rng.integers(4, size=(5, 3, 80), dtype=np.int32)
    predictions = np.where(rng.random(guesses.shape) < 0.25, truth, guesses)
    accuracy = (predictions == truth).mean(axis=2)
    return Pool(
        label="synthetic",
        model="luong",
        seeds=(0, 1, 2, 3, 9),
        steps=(10, 20, 30),
        test_size=80,
        accuracy=accuracy,
        train_accuracy=np.ones_like(accuracy),
        commands=tuple(f"command {row}" for row in range(80)),
        answers=("A", "B", "A A", "A B"),
        truth=truth,
        predictions=predictions,
    )


@quick
@given(ballots)
def test_vote_matches_a_count_and_leaves_its_input_alone(predictions):
    before = predictions.copy()
    winner, votes = vote(predictions)
    assert list(zip(winner, votes, strict=True)) == [counted(column) for column in before.T]
    assert np.array_equal(predictions, before)


@quick
@given(ballots, st.randoms(use_true_random=False))
def test_the_order_of_voters_does_not_matter(predictions, random):
    order = random.sample(range(len(predictions)), len(predictions))
    assert np.array_equal(vote(predictions[order]), vote(predictions))


def test_a_tie_goes_to_the_smallest_id():
    winner, votes = vote([[9, 4], [3, 8], [9, 6], [3, 5]])
    assert (winner.tolist(), votes.tolist()) == ([3, 4], [2, 1])


def test_a_thousand_voters_on_a_whole_test_set_need_little_memory():
    predictions = np.random.default_rng(0).integers(40, size=(1000, 7706), dtype=np.int32) * 10**5
    tracemalloc.start()
    winner, votes = vote(predictions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < predictions.nbytes / 2
    for row in [*range(0, 7706, 131), 7705]:
        assert (winner[row], votes[row]) == counted(predictions[:, row])


def test_voters_are_the_first_seeds_at_the_chosen_checkpoints(pool):
    assert np.array_equal(voters(pool, -1), pool.predictions[:, 2])
    assert np.array_equal(voters(pool, 1, size=2), pool.predictions[:2, 1])
    expected = [pool.predictions[seed, at] for seed in (0, 1) for at in (0, 1)]
    assert np.array_equal(voters(pool, -2, size=2, cumulative=True), expected)


def test_ensemble_accuracy_matches_a_count(pool):
    alone = [counted_accuracy(pool, range(5), [at]) for at in range(3)]
    so_far = [counted_accuracy(pool, range(5), range(at + 1)) for at in range(3)]
    assert alone != so_far
    assert ensemble_accuracy(pool).tolist() == alone
    assert ensemble_accuracy(pool, cumulative=True).tolist() == so_far


def test_agreement_matches_a_count(pool):
    shares = agreement(pool)
    assert shares.shape == (5, 3)
    for seed, at in np.ndindex(5, 3):
        winners = [counted(column)[0] for column in pool.predictions[:, at].T]
        assert shares[seed, at] == np.mean(pool.predictions[seed, at] == winners)


def test_accuracy_by_size_draws_every_subset_and_nothing_else(pool):
    sizes = [1, 3, 5]
    accuracy = accuracy_by_size(pool, sizes, draws=100)
    assert accuracy.shape == (3, 100)
    for size, drawn in zip(sizes, accuracy, strict=True):
        subsets = combinations(range(5), size)
        assert set(drawn) == {counted_accuracy(pool, seeds, [2]) for seeds in subsets}


def test_accuracy_by_size_does_not_depend_on_the_other_sizes(pool):
    assert np.array_equal(accuracy_by_size(pool, [2]), accuracy_by_size(pool, [1, 2])[1:])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda pool: vote([1, 2]), "voters, commands"),
        (lambda pool: vote(np.empty((0, 3), int)), "at least one voter"),
        (lambda pool: vote([[0.5]]), "integer"),
        (lambda pool: voters(pool, 30), "checkpoint 30"),
        (lambda pool: voters(pool, -4), "checkpoint -4"),
        (lambda pool: voters(pool, 0, size=0), "1 to 5 seeds"),
        (lambda pool: accuracy_by_size(pool, [6]), "1 to 5 seeds"),
    ],
)
def test_bad_input_is_named(pool, call, cause):
    with pytest.raises(InputError, match=cause):
        call(pool)
