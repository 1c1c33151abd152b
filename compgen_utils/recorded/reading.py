"""The recorded studies, as the chapters and the claims ledger read them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from compgen_utils.recorded import records, studies, votes
from compgen_utils.recorded.studies import Condition
from compgen_utils.seeds.pool import Scores as Scores


@dataclass(frozen=True)
class Recorded:
    """The book's results, or those in the `results` folder of a `compgen reproduce`.

    Scores are final test accuracies, one for each run.
    """

    folder: Path = records.RESULTS

    def of(self, *conditions: Condition, task: str = "", key: str = "") -> Scores:
        key = key or ("simplified_accuracy" if task == "simplified_length" else "accuracy")
        return records.finals(conditions, key, Path(self.folder))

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

    def curves(self, condition: Condition, key: str = "accuracy") -> Scores:
        """(seeds, checkpoints) of any recorded quantity, such as a selection criterion."""
        return records.curves(condition, key, Path(self.folder))

    def self_training(self, addition: str) -> Scores:
        return self.of(studies.self_trained(addition))

    def votes(self, task: str) -> votes.Votes:
        """The votes of the task's pool of Ptr-Luong seeds, or of the "constant_rate" seeds."""
        return votes.read(task, Path(self.folder))

    def describe(self, condition: Condition | None = None) -> str:
        """The data's source and the models' size, for a caption."""
        record = records.whole(condition or studies.STUDIES["table1"][0], Path(self.folder))
        config = record["config"]
        sizes = {"systematic": "{units} units, ", "recursive": ""}
        size = sizes.get(config["model"], "{units} units, {layers} layers, ") + "{steps:,} steps"
        return f"{record['data']['source']} SCAN files, {size.format(**config)}"
