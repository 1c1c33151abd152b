"""Training one model over many seeds."""

import inspect
import re
import shutil
import sys
import tempfile
import time
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np

from compgen_utils.data.examples import Split
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError, InputWarning, check_count, unknown
from compgen_utils.progress import update_interval
from compgen_utils.runs import identity, store, workers
from compgen_utils.runs.audit import Audit, audit, check_held_out, describe_classes
from compgen_utils.runs.migration import Header, as_started
from compgen_utils.runs.run import FITTED, Run, name_seeds
from compgen_utils.runs.trainer import Trainer
from compgen_utils.seq2seq import families
from compgen_utils.seq2seq.backends import Backend, choose, load_fused_engine
from compgen_utils.seq2seq.corpus import Vocabulary
from compgen_utils.seq2seq.custom import (
    CUSTOM,
    check_arguments,
    check_class,
    load_class,
    names_a_file,
)
from compgen_utils.seq2seq.engines import Network, Variant
from compgen_utils.seq2seq.families import ALL_MODELS, FAMILIES, configure, family_of, setting_names
from compgen_utils.seq2seq.family import PaddingError, Setup
from compgen_utils.seq2seq.settings import MAX_ACTIONS, MAX_SEED, Settings

MAX_SEEDS = 10_000
_WORTH_KEEPING = 60.0  # seconds of training, after which a run without `out` is not deleted


