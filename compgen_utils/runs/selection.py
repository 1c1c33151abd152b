"""Picking a seed and a checkpoint of a run without its test actions."""

import warnings
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from compgen_utils.analysis.pool import Scores
from compgen_utils.analysis.regret import pick
from compgen_utils.data.examples import Example
from compgen_utils.errors import InputWarning, unknown
from compgen_utils.runs.audit import check_held_out
from compgen_utils.runs.criteria import CRITERIA, RunEvidence
from compgen_utils.runs.probes import NotApplicableError
from compgen_utils.runs.run import Run, check_runs, unfinished_note

# Of the criteria that build pseudo-labels and of those that do not, these have the lowest mean
# regret on the development split `withheld_run`, which has no `jump` in it.
BEST_WITH_LABELS, BEST_WITHOUT_LABELS = "pseudo_accuracy", "checked_agreement"
_LEAST_LABELLED = 0.5  # pseudo-labels for less of the test set than this may not represent it


class Choice(NamedTuple):
    """A checkpoint, and why it was chosen. The fields are keys of `compgen select --json`."""

    seed: int
    step: int
    criterion: str
    value: float
    told: str  # what the criterion reads or assumes
    builds_labels: bool
    tied: int  # checkpoints with this value, the chosen one among them
    passed_over: dict[str, str]  # better criteria, with the reasons that they do not apply


def _evidence(run: Run, criterion: str | None, validation: Sequence[Example]) -> RunEvidence:
    """What a criterion may read, which is never a test example."""
    check_runs(run)
    if validation:
        check_held_out(validation, run.split.test, "the validation set")
    elif run.has_dev and (criterion is None or str(criterion).startswith("validation")):
        check_held_out(run.split.dev, run.split.test, f"the dev set of {run.folder}")
    return RunEvidence(run, validation)


def _measure(evidence: RunEvidence, name: str) -> Scores:
    if name not in CRITERIA:
        raise unknown("criterion", name, CRITERIA)
    try:
        values = CRITERIA[name].compute(evidence)
        if not np.isfinite(values[evidence.alive]).any():
            raise NotApplicableError("this model gives no number for it")
    except NotApplicableError as error:
        folder = evidence.run.folder
        raise NotApplicableError(f"{name} does not apply to {folder}: {error}") from None
    return np.where(evidence.alive & np.isfinite(values), values, np.nan)


def measure(run: Run, criterion: str, *, validation: Sequence[Example] = ()) -> Scores:
    """The value of `criterion` at each checkpoint of `run`, as (seeds, checkpoints).

    It is nan once a seed diverges. `validation` replaces the run's dev set, if it has one, and may
    share no command with the test set.

    >>> cg.measure(run, "weight_norm").shape
    (2, 2)
    """
    return _measure(_evidence(run, criterion, validation), criterion)


def select(run: Run, criterion: str | None = None, *, validation: Sequence[Example] = ()) -> Choice:
    """The best checkpoint of `run` by `criterion`, or by the best criterion that applies to it.

    That is accuracy on `validation` or on the run's dev set, where there is either. A tie goes to
    the later checkpoint, then to the lower seed. A diverged seed's checkpoints neither vote nor
    win from the step at which it failed.

    >>> cg.select(run, validation=run.split.train[:5]).criterion
    'validation_accuracy'
    """
    evidence, passed_over = _evidence(run, criterion, validation), {}
    measured = cache(partial(_measure, evidence))

    def reason_to_skip(name: str) -> str | None:
        if CRITERIA[name].builds_labels:
            count, size = len(evidence.labels), len(set(evidence.commands))
            if count < _LEAST_LABELLED * size:
                return f"swaps label {count:,} of the {size:,} test commands, under half"
        return None if measured(name)[evidence.alive].any() else "it scores every checkpoint 0"

    if run.unfinished:
        warnings.warn(unfinished_note(run.unfinished), InputWarning, stacklevel=2)
    if validation and criterion in CRITERIA and not str(criterion).startswith("validation"):
        message = f"the validation examples have no effect on the criterion {criterion}"
        warnings.warn(message, InputWarning, stacklevel=2)
    if criterion is None and (validation or run.has_dev):
        criterion = "validation_accuracy"
    if criterion is None:
        for criterion in (BEST_WITH_LABELS, BEST_WITHOUT_LABELS):
            if not (reason := reason_to_skip(criterion)):
                break
            passed_over[criterion] = reason
        else:
            criterion = "train_accuracy"
    values, used = measured(criterion), CRITERIA[criterion]
    row, column = pick(used.sign * values)
    tied = int((values.round(12) == values[row, column].round(12)).sum())
    seed, step, value = evidence.seeds[row], run.steps[column], float(values[row, column])
    return Choice(seed, step, criterion, value, used.assumes, used.builds_labels, tied, passed_over)
