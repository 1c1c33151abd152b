"""The study of criteria that choose a checkpoint: each one's values on a pool, and its regret."""

import math
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.analysis.regret import Judgement, judge
from compgen_utils.data.splits import load_split
from compgen_utils.runs.criteria import CRITERIA, AnswerEvidence
from compgen_utils.runs.probes import NotApplicableError
from compgen_utils.studies import records
from compgen_utils.studies.runner import Request, Rows, Study
from compgen_utils.studies.scan import experiment, tasks, votes
from compgen_utils.studies.scan.conditions import POOLS, TASKS, Condition
from compgen_utils.studies.scan.results import Recorded

DEVELOPMENT = "withheld_run"  # the task on which the criteria were chosen
_DEVELOPMENT_SEEDS = {"smoke": 2, "quick": 8, "paper": 100}  # where the table's do not apply


def sign(name: str) -> int:
    """1 if more of the criterion is better, as for any that is a reader's own, else -1."""
    return CRITERIA[name].sign if name in CRITERIA else 1


@dataclass(frozen=True, eq=False)
class Comparison:
    """Selection criteria beside the truth, on one pool. `read` gives a recorded one.

    `label`, `model`, `seeds`, `steps` and `accuracy` are the pool's. By criterion, `values` holds
    arrays (seeds, checkpoints), and `judgements` what `judge` made of them.

    >>> cg.Comparison.read("addprim_jump").values["agreement"].shape
    (100, 10)
    """

    label: str
    model: str
    seeds: tuple[int, ...]
    steps: tuple[int, ...]
    accuracy: Scores = field(repr=False)
    values: dict[str, Scores] = field(repr=False)
    judgements: dict[str, Judgement] = field(repr=False)

    @classmethod
    def of(cls, pool: Pool, values: Mapping[str, Scores], resamples: int = 1000) -> "Comparison":
        values = {name: np.asarray(each, np.float64) for name, each in values.items()}
        judged = {n: judge(sign(n) * each, pool.accuracy, resamples) for n, each in values.items()}
        return cls(pool.label, pool.model, pool.seeds, pool.steps, pool.accuracy, values, judged)

    @property
    def mean(self) -> float:
        """What one gets without choosing: a random seed's last checkpoint."""
        return float(self.accuracy[:, -1].mean())

    def gain(self, name: str) -> float:
        """How much of the way from `mean` to the oracle's best the criterion goes."""
        room = float(self.accuracy.max()) - self.mean
        return (self.judgements[name].accuracy - self.mean) / room if room else math.nan

    def write(self, task: str, folder: Path, command: str) -> None:
        header = {"format": records.FORMAT, "command": command}
        header |= {name: getattr(self, name) for name in ("label", "model", "seeds", "steps")}
        rows = {
            name: {key: records.rounded(x) for key, x in each._asdict().items()}
            | {"values": records.rounded(self.values[name])}
            for name, each in self.judgements.items()
        }
        (folder / "selection").mkdir(parents=True, exist_ok=True)
        header["accuracy"] = records.rounded(self.accuracy)
        records.write(task, folder / "selection", header, "criteria", rows)

    @classmethod
    def read(cls, task: str, folder: Path = records.RESULTS) -> "Comparison":
        """The recorded comparison on `withheld_run`, or on one of the six tasks."""
        record = records.read(task, Path(folder) / "selection")
        if record is None:
            raise records.NotRecordedError(
                f"{folder} has no selection study on {task}; `compgen reproduce selection` makes it"
            )
        values, judgements = {}, {}
        for name, row in record["criteria"].items():
            values[name] = np.array(row["values"], np.float64)
            parts: list[Any] = [
                np.array(row[key], np.float64).tolist() for key in Judgement._fields
            ]
            judgements[name] = Judgement._make(
                tuple(x) if isinstance(x, list) else x for x in parts
            )
        axes = (tuple(record["seeds"]), tuple(record["steps"]))
        accuracy = np.array(record["accuracy"])
        return cls(record["label"], record["model"], *axes, accuracy, values, judgements)


def _pool(task: str, preset: str) -> Condition:
    if task == DEVELOPMENT and preset in _DEVELOPMENT_SEEDS:
        return replace(POOLS[task], seeds=range(_DEVELOPMENT_SEEDS[preset]))
    return POOLS[task]


def compare(task: str, folder: Path = records.RESULTS, preset: str = "book") -> Comparison | None:
    """Every criterion on the pool recorded in `folder`; None without its training file.

    Criteria that read answers have the recorded sample of commands. Accuracy is on all of them.
    """
    condition, recorded = _pool(task, preset), Recorded(folder)
    record = recorded.record(condition)
    split, _ = tasks.data_of(condition, load_split(condition.split), folder)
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
            values[name] = recorded.curves(condition, name)
    values = {name: np.where(alive, each, np.nan) for name, each in values.items()}
    return Comparison.of(pool, values, resamples=20 if preset == "smoke" else 1000)


def _judge(request: Request) -> Rows:
    """Record a comparison for each pool in the request's own results.

    Returns the development pool's final accuracies, and under "TASK/CRITERION" that of the choice.
    """
    folder, development = request.results, _pool(DEVELOPMENT, request.preset)
    found = {development.name: Recorded(folder).of(development).tolist()}
    for task in (name for name, pool in POOLS.items() if "criteria" in pool.measures):
        if not votes.path(task, folder).exists():
            if task not in TASKS:  # a further pool, which is judged only where it was trained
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
    lambda request: experiment.experiments(request, [_pool(DEVELOPMENT, request.preset)]),
    _judge,
    ("device", "scheduler", "regenerate"),
)
