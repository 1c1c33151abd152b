"""Training a condition of a study of sequence models, and measuring its seeds."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from compgen_utils.analysis.pool import Pool
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.splits import load_split, simplified
from compgen_utils.errors import InputError
from compgen_utils.runs import store
from compgen_utils.runs.probes import Probes
from compgen_utils.runs.run import Run
from compgen_utils.runs.sweeps import Plan
from compgen_utils.runs.workers import count_jobs
from compgen_utils.studies import records
from compgen_utils.studies.records import Record, rounded
from compgen_utils.studies.runner import Experiment, Request, Rows, Study
from compgen_utils.studies.scan import tasks, votes
from compgen_utils.studies.scan.conditions import STUDIES, Condition
from compgen_utils.studies.scan.oracles import right_given_length, with_jump_boosted
from compgen_utils.studies.scan.results import Recorded

_PART = 10  # seeds recorded at a time, unless more than that can train at once


class ScanExperiment(Experiment):
    def __init__(self, condition: Condition, request: Request, split: Split) -> None:
        self.condition, self.request, self._whole = condition, request, split
        self.name, self.seeds = condition.name, condition.seeds
        self._folder = request.runs / self.name
        plan = Plan.of(
            condition.model,
            *condition.recipe(request.preset),
            device=request.device,
            jobs=request.jobs,
            scheduler=request.scheduler,
        )
        stored = records.read(self.name, request.results) or store.stored_manifest(self._folder)
        self.plan = plan.going_on_with(stored)
        self.part = max(_PART, request.jobs or 0)
        if request.scheduler or request.preset == "paper":  # keep every machine busy
            self.part = len(self.seeds)
        # A sweep of one seed would leave the other cores idle, so those run side by side.
        alone = len(self.seeds) == 1 and plan.backend.device == "cpu"
        self.workers = "processes" if alone and count_jobs(plan.jobs, plan.config) > 1 else None

    @cached_property
    def _data(self) -> tuple[Split, tuple[Example, ...]]:
        return tasks.data_of(self.condition, self._whole, self.request.results)

    def header(self) -> Record:
        config = self.plan.config
        return store.describe(config, self._data[0], {}) | {"steps": config.checkpoint_steps}

    def _run(self, seeds: Sequence[int]) -> Run:
        progress = self.request.progress and not self.workers
        return self.plan.train(self._data[0], seeds, self._folder, progress)

    def train(self, seeds: Sequence[int]) -> Record:
        run = self._run(seeds)
        rows = {seed: _row(run, seed, self.condition) for seed in seeds}
        if "criteria" in self.condition.measures:
            commands = [example.command for example in run.split.test]
            probes = Probes(run.split.train, commands, self._data[1])
            on_cpu = all(backend.endswith("cpu") for backend in run.backends)
            device = "auto" if self.request.scheduler else self.request.device
            engine = run.engine("cpu" if on_cpu else device)
            for seed, row in rows.items():
                found = [probes.measure(engine, run.weights(seed, step)) for step in run.steps]
                row |= {name: rounded([each[name] for each in found]) for name in found[0]}
        return {"seeds": rows}

    def finish(self) -> None:
        """Count a pool's votes, which need every seed's answers."""
        if all(map(self._has_votes, self.condition.vote_names)):
            return
        run = self._run(self.seeds)
        pool = replace(run.pool(), label=f"recorded: {run.label}")
        for name in self.condition.vote_names:
            tested = _on_simplified(pool, run) if name.startswith("simplified_length") else pool
            votes.write(name, votes.count(tested), self.request.results)

    def _has_votes(self, name: str) -> bool:
        if not votes.path(name, self.request.results).exists():
            return False
        return set(self.seeds) <= set(votes.read(name, self.request.results).sample.seeds)


def _row(run: Run, seed: int, condition: Condition) -> Record:
    """What is recorded of one seed."""
    curves, notes = store.read_arrays(store.result_file(run.folder, seed))
    row: Record = {name: rounded(x) for name, x in sorted(curves.items()) if name != "losses"}
    if condition.split == "length":
        kept = set(simplified(run.split.test))
        hits = (kept.intersection(run.predictions(seed, step)) for step in run.steps)
        row["simplified_accuracy"] = rounded([len(hit) / len(kept) for hit in hits])
        if "given_length" in condition.measures:
            right = np.stack([right_given_length(run, seed, step) for step in run.steps])
            familiar = [example in kept for example in run.split.test]
            row["oracle_accuracy"] = rounded(right.mean(axis=1))
            row["simplified_oracle_accuracy"] = rounded(right[:, familiar].mean(axis=1))
    if "jump_boosted" in condition.measures:
        found = [with_jump_boosted(run, seed, step) for step in run.steps]
        row |= {key: rounded([each[key] for each in found]) for key in found[0]}
    groups = defaultdict[str, list[Example]](list)
    for name, examples in run.split.categories.items():
        groups[f"category:{name}"] += examples
    if "by_length" in condition.measures:
        for example in run.split.test:
            groups[f"length:{len(example.actions)}"].append(example)
    said = set(run.predictions(seed)) if groups else set()  # at the last step
    row |= {key: rounded([np.mean([x in said for x in groups[key]])]) for key in sorted(groups)}
    machine = {key: notes[key] for key in ("backend", "hardware", "versions")}
    return row | {"diverged": notes["diverged"], "machine": machine}


def _on_simplified(pool: Pool, run: Run) -> Pool:
    """A pool on `length`, cut down to the test commands of `simplified_length`."""
    kept = set(simplified(run.split.test))
    pool = pool.take(np.flatnonzero([example in kept for example in run.split.test]))
    accuracy = (pool.predictions == pool.truth).mean(axis=2)
    label = pool.label.replace("length", "simplified_length")
    return replace(pool, label=label, test_size=len(kept), accuracy=accuracy)


def experiments(request: Request, chosen: Sequence[Condition] = ()) -> list[Experiment]:
    """Every split is loaded now, so that one that cannot be had is refused before any training."""
    if not chosen:
        chosen, everything = _conditions(request), STUDIES[request.study]
        reason = "changes our own recipe, and is no contrast with the paper's; use --preset book"
        if not chosen:
            raise InputError(f"{request.study} {reason}")
        for each in everything:
            if each not in chosen:
                print(f"{each.name} is left out: it {reason}", file=sys.stderr)
    split = cache(lambda name: load_split(name, request.regenerate))
    return [ScanExperiment(each, request, split(each.split)) for each in chosen]


def _conditions(request: Request) -> list[Condition]:
    return [each for each in STUDIES[request.study] if each.at_paper or request.preset != "paper"]


def _summary(request: Request) -> Rows:
    recorded = Recorded(request.results)
    return {each.name: recorded.of(each).tolist() for each in _conditions(request)}


STUDY = Study(experiments, _summary, ("device", "scheduler", "regenerate"))
