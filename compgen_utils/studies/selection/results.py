"""What the selection study keeps: each criterion's values on a pool, and how well it chose."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.analysis.regret import Judgement, judge
from compgen_utils.runs.criteria import CRITERIA
from compgen_utils.studies import records
from compgen_utils.studies.scan.conditions import REHEARSAL, Condition

_SEEDS = {"smoke": 2, "quick": 8, "book": 24, "paper": 100}


def rehearsal_pool(preset: str = "book") -> Condition:
    """Ptr-Luong seeds that are trained like the pool on `addprim_jump`."""
    return Condition(REHEARSAL, "ptr-luong", range(_SEEDS[preset]), "pool", pooled=True, long=True)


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
