"""Picking a seed and a checkpoint of a run without its test actions."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from compgen_utils.errors import InputError, unknown
from compgen_utils.scan import Example
from compgen_utils.seeds import answer_criteria as answers
from compgen_utils.seeds import store
from compgen_utils.seeds.answer_criteria import Mask
from compgen_utils.seeds.criteria import Criteria, weight_norm
from compgen_utils.seeds.pool import Pool, Scores
from compgen_utils.seeds.regret import pick
from compgen_utils.seeds.run import Run
from compgen_utils.seq2seq.corpus import Tokens
from compgen_utils.seq2seq.weights import Weights

__all__ = ["CRITERIA", "Choice", "measure", "select"]


class Criterion(NamedTuple):
    source: str  # "training" keeps it, or it is measured on the "answers" or on the "weights"
    sign: int  # 1 if more is better, -1 if less is
    told: str
    builds_labels: bool = False


_TRAIN, _COMMANDS, _HELD_OUT = "training file", "test commands", "held-out examples"
_CROWD, _SWAPS = f"{_COMMANDS}, all seeds", f"{_TRAIN}, {_COMMANDS}, that swaps are symmetries"
_TIED = "that words keep their actions"

CRITERIA = {
    "train_loss": Criterion("weights", -1, _TRAIN),
    "train_accuracy": Criterion("training", 1, _TRAIN),
    "validation_loss": Criterion("weights", -1, _HELD_OUT),
    "validation_accuracy": Criterion("weights", 1, _HELD_OUT),
    "weight_norm": Criterion("weights", -1, "the weights alone"),
    "sharpness": Criterion("weights", -1, _TRAIN),
    "log_probability": Criterion("training", 1, _COMMANDS),
    "attention_entropy": Criterion("training", -1, _COMMANDS),
    "steadiness": Criterion("answers", 1, _COMMANDS),
    "agreement": Criterion("answers", 1, _CROWD),
    "cumulative_agreement": Criterion("answers", 1, _CROWD),
    "coverage": Criterion("answers", 1, f"{_TRAIN}, {_COMMANDS}, {_TIED}"),
    "checked_agreement": Criterion("answers", 1, f"{_TRAIN}, {_CROWD}, {_TIED}"),
    # On a new verb the swapped command is a training command, whose answer the model has learned.
    "consistency": Criterion("weights", 1, _SWAPS, builds_labels=True),
    "pseudo_accuracy": Criterion("answers", 1, _SWAPS, builds_labels=True),
}

# Each class's lowest mean regret on the rehearsal, `withheld_run`, which has no `jump` in it.
BEST_WITH_LABELS, BEST_WITHOUT_LABELS = "pseudo_accuracy", "checked_agreement"
_LEAST_LABELLED = 0.5  # fewer labels than this share of the test commands may not speak for it


class NotApplicableError(InputError):
    """A criterion needs something that this run lacks."""


class Choice(NamedTuple):
    """What `compgen select --json` prints."""

    seed: int
    step: int
    criterion: str
    value: float
    told: str
    builds_labels: bool
    tied: int  # checkpoints with this value, the chosen one among them
    passed_over: dict[str, str]  # better criteria, with the reasons that they do not apply


def _commands(pool: Pool) -> list[Tokens]:
    return [tuple(text.split()) for text in pool.commands]


def _pseudo_accuracy(pool: Pool, labels: dict[Tokens, Tokens]) -> Scores:
    if not labels:
        raise NotApplicableError("no swap turns a test command into a training command")
    labelled = pool.take(np.flatnonzero([command in labels for command in _commands(pool)]))
    return answers.share(answers.check_answers(labelled, lambda c, given: labels[c] == given))


def from_answers(
    name: str, pool: Pool, train: Sequence[Example], alive: Mask | None = None
) -> Scores:
    """A criterion whose source is "answers". Only checkpoints that are `alive` vote."""
    voting = np.ones(pool.predictions.shape, bool)
    if alive is not None:
        voting &= alive[:, :, None]
    if name == "pseudo_accuracy":
        return _pseudo_accuracy(pool, answers.pseudo_labels(train, _commands(pool)))
    if name == "steadiness":
        if len(pool.steps) < 2:
            raise NotApplicableError("it needs two checkpoints or more")
        return answers.steadiness(pool)
    if name == "agreement":
        if len(pool.seeds) < 2:
            raise NotApplicableError("it needs two seeds or more")
        columns = np.eye(len(pool.steps), dtype=bool)[:, None, :, None]
        each_step = [answers.agreement_among(pool, voting & each) for each in columns]
        return np.asarray(np.sum(each_step, axis=0))
    if name != "cumulative_agreement":
        lexicon = answers.tied_actions(train)
        covered = answers.check_answers(pool, answers.coverage_check(lexicon))
        if name == "coverage":
            if not lexicon:
                raise NotApplicableError("no training word always comes with one action")
            return answers.share(covered)
        voting &= covered
    return answers.agreement_among(pool, voting)


def measure(run: Run, criterion: str, *, validation: Sequence[Example] = ()) -> Scores:
    """One of `CRITERIA` for each checkpoint, as (seeds, checkpoints); nan once a seed diverges."""
    return _Evidence(run, validation).measure(criterion)


def select(run: Run, criterion: str | None = None, *, validation: Sequence[Example] = ()) -> Choice:
    """The run's best checkpoint by `criterion`, or by the best criterion that applies to it.

    A tie goes to the later checkpoint, then to the lower seed. A diverged seed's checkpoints
    neither vote nor win from the step at which it failed.
    """
    evidence, passed_over = _Evidence(run, validation), {}
    if criterion is None:
        for criterion in (BEST_WITH_LABELS, BEST_WITHOUT_LABELS):
            if not (reason := evidence.objection(criterion)):
                break
            passed_over[criterion] = reason
        else:
            criterion = "train_accuracy"
    values, (_, sign, told, builds_labels) = evidence.measure(criterion), CRITERIA[criterion]
    row, column = pick(sign * values)
    tied = int((values.round(12) == values[row, column].round(12)).sum())
    seed, step, value = evidence.seeds[row], run.steps[column], float(values[row, column])
    return Choice(seed, step, criterion, value, told, builds_labels, tied, passed_over)


class _Evidence:
    """A run as the criteria see it. Each part is read once, and only if it is needed."""

    def __init__(self, run: Run, validation: Sequence[Example]) -> None:
        self.run, self.validation, self._measured = run, validation, dict[str, Scores]()
        failed, self.seeds = run.diverged, run.seeds
        ends = np.array([failed.get(seed, np.inf) for seed in self.seeds])
        self.alive = np.array(run.steps) < ends[:, None]  # (seeds, checkpoints)
        if not self.alive.any():
            raise InputError(f"every seed in {run.folder} diverged before its first checkpoint")

    @cached_property
    def pool(self) -> Pool:
        return self.run.pool()

    @cached_property
    def commands(self) -> set[Tokens]:
        return {example.command for example in self.run.split.test}

    @cached_property
    def labels(self) -> dict[Tokens, Tokens]:
        return answers.pseudo_labels(self.run.split.train, self.commands)

    def measure(self, name: str) -> Scores:
        if name not in CRITERIA:
            raise unknown("criterion", name, CRITERIA)
        if name not in self._measured:
            try:
                values = self._values(name)
                if not np.isfinite(values[self.alive]).any():
                    raise NotApplicableError("this model gives no number for it")
            except NotApplicableError as error:
                raise NotApplicableError(
                    f"{name} does not apply to {self.run.folder}: {error}"
                ) from None
            self._measured[name] = np.where(self.alive & np.isfinite(values), values, np.nan)
        return self._measured[name]

    def objection(self, name: str) -> str | None:
        """Why the criterion should not be this run's default, if it should not."""
        if name == "pseudo_accuracy":
            count, size = len(self.labels), len(self.commands)
            if count < _LEAST_LABELLED * size:
                return f"swaps label {count:,} of the {size:,} test commands, under half"
        values = self.measure(name)[self.alive]
        return "it scores every checkpoint 0" if not values.any() else None

    def _values(self, name: str) -> Scores:
        if name == "pseudo_accuracy":
            return _pseudo_accuracy(self.pool, self.labels)
        if CRITERIA[name].source == "answers":
            return from_answers(name, self.pool, self.run.split.train, self.alive)
        if CRITERIA[name].source == "weights":
            return self._from_weights(name)
        files = (store.result_file(self.run.folder, seed) for seed in self.seeds)
        values = np.stack([store.read_arrays(file)[0][name] for file in files])
        if name == "attention_entropy" and not np.nan_to_num(values).any():
            raise NotApplicableError("this model reports no attention")
        return values

    def _from_weights(self, name: str) -> Scores:
        run, values = self.run, np.full(self.alive.shape, np.nan)
        if name.startswith("validation") and not self.validation:
            raise NotApplicableError("a run holds nothing out; give it examples with --validation")
        if name == "weight_norm":
            measured: Callable[[Weights], float] = weight_norm
        else:
            commands = [example.command for example in run.split.test]
            criteria = Criteria(run.split.train, commands, self.validation)
            if name not in criteria.names:
                raise NotApplicableError("no swap changes a test command")
            measured = partial(criteria.one, name, run.engine())
        for row, column in np.argwhere(self.alive):
            values[row, column] = measured(run.weights(self.seeds[row], run.steps[column]))
        return values
