"""The criteria that score each checkpoint, as (seeds, checkpoints), and the evidence they read.

None reads a pool's `truth` or `accuracy`, or depends on what a token is called. `CRITERIA`, at the
end, lists them. Those that run the model are measured in `probes.py`.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.data.examples import Example
from compgen_utils.errors import InputError
from compgen_utils.progress import with_progress
from compgen_utils.runs.probes import (
    Measurement,
    NotApplicableError,
    Probes,
    parameters,
    weight_norm,
)
from compgen_utils.runs.run import Run
from compgen_utils.seq2seq.corpus import Tokens
from compgen_utils.seq2seq.engines import Weights
from compgen_utils.seq2seq.word_classes import pseudo_labels, tied_actions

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


class AnswerEvidence:
    """What criteria that read answers see. `alive` is false once a seed has diverged."""

    def __init__(self, pool: Pool, train: Sequence[Example], alive: Mask | None = None) -> None:
        self.pool, self.train = pool, train
        self.alive = np.ones(pool.accuracy.shape, bool) if alive is None else alive

    @cached_property
    def commands(self) -> list[Tokens]:
        return [tuple(text.split()) for text in self.pool.commands]

    @cached_property
    def labels(self) -> dict[Tokens, Tokens]:
        return pseudo_labels(self.train, self.commands)

    @cached_property
    def lexicon(self) -> dict[str, set[str]]:
        return tied_actions(self.train)

    @property
    def voting(self) -> Mask:
        return np.broadcast_to(self.alive[:, :, None], self.pool.predictions.shape)

    @property
    def covered(self) -> Mask:
        return check_answers(self.pool, coverage_check(self.lexicon))


class RunEvidence(AnswerEvidence):
    """A whole run. Each part is read once, and only if a criterion asks for it."""

    def __init__(self, run: Run, validation: Sequence[Example] = ()) -> None:
        self.run, self.seeds, self.validation, failed = run, run.seeds, validation, run.diverged
        ends = np.array([failed.get(seed, np.inf) for seed in self.seeds])
        self.alive = np.array(run.steps) < ends[:, None]  # (seeds, checkpoints)
        if not self.alive.any():
            raise InputError(f"every seed in {run.folder} diverged before its first checkpoint")

    @cached_property
    def pool(self) -> Pool:  # type: ignore[override]
        return self.run.pool()

    @cached_property
    def train(self) -> Sequence[Example]:  # type: ignore[override]
        return self.run.split.train

    @cached_property
    def commands(self) -> list[Tokens]:
        return [example.command for example in self.run.split.test]

    def of_each(self, measure: Callable[[Weights], float]) -> Scores:
        values = np.full(self.alive.shape, np.nan)
        for row, column in with_progress(np.argwhere(self.alive), "checkpoints measured"):
            values[row, column] = measure(self.run.weights(self.seeds[row], self.run.steps[column]))
        return values


def _probed(measurement: Measurement) -> Callable[[RunEvidence], Scores]:
    def compute(evidence: RunEvidence) -> Scores:
        held_out = evidence.validation or evidence.run.split.dev
        probes, engine = Probes(evidence.train, evidence.commands, held_out), evidence.run.engine()
        return evidence.of_each(lambda weights: measurement(probes, engine, weights))

    return compute


def _stored_curve(name: str) -> Callable[[RunEvidence], Scores]:
    return lambda evidence: evidence.run.curve(name)


def _validation_accuracy(evidence: RunEvidence) -> Scores:
    if not evidence.validation and evidence.run.has_dev:  # which training has scored already
        return evidence.run.curve("dev_accuracy")
    return _probed(Probes.validation_accuracy)(evidence)


def _weight_norm(evidence: RunEvidence) -> Scores:
    parameters(evidence.run.weights())  # refuses a model that has none
    return evidence.of_each(weight_norm)


def _attention_entropy(evidence: RunEvidence) -> Scores:
    if not np.nan_to_num(values := evidence.run.curve("attention_entropy")).any():
        raise NotApplicableError("this model reports no attention")
    return values


def _steadiness(evidence: AnswerEvidence) -> Scores:
    if len(evidence.pool.steps) < 2:
        raise NotApplicableError("it needs two checkpoints or more")
    return steadiness(evidence.pool)


def _agreement(evidence: AnswerEvidence) -> Scores:
    pool = evidence.pool
    if len(pool.seeds) < 2:
        raise NotApplicableError("it needs two seeds or more")
    steps = np.eye(len(pool.steps), dtype=bool)[:, None, :, None]
    return np.asarray(sum(agreement_among(pool, evidence.voting & x) for x in steps))


def _cumulative_agreement(evidence: AnswerEvidence) -> Scores:
    return agreement_among(evidence.pool, evidence.voting)


def _coverage(evidence: AnswerEvidence) -> Scores:
    if not evidence.lexicon:
        raise NotApplicableError("no training word always comes with one action")
    return share(evidence.covered)


def _checked_agreement(evidence: AnswerEvidence) -> Scores:
    return agreement_among(evidence.pool, evidence.voting & evidence.covered)


def _pseudo_accuracy(evidence: AnswerEvidence) -> Scores:
    if not (labels := evidence.labels):
        raise NotApplicableError("no swap turns a test command into a training command")
    labelled = evidence.pool.take(np.flatnonzero([x in labels for x in evidence.commands]))
    return share(check_answers(labelled, lambda x, y: labels[x] == y))


class Criterion(NamedTuple):
    compute: Callable[[Any], Scores]  # from the evidence to (seeds, checkpoints)
    source: str  # "training" keeps it, or it is measured on the "answers" or on the "weights"
    sign: int  # 1 if more is better, -1 if less is
    assumes: str  # all that it reads or takes for granted
    builds_labels: bool = False


_TRAIN, _COMMANDS, _HELD_OUT = "training file", "test commands", "held-out examples"
_ALL_SEEDS, _SWAPS = f"{_COMMANDS}, all seeds", f"{_TRAIN}, {_COMMANDS}, that swaps are symmetries"
_TIED = "that words keep their actions"

CRITERIA = {
    "train_loss": Criterion(_probed(Probes.train_loss), "weights", -1, _TRAIN),
    "train_accuracy": Criterion(_stored_curve("train_accuracy"), "training", 1, _TRAIN),
    "validation_loss": Criterion(_probed(Probes.validation_loss), "weights", -1, _HELD_OUT),
    "validation_accuracy": Criterion(_validation_accuracy, "weights", 1, _HELD_OUT),
    "weight_norm": Criterion(_weight_norm, "weights", -1, "the weights alone"),
    "sharpness": Criterion(_probed(Probes.sharpness), "weights", -1, _TRAIN),
    "log_probability": Criterion(_stored_curve("log_probability"), "training", 1, _COMMANDS),
    "attention_entropy": Criterion(_attention_entropy, "training", -1, _COMMANDS),
    "steadiness": Criterion(_steadiness, "answers", 1, _COMMANDS),
    "agreement": Criterion(_agreement, "answers", 1, _ALL_SEEDS),
    "cumulative_agreement": Criterion(_cumulative_agreement, "answers", 1, _ALL_SEEDS),
    "coverage": Criterion(_coverage, "answers", 1, f"{_TRAIN}, {_COMMANDS}, {_TIED}"),
    "checked_agreement": Criterion(
        _checked_agreement, "answers", 1, f"{_TRAIN}, {_ALL_SEEDS}, {_TIED}"
    ),
    # On a new verb the swapped command is a training command, whose answer the model has learned.
    "consistency": Criterion(_probed(Probes.consistency), "weights", 1, _SWAPS, True),
    "pseudo_accuracy": Criterion(_pseudo_accuracy, "answers", 1, _SWAPS, True),
}
