"""Training one model over many seeds."""

import inspect
import re
import shutil
import sys
import tempfile
import warnings
import weakref
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError, InputWarning, check_count, unknown
from compgen_utils.progress import pace
from compgen_utils.runs import identity, store, workers
from compgen_utils.runs.migration import as_started
from compgen_utils.runs.run import Run
from compgen_utils.runs.training import Outcome, Trainer
from compgen_utils.runs.warming import warm
from compgen_utils.seq2seq.backends import Backend, choose
from compgen_utils.seq2seq.corpus import Vocabulary
from compgen_utils.seq2seq.custom.family import CUSTOM
from compgen_utils.seq2seq.custom.loading import load_class, names_a_file
from compgen_utils.seq2seq.engines import Network, Variant
from compgen_utils.seq2seq.families import ALL_MODELS, FAMILIES, configure, family_of, setting_names
from compgen_utils.seq2seq.family import Setup
from compgen_utils.seq2seq.settings import MAX_ACTIONS, MAX_SEED, Settings

MAX_SEEDS = 10_000
_WIDE = 384  # units from which a seed's products are worth sharing among idle cores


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


def count_jobs(jobs: int | None, config: Settings, engine: str = "fused") -> int:
    """`jobs` itself, or by default a job a core, as far as they fit in about 2 GB."""
    from joblib import cpu_count

    if jobs is not None:
        return check_count("jobs", jobs, 1, 1024)
    return int(
        min(cpu_count(), 1 if vars(config).get("units", 0) > 256 else 8 if engine == "fused" else 4)
    )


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
            "free-running", which is "book" without teacher forcing.
        out: A folder that keeps the run, so that only missing seeds are trained next time.
            Without one, the run lasts as long as the result.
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
    name, variant, settings = _identified(model, score, values, settings)
    config, wanted = configure(name, preset, **settings), parse_seeds(seeds)
    # A cluster's devices are its workers' business; this machine need not have them.
    backend = choose(engine, device, variant, local=scheduler is None, model=name)
    count_jobs(jobs, config)
    if scheduler and out is None:
        raise InputError("a scheduler needs `out`, a folder that all its workers share")
    split = load_split(split) if isinstance(split, str) else split
    for part, examples in (("training", split.train), ("test", split.test)):
        if not examples:
            raise InputError(f"the {part} set of {split.name} is empty")
    _name_conflicts(split.train)
    usual = configure(name, preset).stored()
    changes = {k: x for k, x in config.stored().items() if k in settings and x != usual[k]}
    changes |= changes.pop("arguments", {})
    stored = None if out is None else store.stored_manifest(Path(out))
    config = as_started(config, preset, settings, stored)
    if "max_actions" not in settings:
        config = replace(config, max_actions=_decoding_limit(config, split, stored))
    folder = Path(tempfile.mkdtemp(prefix="compgen-") if out is None else out).absolute()
    with ExitStack() as tidying:
        if out is None:
            tidying.callback(shutil.rmtree, folder, ignore_errors=True)
        trainer = Trainer(folder, config, backend, variant, progress)
        train_seeds(
            trainer, split, wanted, jobs, scheduler, progress, preset=preset, changes=changes
        )
        run = Run(folder, **vars(variant))
        weakref.finalize(run, tidying.pop_all().close)
    return run


def train_seeds(
    trainer: Trainer,
    split: Split,
    seeds: Sequence[int],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **notes: Any,
) -> None:
    """Train those of `seeds` that the trainer's folder lacks. A new manifest gets the `notes`."""
    from tqdm import tqdm  # as text: a widget would not outlive its kernel

    folder, config = trainer.folder, trainer.config
    backend, variant = trainer.backend, trainer.variant
    vocabulary, say = Vocabulary.of(split.train), partial(tqdm.write, file=sys.stderr)
    setup = Setup(vocabulary.sizes, backend.engine, "cpu", variant, split.train)
    family_of(config.model).check(config, setup, split.test)
    if variant:
        network = cast(Network, family_of(config.model).start(config, setup))
        pairs = vocabulary.pairs(sorted(split.train))
        notes["behaviour"] = identity.behaviour(network, variant, pairs)
    code = identity.fingerprints(variant)
    for notice in store.prepare(folder, config, split, code, seeds, **notes):
        say(notice)
    if cut := sum(len(example.actions) > config.max_actions for example in split.test):
        say(
            f"{cut:,} test answers are longer than the decoding limit of {config.max_actions} "
            "actions, and will count as wrong; the setting max_actions raises it"
        )
    missing, wait = [seed for seed in seeds if not _whole(trainer, seed)], False
    if missing and config.augment and len(trainer.data.train.source) == len(split.train):
        message = "augment=True has no effect: no exchange of words gives a new example"
        warnings.warn(message, InputWarning, stacklevel=3)
    if missing and backend.for_small_work:
        backend, reason = _suited(trainer, len(missing), jobs)
        trainer = replace(trainer, backend=backend)
        say(reason)
    if missing and backend.engine == "fused" and not scheduler:
        warm(say)
    name = getattr(variant.module, "__name__", config.model)
    title = f"{name} on {split.name}, {len(missing)} of {len(seeds)} seeds to train, {backend}"
    total, hidden = len(missing) * config.steps, not (progress and missing)
    jobs = count_jobs(jobs, config, backend.engine)
    with tqdm(desc=title, total=total, unit="step", disable=hidden, mininterval=pace()) as bar:
        while missing:  # first the seeds that are free, then those that others had started
            dispatched = _dispatch(trainer, missing, wait, bar.update, jobs, scheduler)
            with closing(dispatched) as outcomes:
                missing, wait = [], True
                for outcome in outcomes:
                    missing += outcome.busy
                    for notice in outcome.notices:
                        say(notice)
    for seed in seeds:
        if (step := store.read_arrays(store.result_file(folder, seed))[1]["diverged"]) is not None:
            say(f"seed {seed} diverged at step {step}; it scores 0 from there on")


