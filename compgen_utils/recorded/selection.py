"""Making the selection study: train a rehearsal pool, then judge every criterion on every pool."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from compgen_utils.errors import unknown
from compgen_utils.recorded import records, studies, tasks, votes
from compgen_utils.recorded.reproduce import Reproduction
from compgen_utils.recorded.selection_results import Comparison, rehearsal_pool
from compgen_utils.recorded.studies import REHEARSAL, Condition
from compgen_utils.scan import Example, Split, load_split
from compgen_utils.seeds.selection import CRITERIA, NotApplicableError, from_answers
from compgen_utils.seq2seq import PRESETS

STUDIES: tuple[str, ...] = ("selection",)


class _Rehearsal(Reproduction):
    def _data(self, condition: Condition) -> tuple[Split, tuple[Example, ...]]:
        return _data(condition)

    def _voted_on(self, condition: Condition) -> list[str]:
        return [REHEARSAL]


def _data(condition: Condition) -> tuple[Split, tuple[Example, ...]]:
    if condition.split == REHEARSAL:
        return tasks.hold_back(tasks.withhold_run(load_split("addprim_jump")))
    return tasks.hold_back(load_split(condition.split))


def reproduce(study: str, preset: str, out: Path, **options: Any) -> dict[str, list[float]]:
    """Train the rehearsal into `out/runs`, and record it and the comparisons in `out/results`.

    The other pools are those of `compgen reproduce ensembles` in `out`, or else the book's.
    `options` are `device`, `jobs` and `scheduler`. Returns the rehearsal's final accuracies,
    and under "TASK/CRITERION" the accuracy of the one checkpoint that was chosen.
    """
    if study not in STUDIES:
        raise unknown("study", study, STUDIES)
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    results, condition = Path(out) / "results", rehearsal_pool(preset)
    rehearse(preset, Path(out), options)
    found = {condition.name: records.finals(condition, folder=results).tolist()}
    for task in (REHEARSAL, *studies.TASKS):
        source = results if votes.path(task, results).exists() else records.RESULTS
        comparison = compare(task, source, preset)
        if comparison is None:
            print(
                f"{task} is skipped: its pool was trained on files that are not here",
                file=sys.stderr,
            )
            continue
        comparison.write(task, results, f"compgen reproduce {study} --preset {preset}")
        found |= {f"{task}/{name}": [each.accuracy] for name, each in comparison.judgements.items()}
    return found


def rehearse(preset: str, out: Path, options: dict[str, Any]) -> None:
    """Train and record the rehearsal's pool, as the other pools are."""
    _Rehearsal(STUDIES[0], preset, out, options=options).record(rehearsal_pool(preset))


def compare(task: str, folder: Path = records.RESULTS, preset: str = "book") -> Comparison | None:
    """Every criterion on the pool recorded in `folder`; None without its training file.

    Criteria that read answers have the recorded sample of commands. Accuracy is on all of them.
    """
    condition = rehearsal_pool(preset) if task == REHEARSAL else studies.pool(task)
    record, pool = records.whole(condition, folder), votes.read(task, folder).sample
    split = _data(condition)[0]
    if split.checksum != record["data"]["checksum"]:
        return None
    rows, values = [record["seeds"][str(seed)] for seed in pool.seeds], {}
    alive = np.array(pool.steps) < np.array([[row["diverged"] or np.inf] for row in rows])
    for name, criterion in CRITERIA.items():
        if criterion.source == "answers":
            with suppress(NotApplicableError):
                values[name] = from_answers(name, pool, split.train, alive)
        elif name in rows[0]:
            values[name] = records.curves(condition, name, folder)
    values = {name: np.where(alive, each, np.nan) for name, each in values.items()}
    return Comparison.of(pool, values, resamples=20 if preset == "smoke" else 1000)
