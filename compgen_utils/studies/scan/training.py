"""Training a condition of a SCAN study."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.holdouts import hold_out
from compgen_utils.data.splits import load_split, simplified
from compgen_utils.runs import store
from compgen_utils.runs.migration import as_started
from compgen_utils.runs.probes import Probes
from compgen_utils.runs.run import Run
from compgen_utils.runs.stopping import right_given_length
from compgen_utils.runs.sweeps import count_jobs, train_seeds
from compgen_utils.runs.training import Trainer
from compgen_utils.seq2seq.backends import choose
from compgen_utils.studies import records
from compgen_utils.studies.records import Record, rounded
from compgen_utils.studies.scan import conditions, results, tasks, votes
from compgen_utils.studies.scan.conditions import Condition
from compgen_utils.studies.study import Experiment, Request, Rows, Study

_PART = 10  # seeds recorded at a time, unless more than that can train at once


def named_split(name: str, regenerate: bool = False) -> Split:
    if name in conditions.WITHHELD:
        return replace(hold_out(conditions.WITHHELD[name], name=name), source="grammar")
    if name == conditions.REHEARSAL:
        return tasks.withhold_run(load_split("addprim_jump"))
    if name == conditions.LIMITS[26]:
        long = hold_out(lambda example: len(example.actions) > 26, name=name)
        return replace(long, source="grammar")
    if name == conditions.RARE_WORDS:
        return tasks.make_rare(load_split("cogs"))
    if name == conditions.NOISY:
        return tasks.corrupt(load_split("addprim_jump"), conditions.NOISE)
    return load_split(name, regenerate)


class ScanExperiment(Experiment):
    def __init__(self, condition: Condition, request: Request, split: Split) -> None:
        self.condition, self.request, self._whole = condition, request, split
        self.name, self.seeds = condition.name, condition.seeds
        self._folder = request.runs.absolute() / self.name
        stored = records.read(self.name, request.results) or store.stored_manifest(self._folder)
        config, given = condition.config(request.preset), dict(condition.changes)
        self.config = as_started(config, request.preset, given, stored)
        self.backend = choose("auto", request.device, None, not request.scheduler, condition.model)
        self.part = max(_PART, request.jobs or 0)
        if request.scheduler or request.preset == "paper":  # keep every machine busy
            self.part = len(self.seeds)
        # A sweep of one seed would leave the other cores idle, so those run side by side.
        alone = len(self.seeds) == 1 and self.backend.device == "cpu"
        self.workers = "processes" if alone and count_jobs(request.jobs, config) > 1 else None

    @cached_property
    def _data(self) -> tuple[Split, tuple[Example, ...]]:
        """What it trains and tests on, and the examples that are held out."""
        condition = self.condition
        if condition.addition:
            pooled = votes.read(condition.split, self.request.results)
            return tasks.self_training(self._whole, pooled, condition.addition), ()
        return tasks.hold_back(self._whole) if condition.pooled else (self._whole, ())

    def header(self) -> Record:
        return store.describe(self.config, self._data[0], {}) | {
            "steps": self.config.checkpoint_steps
        }

    def _run(self, seeds: Sequence[int]) -> Run:
        trainer, request = Trainer(self._folder, self.config, self.backend), self.request
        shown = request.progress and not self.workers
        train_seeds(trainer, self._data[0], seeds, request.jobs, request.scheduler, shown)
        return Run(self._folder)

    def train(self, seeds: Sequence[int]) -> Record:
        run = self._run(seeds)
        rows = {seed: self._row(run, seed) for seed in seeds}
        if self.condition.pooled:
            commands = [example.command for example in run.split.test]
            probes = Probes(run.split.train, commands, self._data[1])
            on_cpu = all(backend.endswith("cpu") for backend in run.backends)
            device = "auto" if self.request.scheduler else self.request.device
            engine = run.engine("cpu" if on_cpu else device)
            for seed, row in rows.items():
                found = [probes.measure(engine, run.weights(seed, step)) for step in run.steps]
                row |= {name: rounded([each[name] for each in found]) for name in found[0]}
        return {"seeds": rows}

    def _row(self, run: Run, seed: int) -> Record:
        curves, notes = store.read_arrays(store.result_file(run.folder, seed))
        row: Record = {name: rounded(x) for name, x in sorted(curves.items()) if name != "losses"}
        if self.condition.split == "length":
            kept = set(simplified(run.split.test))
            hits = (kept.intersection(run.predictions(seed, step)) for step in run.steps)
            row["simplified_accuracy"] = rounded([len(hit) / len(kept) for hit in hits])
            if self.condition.diagnosed:
                right = np.stack([right_given_length(run, seed, step) for step in run.steps])
                familiar = [example in kept for example in run.split.test]
                row["oracle_accuracy"] = rounded(right.mean(axis=1))
                row["simplified_oracle_accuracy"] = rounded(right[:, familiar].mean(axis=1))
        groups = {f"category:{name}": list(x) for name, x in run.split.categories.items()}
        for example in run.split.test if self.condition.by_length else ():
            groups.setdefault(f"length:{len(example.actions)}", []).append(example)
        said = set(run.predictions(seed)) if groups else set()  # at the last step
        row |= {key: rounded([np.mean([x in said for x in groups[key]])]) for key in sorted(groups)}
        machine = {key: notes[key] for key in ("backend", "hardware", "versions")}
        return row | {"diverged": notes["diverged"], "machine": machine}

    def finish(self) -> None:
        """Count a pool's votes, which need every seed's answers."""
        names, folder = self.condition.votes, self.request.results
        if all(votes.path(name, folder).exists() for name in names):
            return
        run = self._run(self.seeds)
        pool = replace(run.pool(), label=f"recorded: {run.label}")
        for name in names:
            if name.startswith("simplified_length"):
                kept = set(simplified(run.split.test))
                pool = pool.take(np.flatnonzero([example in kept for example in run.split.test]))
                accuracy = (pool.predictions == pool.truth).mean(axis=2)
                label = pool.label.replace("length", "simplified_length")
                pool = replace(pool, label=label, test_size=len(kept), accuracy=accuracy)
            votes.write(name, votes.count(pool), folder)


def experiments(request: Request, chosen: Sequence[Condition] = ()) -> list[Experiment]:
    """Every split is loaded now, so that one that cannot be had is refused before any training."""
    split = cache(lambda name: named_split(name, request.regenerate))
    chosen = chosen or conditions.conditions(request.study)
    return [ScanExperiment(each, request, split(each.split)) for each in chosen]


def _summary(request: Request) -> Rows:
    chosen = conditions.conditions(request.study)
    return {each.name: results.finals(each, folder=request.results).tolist() for each in chosen}


STUDY = Study(experiments, _summary, ("device", "scheduler", "regenerate"))