def _identified(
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
    from compgen_utils.seq2seq.custom.checks import check_class

    arguments = dict(settings.pop("arguments", {}))
    if isinstance(model, partial) and not model.args:
        arguments, model = model.keywords | arguments, model.func
    for name in list(inspect.signature(check_class(model)).parameters)[2:]:
        if name in settings and name not in setting_names(CUSTOM):
            arguments[name] = settings.pop(name)
    return CUSTOM, Variant(module=model), settings | {"arguments": arguments}


def _name_conflicts(train: Sequence[Example]) -> None:
    answers = defaultdict(list)
    for command, actions in dict.fromkeys(train):
        answers[" ".join(command)].append(" ".join(actions))
    if torn := [(command, given) for command, given in answers.items() if len(given) > 1]:
        shown = (f"{x[:80]!r} → {given[0][:80]!r} or {given[1][:80]!r}" for x, given in torn[:3])
        warnings.warn(
            f"no model can fit all the training examples, as {len(torn):,} of their inputs "
            f"{'has' if len(torn) == 1 else 'have'} more than one answer: {'; '.join(shown)}",
            InputWarning,
            stacklevel=3,
        )


def _decoding_limit(config: Settings, split: Split, stored: dict[str, Any] | None) -> int:
    """Room for answers over twice as long as any in training. SCAN's own fit the preset's."""
    longest = max(len(example.actions) for example in split.train)
    limit = max(config.max_actions, longest)
    if stored and stored["config"]["max_actions"] >= limit:  # a run keeps the limit it began with
        return int(stored["config"]["max_actions"])
    if split.source == "custom" or longest > config.max_actions:
        return max(limit, min(2 * longest + 10, MAX_ACTIONS))
    return limit


def _whole(trainer: Trainer, seed: int) -> bool:
    with suppress(store.DamagedError):  # whoever gets the seed's lock names the file
        return trainer.finished(seed)
    return False


def _suited(trainer: Trainer, seeds: int, jobs: int | None) -> tuple[Backend, str]:
    config, data, cpu = trainer.config, trainer.data, trainer.backend.for_small_work
    assert cpu is not None
    weights = cpu.start(config, data.sizes, trainer.variant, data.examples).initial(0)
    tokens = config.batch * (np.count_nonzero(data.train.target) / len(data.train.target) + 1)
    operations = 6 * tokens * sum(each.size for each in weights.values())
    stacks = family_of(config.model).stacks and not trainer.variant
    return trainer.backend.suited(operations, seeds, count_jobs(jobs, config, cpu.engine), stacks)


def _dispatch(
    trainer: Trainer,
    seeds: list[int],
    wait: bool,
    advance: workers.Advance,
    jobs: int,
    scheduler: str | None,
) -> Generator[Outcome, None, None]:
    size, backend = 1, trainer.backend
    if backend.device != "cpu" and not scheduler:
        config, data = trainer.config, trainer.data
        setup = Setup(data.sizes, backend.engine, backend.device, trainer.variant, data.examples)
        jobs, size = 1, family_of(config.model).stack_size(config, setup, data.train)
    groups = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    if backend.engine == "fused" and not scheduler and vars(trainer.config)["units"] >= _WIDE:
        from joblib import cpu_count

        spare = max(1, cpu_count() // min(jobs, len(groups)))
        trainer = replace(trainer, backend=replace(backend, threads=spare))
    if scheduler:
        yield from workers.on_cluster(trainer, groups, wait, advance, scheduler)
    elif min(jobs, len(groups)) == 1:
        yield from workers.here(trainer, groups, wait, advance)
    else:
        spread = workers.in_threads if backend.engine == "fused" else workers.in_processes
        yield from spread(trainer, groups, wait, advance, min(jobs, len(groups)))
