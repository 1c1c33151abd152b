"""The recorded studies, as the chapters and the claims ledger read them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from compgen_utils.analysis.pool import Scores
from compgen_utils.data.splits import provenance
from compgen_utils.errors import InputError
from compgen_utils.seq2seq.families import family_of, restore
from compgen_utils.studies import records
from compgen_utils.studies.records import RESULTS
from compgen_utils.studies.scan import conditions as studies
from compgen_utils.studies.scan import votes
from compgen_utils.studies.scan.conditions import Condition


def curves(condition: Condition, key: str = "accuracy", folder: Path = RESULTS) -> Scores:
    """(seeds, checkpoints) of one recorded quantity; nan where a diverged seed has none."""
    record = records.whole(condition.name, condition.seeds, folder)
    blank = [None] * len(record["steps"])
    rows = [record["seeds"][str(seed)] for seed in condition.seeds]
    if not any(key in row for row in rows):
        raise InputError(f"{condition.name} does not record {key!r}")
    return np.array([row.get(key, blank) for row in rows], np.float64)


def finals(
    conditions: Condition | Iterable[Condition], key: str = "accuracy", folder: Path = RESULTS
) -> Scores:
    """(runs,) of one quantity at the last checkpoint."""
    group = [conditions] if isinstance(conditions, Condition) else conditions
    return np.concatenate([curves(condition, key, folder)[:, -1] for condition in group])


@dataclass(frozen=True)
class Recorded:
    """The results on SCAN: the book's, or those that `compgen reproduce` wrote to `folder`.

    Scores are final test accuracies, one for each run.

    >>> cg.Recorded().scores("addprim_jump", "luong").shape
    (10,)
    """

    folder: Path = RESULTS

    def of(self, *conditions: Condition, task: str = "", key: str = "") -> Scores:
        key = key or ("simplified_accuracy" if task == "simplified_length" else "accuracy")
        return finals(conditions, key, Path(self.folder))

    def scores(self, task: str, model: str) -> Scores:
        """Table 1's 10 seeds."""
        return self.of(studies.plain(task, model), task=task)

    def fit(self, task: str, model: str) -> Scores:
        """The same seeds' accuracy on their training commands."""
        return self.of(studies.plain(task, model), key="train_accuracy")

    def with_percent(self, percent: int, model: str) -> Scores:
        return self.of(studies.plain(f"simple_p{percent}", model, 5))

    def with_composites(self, count: int, model: str) -> Scores:
        return self.of(*studies.with_composites(count, model))

    def switch(self, name: str) -> tuple[Scores, Scores]:
        """On `addprim_jump`: the usual model, and the one with a setting changed."""
        return self.scores("addprim_jump", studies.SWITCHES[name][0]), self.of(
            studies.switched(name)
        )

    def varying(self, source: str) -> Scores:
        """(groups, runs): within a group, runs differ only in `source`, or in "all" three."""
        if source == "all":
            return self.of(studies.ALL_SOURCES)[None]
        return np.stack([self.of(group) for group in studies.varying(source)])

    def towards_paper(self, task: str, name: str) -> Scores:
        return self.of(studies.towards_paper(task, name), task=task)

    def free_running(self, task: str, model: str, departure: str | None = None) -> Scores:
        """Without teacher forcing, and with any one of `conditions.DEPARTURES`."""
        return self.of(studies.free_running(task, model, departure), task=task)

    def as_published(self, task: str, model: str) -> Scores:
        """Table 1's 10 seeds, with teacher forcing only where its source had it."""
        return self.of(studies.as_published(task, model), task=task)

    def curves(self, condition: Condition, key: str = "accuracy") -> Scores:
        """(seeds, checkpoints) of any recorded quantity, such as a selection criterion."""
        return curves(condition, key, Path(self.folder))

    def by(self, condition: Condition, grouping: str) -> dict[str, Scores]:
        """Each seed's accuracy on each "category" of the test set, or each "length" of answer."""
        rows = records.whole(condition.name, condition.seeds, self.folder)["seeds"]
        keys = (key for key in rows[str(condition.seeds[0])] if key.startswith(f"{grouping}:"))
        return {key.partition(":")[2]: self.of(condition, key=key) for key in keys}

    def self_training(self, addition: str) -> Scores:
        return self.of(studies.self_trained(addition))

    def votes(self, task: str) -> votes.Votes:
        """The votes of the task's pool of Ptr-Luong seeds, or of the "constant_rate" seeds."""
        return votes.read(task, Path(self.folder))

    def describe(self, condition: Condition | None = None) -> str:
        """The data's source and the models' size, for a caption."""
        condition = condition or studies.plain(studies.TASKS[0], "lstm")
        record = records.whole(condition.name, condition.seeds, self.folder)
        config, source = restore(record["config"]), record["data"]["source"]
        size = [*family_of(config.model).size(config), f"{config.steps:,} steps"]
        changed = provenance(record["data"]["name"], source, record["data"]["checksum"]) != source
        files = "COGS" if condition.split.startswith("cogs") else "SCAN"
        return ", ".join([f"{'from ' * changed}{source} {files} files", *size])
