"""Running a study, a few seeds at a time, and recording each part as it finishes."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from compgen_utils.recorded import records, studies, tasks, votes
from compgen_utils.recorded.records import Record, rounded
from compgen_utils.recorded.studies import Condition
from compgen_utils.scan import Example, Split, hold_out, load_split
from compgen_utils.seeds import Run, store, sweep
from compgen_utils.seeds.criteria import Criteria
from compgen_utils.seeds.stopping import right_given_length
from compgen_utils.seeds.sweeps import count_jobs
from compgen_utils.seq2seq.corpus import Vocabulary
from compgen_utils.seq2seq.engines import choose

_PART = 10  # seeds recorded at a time, unless more than that can train at once


@dataclass(frozen=True)
class Reproduction:
    """Trains a study into `out/runs` and records it in `out/results`. Skips recorded seeds."""

    study: str
    preset: str
    out: Path
    regenerate: bool = False
    options: dict[str, Any] = field(default_factory=dict)  # for `sweep`: device, jobs and so on

    @property
    def results(self) -> Path:
        return self.out / "results"

    def run(self) -> None:
        conditions, options = studies.conditions(self.study), self.options
        jobs = count_jobs(options.get("jobs"), conditions[0].config(self.preset))
        device = choose(
            "auto", options.get("device", "auto"), local=not options.get("scheduler")
        ).device
        # Refuse now, not hours in, if a random split's files cannot be had.
        for name in dict.fromkeys(condition.split for condition in conditions):
            self._split(name)
        # A sweep of one seed would leave the other cores idle, so those run side by side.
        singles = [
            each for each in conditions if len(each.seeds) == 1 and device == "cpu" and jobs > 1
        ]
        for condition in conditions:
            if condition not in singles:
                self.record(condition)
        quiet = replace(self, options=options | {"progress": False})
        done = Parallel(jobs, return_as="generator")(map(delayed(quiet.record), singles))
        list(tqdm(done, "conditions of one seed", len(singles), disable=not singles))

    def _split(self, name: str) -> Split:
        if name in studies.WITHHELD:
            return replace(hold_out(studies.WITHHELD[name], name=name), source="grammar")
        return load_split(name, self.regenerate)

    def _data(self, condition: Condition) -> tuple[Split, tuple[Example, ...]]:
        split = self._split(condition.split)
        if condition.addition:
            pooled = votes.read(condition.split, self.results)
            return tasks.self_training(split, pooled, condition.addition), ()
        return tasks.hold_back(split) if condition.pooled else (split, ())

    def _voted_on(self, condition: Condition) -> list[str]:
        """The names under which the condition's votes are kept."""
        if condition == studies.CONSTANT_RATE:
            return [condition.tag]
        return [task for task in studies.TASKS if studies.pool(task) == condition]

    def record(self, condition: Condition) -> None:
        config, (split, validation) = condition.config(self.preset), self._data(condition)
        header = store.describe(config, split, {})
        earlier = records.read(condition.name, self.results)
        records.check_same(self.results, condition.name, earlier, header)
        header |= {
            "format": records.FORMAT,
            "preset": self.preset,
            "steps": config.checkpoint_steps,
            "command": f"compgen reproduce {self.study} --preset {self.preset}",
        }
        folder = self.out / "runs" / condition.name

        def train(seeds: Iterable[int]) -> Run:
            return sweep(split, seeds=seeds, out=folder, **asdict(config), **self.options)

        wanted = records.missing(condition, self.results)
        part = max(_PART, self.options.get("jobs") or 0)
        if self.options.get("scheduler") or self.preset == "paper":  # keep every machine busy
            part = max(part, len(wanted))
        for start in range(0, len(wanted), part):
            run, seeds = train(wanted[start : start + part]), wanted[start : start + part]
            rows = {seed: self._row(run, seed, condition) for seed in seeds}
            if condition.pooled:
                self._add_criteria(run, rows, validation)
            records.merge(condition.name, self.results, header, rows)
        tested = self._voted_on(condition)
        if not all(votes.path(task, self.results).exists() for task in tested):
            self._count_votes(train(condition.seeds), tested)  # votes need every seed's answers

    def _row(self, run: Run, seed: int, condition: Condition) -> Record:
        curves, notes = store.read_arrays(store.result_file(run.folder, seed))
        row: Record = {name: rounded(x) for name, x in sorted(curves.items()) if name != "losses"}
        if condition.split == "length":
            simplified = set(load_split("simplified_length").test)
            hits = (simplified.intersection(run.predictions(seed, step)) for step in run.steps)
            row["simplified_accuracy"] = rounded([len(hit) / len(simplified) for hit in hits])
            if condition.diagnosed:
                told = np.stack([right_given_length(run, seed, step) for step in run.steps])
                familiar = [example in simplified for example in run.split.test]
                row["oracle_accuracy"] = rounded(told.mean(axis=1))
                row["simplified_oracle_accuracy"] = rounded(told[:, familiar].mean(axis=1))
        machine = {key: notes[key] for key in ("backend", "hardware", "versions")}
        return row | {"diverged": notes["diverged"], "machine": machine}

    def _add_criteria(
        self, run: Run, rows: dict[int, Record], validation: tuple[Example, ...]
    ) -> None:
        split = run.split
        criteria = Criteria(split.train, [example.command for example in split.test], validation)
        device = "auto" if self.options.get("scheduler") else self.options.get("device", "auto")
        engine = choose("auto", device).start(run.config, Vocabulary.of(split.train).sizes)
        for seed, row in rows.items():
            found = [criteria.measure(engine, run.weights(seed, step)) for step in run.steps]
            row |= {name: rounded([each[name] for each in found]) for name in found[0]}

    def _count_votes(self, run: Run, tested: list[str]) -> None:
        pool = replace(run.pool(), label=f"recorded: {run.label}")
        for task in tested:
            if task == "simplified_length":
                kept = {" ".join(example.command) for example in load_split(task).test}
                pool = pool.take(np.flatnonzero([command in kept for command in pool.commands]))
                accuracy = (pool.predictions == pool.truth).mean(axis=2)
                label = pool.label.replace("length", task)
                pool = replace(pool, label=label, test_size=len(kept), accuracy=accuracy)
            votes.write(task, votes.count(pool), self.results)