def sweep(
    split: str | Split,
    model: str | Callable[..., Any],
    seeds: str | Iterable[int] = (0,),
    *,
    preset: str = "quick",
    out: str | Path | None = None,
    score: Callable[..., Any] | None = None,
    values: Callable[..., Any] | None = None,
    device: str = "auto",
    engine: str = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Train a model once for each seed, and return the run.

    Args:
        split: A `Split`, or the name of one.
        model: A model's name, or your own subclass of `nn.Module`, itself or as "FILE.py:Class".
        seeds: Which seeds, such as `range(10)` or "1,3,10-12".
        preset: The size: "smoke", "quick", "book" or "paper". The paper's five models also have
            "free-running", which is "book" without teacher forcing, "thorough" and "long".
        out: A folder that keeps the run, so that only missing seeds are trained next time.
            Without one, the run lasts as long as the result. If it took over a minute, it stays
            in a temporary folder, which is named.
        score: Your own attention score, from a query and keys.
        values: Your own choice of what attention reads, from embeddings and encoder states.
        device: "cpu", "cuda", "cuda:N" or "mps". "auto" takes a GPU if the work is large enough.
        engine: "auto", "torch" or "fused".
        jobs: How many seeds train at once on the CPU. The default is one a core, up to 8.
        scheduler: The address of a Dask cluster to train on.
        progress: Whether to draw a progress bar.
        settings: Changes to the preset, and arguments of your own module's class.

    >>> cg.sweep("addprim_jump", "luong", "0-1", preset="smoke", dropout=0.2).seeds
    (0, 1)
    """
    plan = Plan.of(
        model,
        preset,
        settings,
        score=score,
        values=values,
        device=device,
        engine=engine,
        jobs=jobs,
        scheduler=scheduler,
    )
    wanted = parse_seeds(seeds)
    if scheduler and out is None:
        raise InputError("a scheduler needs `out`, a folder that all its workers share")
    split = load_split(split) if isinstance(split, str) else split
    if out is not None:
        return plan.train(split, wanted, Path(out), progress)
    folder, began = Path(tempfile.mkdtemp(prefix="compgen-")), time.monotonic()
    delete = partial(shutil.rmtree, folder, ignore_errors=True)
    try:
        run = plan.train(split, wanted, folder, progress)
    except BaseException:
        if not _keep(folder, time.monotonic() - began):
            delete()
        raise
    if not _keep(folder, time.monotonic() - began):
        weakref.finalize(run, delete)
    return run


def _keep(folder: Path, seconds: float) -> bool:
    """Whether a temporary run took too long to be deleted. If so, say where it is."""
    if kept := seconds > _WORTH_KEEPING and any(folder.glob("seed-*/*.safetensors")):
        _say(
            f"this sweep had no `out`, so its training is kept in {folder}, which the system may "
            "clear. Move that folder, and pass it as `out` to use it again or go on"
        )
    return kept


@dataclass(frozen=True)
class Plan:
    """What a sweep trains, and on which hardware, checked before any data is read.

    `sweep`, `compgen train` and the recorded studies each make one, and then call `train`.
    """

    config: Settings
    preset: str
    given: frozenset[str]  # the settings that the reader named
    variant: Variant
    backend: Backend
    jobs: int | None
    scheduler: str | None

    @classmethod
    def of(
        cls,
        model: str | Callable[..., Any],
        preset: str,
        settings: Mapping[str, Any],
        *,
        score: Callable[..., Any] | None = None,
        values: Callable[..., Any] | None = None,
        device: str = "auto",
        engine: str = "auto",
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> "Plan":
        """The arguments are those of `sweep`."""
        name, variant, settings = _resolve_model(model, score, values, dict(settings))
        for each in settings.keys() & {"model", "preset"}:
            raise InputError(f"{each} is not a setting, so --set cannot change it")
        config = configure(name, preset, **settings)
        # On a cluster, only the workers need the device.
        backend = choose(engine, device, variant, local=scheduler is None, model=name)
        if jobs is not None:
            check_count("jobs", jobs, 1, 1024)
        return cls(config, preset, frozenset(settings), variant, backend, jobs, scheduler)

    def going_on_with(self, stored: Header | None) -> "Plan":
        """This plan, with the defaults that a `stored` run or record began with."""
        return replace(self, config=as_started(self.config, self.preset, self.given, stored))

    def train(self, split: Split, seeds: Sequence[int], folder: Path, progress: bool = True) -> Run:
        """Train those of `seeds` that `folder` lacks, and return the run."""
        _check_examples(split)
        folder, split = folder.absolute(), store.stored_order(split)
        stored = store.stored_manifest(folder)
        if stored is None:  # a run that has begun goes on, with the overlap among its findings
            check_held_out(split.dev, split.test, "the dev set")
        config = self.going_on_with(stored).config
        if "max_actions" not in self.given:
            config = replace(config, max_actions=_decoding_limit(config, split, stored))
        trainer = Trainer(folder, split, config, self.backend, self.variant, progress)
        trainer = self._on_device(trainer, seeds, begun=stored is not None)
        found = self._prepare(trainer, seeds, stored)
        if found.word_classes:
            _say(describe_classes(found.word_classes))
        for finding in found.findings:
            warnings.warn(finding, InputWarning, stacklevel=3)
        if missing := [seed for seed in seeds if not _is_finished(trainer, seed)]:
            self._train_missing(trainer, missing, len(seeds))
        _say_failures(folder, seeds)
        run = Run(folder, **vars(self.variant))
        if stored is None:  # so that it need not read back what was just written
            run.split = split
        return run

    def _changes(self) -> dict[str, Any]:
        """The given settings that differ from the preset's, and the arguments of a module."""
        usual = families.unchanged(self.config.model, self.preset).stored()
        now = self.config.stored()
        changes = {name: x for name, x in now.items() if name in self.given and x != usual[name]}
        arguments: dict[str, Any] = changes.pop("arguments", {})
        return changes | arguments

    def _on_device(self, trainer: Trainer, seeds: Sequence[int], begun: bool) -> Trainer:
        """`trainer` on the device that will train, once the model has been tried there."""
        optional = self.backend.for_small_work is not None
        _try_model(trainer, "cpu" if optional or self.scheduler else self.backend.device, begun)
        if not optional:
            return trainer
        missing = sum(not store.result_file(trainer.folder, seed).exists() for seed in seeds)
        backend, reason = _faster_backend(trainer, max(missing, 1), self.jobs)
        if missing:
            _say(reason)
        if backend.device != "cpu" and self.variant.module:
            _try_model(trainer, backend.device, begun)
        return replace(trainer, backend=backend)

    def _prepare(self, trainer: Trainer, seeds: Sequence[int], stored: Header | None) -> Audit:
        """Start the run's folder, or check that it is this run's."""
        config, split, variant = trainer.config, trainer.split, self.variant
        found = store.stored_audit(stored) or audit(split, config)
        notes = {"preset": self.preset, "changes": self._changes(), **found._asdict()}
        if variant and (behaviour := _behaviour(trainer)):
            notes["behaviour"] = behaviour
        code = identity.fingerprints(variant)
        for notice in store.prepare(trainer.folder, config, split, code, seeds, **notes):
            _say(notice)
        store.check_seeds(trainer.folder)
        return found

    def _train_missing(self, trainer: Trainer, missing: list[int], asked: int) -> None:
        from tqdm import tqdm  # as text: a widget would not outlive its kernel

        config, split = trainer.config, trainer.split
        backend = trainer.backend
        if backend.engine == "fused" and not self.scheduler:
            load_fused_engine(_say)
        name = getattr(self.variant.module, "__name__", config.model)
        title = f"{name} on {split.name}, {len(missing)} of {asked} seeds to train, {backend}"
        total, hidden = len(missing) * config.steps, not trainer.progress
        jobs, wait = workers.count_jobs(self.jobs, config, backend.engine), False
        with tqdm(
            desc=title, total=total, unit="step", disable=hidden, mininterval=update_interval()
        ) as bar:
            while missing:  # first the seeds that are free, then those that others had started
                started = workers.dispatch(trainer, missing, wait, bar.update, jobs, self.scheduler)
                missing, wait = [], True
                with closing(started) as outcomes:
                    for outcome in outcomes:
                        missing += outcome.busy
                        for notice in outcome.notices:
                            _say(notice)


def parse_seeds(seeds: str | Iterable[int]) -> list[int]:
    """Seeds from text such as "0-9" or "1,3,10-12", or from numbers, in order and once each."""
    numbers: list[Any] = []
    if isinstance(seeds, str):
        for part in seeds.split(","):
            match = re.fullmatch(r"\s*(\d{1,10})\s*(?:[-–]\s*(\d{1,10})\s*)?", part)
            if not match or int(match[2] or match[1]) < int(match[1]):
                raise InputError(f"cannot read the seeds {seeds!r}; write 7, 0-9 or 1,3,10-12")
            numbers += range(int(match[1]), int(match[2] or match[1]) + 1)[: MAX_SEEDS + 1]
    elif isinstance(seeds, Iterable):
        numbers = list(islice(seeds, MAX_SEEDS + 1))
    else:
        raise InputError(f"seeds must list them: range({seeds}) for that many, [{seeds}] for one")
    if not 1 <= len(numbers) <= MAX_SEEDS:
        raise InputError(f"a sweep takes from 1 to {MAX_SEEDS:,} seeds")
    return sorted({check_count("a seed", seed, 0, MAX_SEED) for seed in numbers})


def _say(notice: str) -> None:
    from tqdm import tqdm

    tqdm.write(notice, file=sys.stderr)  # above any progress bar


def _resolve_model(
    model: str | Callable[..., Any],
    score: Callable[..., Any] | None,
    values: Callable[..., Any] | None,
    settings: dict[str, Any],
) -> tuple[str, Variant, dict[str, Any]]:
    """The model's name, the reader's code, and the settings with a module's arguments as one."""
    if score is not None or values is not None:
        able = [name for family in FAMILIES if "score" in family.takes for name in family.models]
        if model not in able:
            raise InputError(f"score and values replace parts of {', '.join(able[1:])} only")
    model = load_class(str(model)) if names_a_file(model) else model
    if isinstance(model, str):
        if model not in ALL_MODELS:
            raise unknown("model", model, (*ALL_MODELS, "FILE.py:Class"))
        return model, Variant(score, values), settings
    arguments = dict(settings.pop("arguments", {}))
    if isinstance(model, partial) and not model.args:
        arguments, model = model.keywords | arguments, model.func
    for name in list(inspect.signature(check_class(model)).parameters)[2:]:
        if name in settings and name not in setting_names(CUSTOM):
            arguments[name] = settings.pop(name)
    check_arguments(model, arguments)
    return CUSTOM, Variant(module=model), settings | {"arguments": arguments}


def _check_examples(split: Split) -> None:
    for part, examples in (("training", split.train), ("test", split.test)):
        if not examples:
            raise InputError(f"the {part} set of {split.name} is empty")


def _try_model(trainer: Trainer, device: str, begun: bool) -> None:
    """Refuse what cannot be trained. A run that has `begun` goes on even if it reads padding."""
    config, split = trainer.config, trainer.split
    sizes = Vocabulary.of(split.train).sizes
    setup = Setup(sizes, trainer.backend.engine, device, trainer.variant, split.train)
    try:
        family_of(config.model).check(config, setup, (*split.test, *split.dev))
    except PaddingError as error:
        if not begun:
            raise
        warnings.warn(str(error), InputWarning, stacklevel=5)


def _behaviour(trainer: Trainer) -> dict[str, Any]:
    """What a reader's code does on the CPU, where any machine can compare it."""
    vocabulary, variant = Vocabulary.of(trainer.split.train), trainer.variant
    network = Backend("torch", "cpu").start(trainer.config, vocabulary.sizes, variant)
    batch = identity.probed(vocabulary.pairs(trainer.split.train))
    try:
        found = identity.behaviour(cast(Network, network), variant, batch)
    except RuntimeError:
        if trainer.backend.device == "cpu":
            raise
        return {}  # it runs on its own device alone
    if "probe" not in found:
        message = (
            "your code does not give the same finite numbers twice under one seed, so a seed "
            "cannot be repeated and an edit may go unnoticed; draw from torch, `random` or "
            "`np.random`, not from a generator of your own"
        )
        warnings.warn(message, InputWarning, stacklevel=5)
    return found


def _say_failures(folder: Path, seeds: Sequence[int]) -> None:
    """Name the seeds that diverged, and those that never fitted their training set."""
    unfitted = {}
    for seed in seeds:
        curves, notes = store.read_arrays(store.result_file(folder, seed))
        if notes["diverged"] is not None:
            _say(f"seed {seed} diverged at step {notes['diverged']}; it scores 0 from there on")
        elif (fit := curves["train_accuracy"][-1]) < FITTED:
            unfitted[seed] = fit
    if unfitted:
        _say(
            f"{name_seeds(list(unfitted))} never fitted the training set, with at most "
            f"{max(unfitted.values()):.1%} of it right. A low test score may only mean too "
            "little training"
        )


def _decoding_limit(config: Settings, split: Split, stored: Header | None) -> int:
    """Room for answers over twice as long as any in training. SCAN's own fit the preset's."""
    longest = max(len(example.actions) for example in split.train)
    limit = max(config.max_actions, longest)
    if stored and stored["config"]["max_actions"] >= limit:  # a run keeps the limit it began with
        return int(stored["config"]["max_actions"])
    if split.source == "custom" or longest > config.max_actions:
        return max(limit, min(2 * longest + 10, MAX_ACTIONS))
    return limit


def _is_finished(trainer: Trainer, seed: int) -> bool:
    with suppress(store.DamagedError):  # whoever gets the seed's lock names the file
        return trainer.finished(seed)
    return False


def _faster_backend(trainer: Trainer, seeds: int, jobs: int | None) -> tuple[Backend, str]:
    """The GPU or the CPU, whichever should train this many seeds sooner, and why."""
    config, data, cpu = trainer.config, trainer.data, trainer.backend.for_small_work
    assert cpu is not None
    weights = cpu.start(config, data.sizes, trainer.variant, data.examples).initial(0)
    tokens = config.batch * (np.count_nonzero(data.train.target) / len(data.train.target) + 1)
    operations = 6 * tokens * sum(each.size for each in weights.values())
    stacks = family_of(config.model).stacks and not trainer.variant
    jobs = workers.count_jobs(jobs, config, cpu.engine)
    return trainer.backend.choose_device(operations, seeds, jobs, stacks)
