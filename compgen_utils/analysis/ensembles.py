"""Votes among seeds. Every share here is taken over the commands that the pool holds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compgen_utils.analysis.pool import Pool
from compgen_utils.errors import InputError

_BALLOTS_AT_ONCE = 1 << 18  # keeps the working arrays at a few megabytes
_LEADERS = 3


class Tallies(NamedTuple):
    """Each command's three leading answers, and then its right one, with their votes.

    The arrays are (2, 4, commands): for every checkpoint voting, and for the last alone.
    """

    commands: tuple[str, ...]
    answers: tuple[str, ...]
    ids: NDArray[np.intp]  # into `answers`
    counts: NDArray[np.intp]


def vote(predictions: ArrayLike) -> tuple[NDArray[np.integer], NDArray[np.intp]]:
    """The most common answer id for each command, and how many voters gave it.

    `predictions` is (voters, commands) and both results are (commands,). A tie goes to the
    smallest id. In a `Pool` that is the answer with the fewest actions, then the first in the
    alphabet, so the rule never sees the label.
    """
    ballots = np.asarray(predictions)
    if ballots.ndim != 2 or not len(ballots):
        raise InputError(
            f"predictions must be (voters, commands) with at least one voter, not {ballots.shape}"
        )
    if not np.issubdtype(ballots.dtype, np.integer):
        raise InputError(f"predictions must be integer answer ids, not {ballots.dtype}")
    size, commands = ballots.shape
    winner, votes = np.empty(commands, ballots.dtype), np.empty(commands, np.intp)
    position = np.arange(size, dtype=np.int32)
    width = max(1, _BALLOTS_AT_ONCE // size)
    for start in range(0, commands, width):
        block = slice(start, start + width)
        # Sorting puts equal answers in runs, at a cost that does not depend on the largest id.
        ranked = ballots[:, block].T.copy()  # (commands, voters)
        ranked.sort(axis=1)
        run_start = np.zeros(ranked.shape, np.int32)
        run_start[:, 1:] = (ranked[:, 1:] != ranked[:, :-1]) * position[1:]
        tally = position + 1 - np.maximum.accumulate(run_start, axis=1)
        best = np.arange(len(ranked)), tally.argmax(axis=1)
        winner[block], votes[block] = ranked[best], tally[best]
    return winner, votes


def voters(
    pool: Pool, checkpoint: int, size: int | None = None, cumulative: bool = False
) -> NDArray[np.int32]:
    """The answers of the first `size` seeds (default: all), as (voters, commands).

    `checkpoint` indexes `pool.steps`, so -1 is the last. With `cumulative`, each seed also
    votes once for every earlier checkpoint.
    """
    if size is not None:
        _check_size(pool, size)
    count = len(pool.steps)
    if not -count <= checkpoint < count:
        raise InputError(f"checkpoint {checkpoint} is not an index into the steps {pool.steps}")
    last = checkpoint % count
    chosen = pool.predictions[:size, 0 if cumulative else last : last + 1]
    seeds, checkpoints, commands = chosen.shape
    return chosen.reshape(seeds * checkpoints, commands)


def tally(pool: Pool) -> Tallies:
    """Where fewer than three answers were given, the right one fills in with no votes."""
    ids = np.tile(pool.truth, (2, _LEADERS + 1, 1))
    counts = np.zeros(ids.shape, np.intp)
    for kind, cumulative in enumerate((True, False)):
        ballots = voters(pool, -1, cumulative=cumulative)
        counts[kind, -1] = (ballots == pool.truth).sum(axis=0)
        for row, cast in enumerate(ballots.T):
            given, votes = np.unique(cast, return_counts=True)
            top = np.argsort(-votes, kind="stable")[:_LEADERS]
            ids[kind, : len(top), row], counts[kind, : len(top), row] = given[top], votes[top]
    used = np.unique(ids)
    answers = tuple(pool.answers[each] for each in used)
    return Tallies(pool.commands, answers, np.searchsorted(used, ids), counts)


def ensemble_accuracy(pool: Pool, cumulative: bool = False) -> NDArray[np.float64]:
    """The accuracy of the vote of all seeds, as (checkpoints,)."""
    ballots = (voters(pool, at, cumulative=cumulative) for at in range(len(pool.steps)))
    return np.array([_accuracy(pool, cast) for cast in ballots])


def agreement(pool: Pool) -> NDArray[np.float64]:
    """How often each seed gives its checkpoint's winning answer, as (seeds, checkpoints).

    It needs no labels. A seed's own answer counts towards the vote.
    """
    ballots = (voters(pool, at) for at in range(len(pool.steps)))
    return np.stack([(cast == vote(cast)[0]).mean(axis=1) for cast in ballots], axis=1)


def accuracy_by_size(pool: Pool, sizes: Sequence[int], draws: int = 20) -> NDArray[np.float64]:
    """The accuracy of votes among random subsets of the seeds at the end, as (sizes, draws).

    Each draw shuffles the seeds once and takes the first `size` of them, so within a draw a
    larger ensemble contains the smaller ones.
    """
    for size in sizes:
        _check_size(pool, size)
    last, rng = voters(pool, -1), np.random.default_rng(0)
    orders = [rng.permutation(len(pool.seeds)) for _ in range(draws)]
    accuracy = np.empty((len(sizes), draws))
    for row, size in enumerate(sizes):
        distinct = orders if size < len(pool.seeds) else orders[:1]  # all seeds: a single subset
        accuracy[row] = [_accuracy(pool, last[order[:size]]) for order in distinct]
    return accuracy


def _check_size(pool: Pool, size: int) -> None:
    if not 1 <= size <= len(pool.seeds):
        raise InputError(f"an ensemble has from 1 to {len(pool.seeds)} seeds here, not {size}")


def _accuracy(pool: Pool, ballots: NDArray[np.int32]) -> float:
    return float(np.mean(vote(ballots)[0] == pool.truth))
