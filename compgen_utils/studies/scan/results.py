"""The recorded studies of sequence models, as the chapters and the claims ledger read them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from compgen_utils.analysis.pool import Scores
from compgen_utils.data.splits import provenance
from compgen_utils.errors import InputError, unknown
from compgen_utils.runs.migration import is_cell_of_table_1
from compgen_utils.seq2seq.families import family_of, restore
from compgen_utils.studies import records
from compgen_utils.studies.records import RESULTS, Record
from compgen_utils.studies.scan import conditions, votes
from compgen_utils.studies.scan.conditions import STUDIES, Condition, plain, trained_on


@dataclass(frozen=True)
class Recorded:
    """The results on SCAN: the book's, or those that `compgen reproduce` wrote to `folder`.

    Scores are final test accuracies, one for each run. A condition may be given by its record's
    name, which is the file's less ".json".

    >>> cg.Recorded().scores("addprim_jump", "luong").shape
    (10,)
    >>> cg.Recorded().of("length.transformer.relative").shape
    (5,)
    """

    folder: Path = RESULTS

    def record(self, condition: Condition | str) -> Record:
        """All that is recorded of a condition. Any other name gives every seed in its file."""
        if isinstance(condition, str) and condition not in conditions.BY_NAME:
            return records.whole(condition, None, self.folder)
        condition = conditions.named(condition) if isinstance(condition, str) else condition
        try:
            return records.whole(condition.name, condition.seeds, self.folder)
        except records.NotRecordedError:
            pool = records.read(f"{condition.name}.pool", Path(self.folder))
            if not (pool and is_cell_of_table_1(pool)):
                raise
        return records.whole(f"{condition.name}.pool", condition.seeds, self.folder)

    def curves(self, condition: Condition | str, key: str = "accuracy") -> Scores:
        """(seeds, checkpoints) of any recorded quantity; nan where a diverged seed has none."""
        record = self.record(condition)
        rows, blank = record["seeds"].values(), [None] * len(record["steps"])
        if not any(key in row for row in rows):
            raise InputError(f"{getattr(condition, 'name', condition)} does not record {key!r}")
        return np.array([row.get(key, blank) for row in rows], np.float64)

    def of(self, *conditions: Condition | str, task: str = "", key: str = "") -> Scores:
        """The runs of these conditions, end to end: their accuracy on `task`, or their `key`."""
        key = key or ("simplified_accuracy" if task == "simplified_length" else "accuracy")
        return np.concatenate([self.curves(condition, key)[:, -1] for condition in conditions])

    def by(self, condition: Condition | str, grouping: str) -> dict[str, Scores]:
        """Each seed's accuracy on each "category" of the test set, or each "length" of answer."""
        first, *_ = self.record(condition)["seeds"].values()
        keys = (key for key in first if key.startswith(f"{grouping}:"))
        return {key.partition(":")[2]: self.of(condition, key=key) for key in keys}

    def scores(self, task: str, model: str) -> Scores:
        """Table 1's 10 seeds."""
        return self.of(plain(task, model), task=task)

    def fit(self, task: str, model: str) -> Scores:
        """The same seeds' accuracy on their training commands."""
        return self.of(plain(task, model), key="train_accuracy")

    def free_running(self, task: str, model: str) -> Scores:
        """Table 1's cell without teacher forcing."""
        return self.of(f"{trained_on(task)}.{model}.no_teacher_forcing", task=task)

    def as_published(self, task: str, model: str) -> Scores:
        """Table 1's 10 seeds, with teacher forcing only where its source had it: for the LSTM."""
        return self.scores(task, model) if model == "lstm" else self.free_running(task, model)

    def with_percent(self, percent: int, model: str) -> Scores:
        """Five seeds that trained on this share of the language."""
        return self.of(replace(plain(f"simple_p{percent}", model), seeds=range(5)))

    def with_composites(self, count: int, model: str) -> Scores:
        """A seed on each of SCAN's five draws of `count` commands with `jump` in context."""
        split = f"addprim_complex_jump_num{count}"
        return self.of(*(f"{split}_rep{draw}.{model}" for draw in range(1, 6)))

    def switch(self, name: str) -> tuple[Scores, Scores]:
        """On `addprim_jump`: the usual model, and the one with a setting changed."""
        switches = {each.tag: each for each in STUDIES["switches"] if each.tag}
        if name not in switches:
            raise unknown("switch", name, switches)
        return self.scores("addprim_jump", switches[name].model), self.of(switches[name])

    def varying(self, source: str) -> Scores:
        """(groups, runs) that differ only in "init", "order" or "dropout", or in "all" three."""
        everything, *groups = STUDIES["variance"]
        if source == "all":
            return self.of(everything)[None]
        return np.stack([self.of(each) for each in groups if each.tag.startswith(f"{source}_")])

    def self_training(self, addition: str) -> Scores:
        """Seeds whose training set gained "nothing", the "votes" or the "truth"."""
        return self.of(f"addprim_jump.ptr-luong.adding_{addition}")

    def votes(self, task: str) -> votes.Votes:
        """The votes of the task's pool of Ptr-Luong seeds."""
        return votes.read(task, Path(self.folder))

    def describe(self, condition: Condition | str = "addprim_turn_left.lstm") -> str:
        """The data's source and the models' size, for a caption. The default is Table 1's."""
        record = self.record(condition)
        config, data = restore(record["config"]), record["data"]
        size = [*family_of(config.model).size(config), f"{config.steps:,} steps"]
        files = f"{data['source']} {'COGS' if data['name'].startswith('cogs') else 'SCAN'} files"
        if provenance(data["name"], data["source"], data["checksum"]) != data["source"]:
            files = f"from {files}"  # examples were added or removed
        return ", ".join([files, *size])
