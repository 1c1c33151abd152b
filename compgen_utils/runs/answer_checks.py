"""Scores for each checkpoint of a pool, as (seeds, checkpoints), from its answers alone.

Nothing here reads a pool's `truth` or `accuracy`, or depends on what a token is called.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.seq2seq.corpus import Tokens

Mask = NDArray[np.bool_]
Check = Callable[[Tokens, Tokens], bool]  # of a command and an answer to it


def check_answers(pool: Pool, check: Check) -> Mask:
    """Which answers pass `check(command, answer)`, as (seeds, checkpoints, commands) of `pool`.

    >>> cg.check_answers(run.pool(), lambda command, answer: len(answer) > 1).shape
    (2, 2, 4)
    """
    answers = [tuple(text.split()) for text in pool.answers]
    found = np.empty(pool.predictions.shape, bool)
    for row, text in enumerate(pool.commands):
        command, given = tuple(text.split()), pool.predictions[:, :, row]
        ids, places = np.unique(given, return_inverse=True)
        verdicts = np.array([check(command, answers[answer]) for answer in ids], bool)
        found[:, :, row] = verdicts[places.reshape(given.shape)]
    return found


def share(passed: Mask) -> Scores:
    return np.asarray(passed.mean(axis=2))


def coverage_check(lexicon: dict[str, set[str]]) -> Check:
    """Whether an answer has the actions of its command's words, and those of no other word."""
    tied = set().union(*lexicon.values())
    return lambda command, answer: (
        tied.intersection(answer) == {a for word in command for a in lexicon.get(word, ())}
    )


def agreement_among(pool: Pool, voting: Mask) -> Scores:
    """How often each checkpoint gives the answer that most checkpoints of the `pool` give.

    Only answers marked in `voting`, (seeds, checkpoints, commands), count and can win. Tied
    winners share the credit, since breaking a tie by the alphabet would depend on their names.

    >>> pool = run.pool()
    >>> cg.agreement_among(pool, voting=pool.predictions > 0).shape
    (2, 2)
    """
    credit = np.zeros(voting.shape[:2])
    for row in range(len(pool.commands)):
        given, counted = pool.predictions[:, :, row], voting[:, :, row]
        ids, votes = np.unique(given[counted], return_counts=True)
        if len(ids):
            winners = ids[votes == votes.max()]
            credit += (np.isin(given, winners) & counted) / len(winners)
    return credit / len(pool.commands)


def steadiness(pool: Pool) -> Scores:
    """How often a checkpoint answers as its seed's neighbouring checkpoints do."""
    same = (pool.predictions[:, 1:] == pool.predictions[:, :-1]).mean(axis=2)
    padded = np.pad(same, ((0, 0), (1, 1)), mode="edge")
    return np.asarray((padded[:, 1:] + padded[:, :-1]) / 2)
