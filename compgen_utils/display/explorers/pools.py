"""A `Pool` in the compact form that `js/pool.js` reads."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from compgen_utils.analysis.ensembles import Tallies, tally
from compgen_utils.analysis.pool import Pool
from compgen_utils.data.grammar import interpret
from compgen_utils.display.style import short
from compgen_utils.errors import InputError

SAMPLE = 300  # test commands whose every answer a page holds
_SCAN_ACTIONS = {*interpret("walk left and look right"), *interpret("run and jump")}
_MOST_ACTIONS = 350_000  # in the right answers that a page can look up; SCAN has 320,000


class HasPool(Protocol):
    """A stored run, or anything else that can give its predictions."""

    def pool(self) -> Pool: ...


def as_pool(source: object) -> Pool:
    """`source` itself or the result of its `pool()`, checked to have something to show."""
    method = getattr(source, "pool", None)
    pool = method() if callable(method) else source
    if not isinstance(pool, Pool):
        raise InputError(
            f"expected a Pool or a run with a pool() method, not {type(pool).__name__}"
        )
    for name in ("seeds", "steps", "commands"):
        if not len(getattr(pool, name)):
            raise InputError(f"the pool {pool.label!r} has no {name}")
    if not np.isfinite(pool.accuracy).all():
        seed, at = np.argwhere(~np.isfinite(pool.accuracy))[0]
        raise InputError(f"seed {pool.seeds[seed]} has no accuracy at step {pool.steps[at]}")
    return pool


def pool_data(pool: Pool) -> dict[str, object]:
    """Everything in `pool`, with each command's answers numbered on their own.

    A command gets at most a few hundred of the pool's tens of thousands of answers, so these
    numbers mostly fit a byte. They keep the pool's order, which breaks ties in a vote. "gaps" leads
    back to the pool's ids: it holds the differences between those that a command uses.
    """
    gaps, truth, predictions = [], [], []
    for row, right in enumerate(pool.truth):
        given = pool.predictions[:, :, row]  # (seeds, checkpoints)
        used = np.union1d(given, right)
        gaps.append(np.diff(used, prepend=0))
        truth.append(np.searchsorted(used, right))
        predictions.append(np.searchsorted(used, given))
    return {
        "seeds": [str(seed) for seed in pool.seeds],  # JavaScript would round a 64-bit seed
        "steps": pool.steps,
        "testSize": pool.test_size,
        "accuracy": pool.accuracy,
        "trainAccuracy": pool.train_accuracy,
        "commands": pool.commands,
        "choices": np.array([len(used) for used in gaps]),  # (commands,)
        "gaps": np.concatenate(gaps),
        "truth": np.array(truth),  # (commands,)
        "predictions": np.array(predictions),  # (commands, seeds, checkpoints)
        "answers": _compress_answers(pool.answers),
    }


def tally_data(pool: Pool, known: Tallies | None) -> dict[str, object]:
    """The `known` tallies, or else those of as many of the pool's commands as fit a page."""
    if known is None:
        length = np.mean([len(pool.answers[right].split()) + 1 for right in pool.truth])
        known = tally(pool.sample(int(_MOST_ACTIONS / length)))
    return known._asdict() | {
        "answers": _compress_answers(known.answers),
        "width": known.ids.shape[1],
        "voters": [pool.accuracy.size, len(pool.seeds)],
    }


def _compress_answers(answers: Sequence[str]) -> dict[str, object]:
    """Each answer as the number of actions it shares with the one before, and the rest."""
    actions: dict[str, int] = {}
    shared, lengths, rest = [], [], []
    previous: list[int] = []
    for answer in answers:
        current = [actions.setdefault(action, len(actions)) for action in answer.split()]
        same, most = 0, min(len(current), len(previous))
        while same < most and current[same] == previous[same]:
            same += 1
        shared.append(same)
        lengths.append(len(current))
        rest.extend(current[same:])
        previous = current
    return {
        "actions": list(map(short, actions) if actions.keys() <= _SCAN_ACTIONS else actions),
        "shared": np.array(shared, np.int64),
        "lengths": np.array(lengths, np.int64),
        "rest": np.array(rest, np.int64),
    }
