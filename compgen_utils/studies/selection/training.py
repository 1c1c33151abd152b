"""Making the selection study: train a rehearsal pool, then judge every criterion on every pool."""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from compgen_utils.runs.criteria import CRITERIA, AnswerEvidence
from compgen_utils.runs.probes import NotApplicableError
from compgen_utils.studies import records
from compgen_utils.studies.scan import conditions, results, tasks, training, votes
from compgen_utils.studies.scan.conditions import REHEARSAL
from compgen_utils.studies.selection.results import Comparison, rehearsal_pool
from compgen_utils.studies.study import Request, Rows, Study


def compare(task: str, folder: Path = records.RESULTS, preset: str = "book") -> Comparison | None:
    """Every criterion on the pool recorded in `folder`; None without its training file.

    Criteria that read answers have the recorded sample of commands. Accuracy is on all of them.
    """
    condition = rehearsal_pool(preset) if task == REHEARSAL else conditions.POOLS[task]
    record = records.whole(condition.name, condition.seeds, folder)
    split = tasks.hold_back(training.named_split(condition.split, regenerate=True))[0]
    if split.checksum != record["data"]["checksum"]:
        return None
    pool = votes.read(task, folder).sample
    rows, values = [record["seeds"][str(seed)] for seed in pool.seeds], {}
    alive = np.array(pool.steps) < np.array([[row["diverged"] or np.inf] for row in rows])
    evidence = AnswerEvidence(pool, split.train, alive)
    for name, criterion in CRITERIA.items():
        if criterion.source == "answers":
            with suppress(NotApplicableError):
                values[name] = criterion.compute(evidence)
        elif name in rows[0]:
            values[name] = results.curves(condition, name, folder)
    values = {name: np.where(alive, each, np.nan) for name, each in values.items()}
    return Comparison.of(pool, values, resamples=20 if preset == "smoke" else 1000)


def _judge(request: Request) -> Rows:
    """Record a comparison for each pool in the request's own results.

    Returns the rehearsal's final accuracies, and under "TASK/CRITERION" that of the choice.
    """
    folder, rehearsal = request.results, rehearsal_pool(request.preset)
    found = {rehearsal.name: results.finals(rehearsal, folder=folder).tolist()}
    for task in (REHEARSAL, *conditions.POOLS):
        if not votes.path(task, folder).exists():
            if task.endswith(conditions.CONSTANT):  # judged only where they have been trained
                continue
            reason = f"{folder} has no pool for it, which `compgen reproduce ensembles` trains"
        elif (comparison := compare(task, folder, request.preset)) is None:
            reason = "its pool was trained on files that are not here"
        else:
            comparison.write(task, folder, request.command)
            found |= {f"{task}/{name}": [x.accuracy] for name, x in comparison.judgements.items()}
            continue
        print(f"{task} is skipped: {reason}", file=sys.stderr)
    return found


STUDY = Study(
    lambda request: training.experiments(request, [rehearsal_pool(request.preset)]),
    _judge,
    ("device", "scheduler", "regenerate"),
)
