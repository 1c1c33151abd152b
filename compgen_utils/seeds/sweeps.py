"""Training one model over many seeds."""

import re
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from compgen_utils.errors import InputError, check_count, unknown
from compgen_utils.progress import pace
from compgen_utils.scan import Split, load_split
from compgen_utils.seeds import store, workers
from compgen_utils.seeds.run import Run, fingerprints
from compgen_utils.seeds.training import Outcome, Trainer
from compgen_utils.seq2seq import ALL_MODELS, MODELS, Config, configure
from compgen_utils.seq2seq.config import CUSTOM, MAX_ACTIONS, MAX_SEED
from compgen_utils.seq2seq.corpus import Vocabulary
from compgen_utils.seq2seq.engines import Backend, Variant, choose

MAX_SEEDS = 10_000
_MAX_MEANINGS = 25_000_000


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


def count_jobs(jobs: int | None, config: Config, engine: str = "fused") -> int:
    """`jobs` itself, or by default a job a core, as far as they fit in about 2 GB."""
    from joblib import cpu_count

    if jobs is not None:
        return check_count("jobs", jobs, 1, 1024)
    return int(min(cpu_count(), 1 if config.units > 256 else 8 if engine == "fused" else 4))


def sweep(
    split: str | Split,
    model: str | type,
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
    """Train `model` on `split` once for each seed, and return the run.

    `model` is a name, or your own subclass of `nn.Module`: see `book/models.md`.
    With `out`, the run is kept in that folder and only its missing seeds are trained. Without,
    it lasts as long as the result. `score` and `values` replace those parts of attention, and
    `settings` change any field of the preset's `Config`. `jobs` is how many seeds train at once
    on the CPU (default: a seed a core, up to 8); `scheduler` is a Dask cluster's address.
    """
    from tqdm.auto import tqdm

    name, variant = _identified(model, score, values)
    config, wanted = configure(name, preset, **settings), parse_seeds(seeds)
    # A cluster's devices are its workers' business; this machine need not have them.
    backend = choose(engine, device, variant, local=scheduler is None, model=name)
    jobs = count_jobs(jobs, config, backend.engine)
    if scheduler and out is None:
        raise InputError("a scheduler needs `out`, a folder that all its workers share")
    split = load_split(split) if isinstance(split, str) else split
    _check_data(split, name)
    if "max_actions" not in settings:
        config = replace(config, max_actions=_decoding_limit(config, split, out))
    if variant:
        _check_code(config, variant, split)

    folder = Path(tempfile.mkdtemp(prefix="compgen-") if out is None else out).absolute()
    say = partial(tqdm.write, file=sys.stderr)
    for notice in store.prepare(folder, config, split, fingerprints(variant)):
        say(notice)
    if cut := sum(len(example.actions) > config.max_actions for example in split.test):
        say(
            f"{cut:,} test answers are longer than the decoding limit of {config.max_actions} "
            "actions, and will count as wrong; the setting max_actions raises it"
        )
    run = Run(folder, **vars(variant))
    if out is None:
        weakref.finalize(run, shutil.rmtree, folder, ignore_errors=True)

    trainer = Trainer(folder, config, backend, variant)
    missing, wait = [seed for seed in wanted if not _whole(trainer, seed)], False
    if missing and backend.engine == "fused" and not scheduler:
        _compile(backend, say)
    name = getattr(model, "__name__", name)
    title = f"{name} on {split.name}, {len(missing)} of {len(wanted)} seeds to train, {backend}"
    total, hidden = len(missing) * config.steps, not (progress and missing)
    with tqdm(desc=title, total=total, unit="step", disable=hidden, mininterval=pace()) as bar:
        while missing:  # first the seeds that are free, then those that others had started
            with closing(
                _dispatch(trainer, missing, wait, bar.update, jobs, scheduler)
            ) as outcomes:
                missing, wait = [], True
                for outcome in outcomes:
                    missing += outcome.busy
                    for notice in outcome.notices:
                        say(notice)
    for seed in wanted:
        if (step := store.read_arrays(store.result_file(folder, seed))[1]["diverged"]) is not None:
            say(f"seed {seed} diverged at step {step}; it scores 0 from there on")
    return run


def _identified(
    model: str | type, score: Callable[..., Any] | None, values: Callable[..., Any] | None
) -> tuple[str, Variant]:
    """The model's name in a `Config`, and whatever code the reader brought."""
    if (score is not None or values is not None) and model not in MODELS:
        raise InputError(f"score and values replace parts of {', '.join(MODELS[1:])} only")
    if isinstance(model, str):
        if model not in ALL_MODELS:
            raise unknown("model", model, ALL_MODELS)
        return model, Variant(score, values)
    from compgen_utils.seq2seq.module_engine import check_class

    check_class(model)
    return CUSTOM, Variant(module=model)


def _check_data(split: Split, model: str) -> None:
    for name, examples in (("training", split.train), ("test", split.test)):
        if not examples:
            raise InputError(f"the {name} set of {split.name} is empty")
    words, actions = Vocabulary.of(split.train).sizes
    if model == "systematic" and words * actions > _MAX_MEANINGS:
        raise InputError(
            f"systematic keeps a number for each pair of a word and an action, and {split.name} "
            f"has {words * actions:,} pairs; the limit is {_MAX_MEANINGS:,}"
        )


def _check_code(config: Config, variant: Variant, split: Split) -> None:
    from compgen_utils.seq2seq import module_engine, torch_engine

    if not isinstance(variant.module, type):
        return torch_engine.check(config, variant)
    words = max(len(example.command) for example in (*split.train, *split.test))
    steps = max(config.max_actions, *(len(example.actions) + 1 for example in split.train))
    return module_engine.check(variant.module, Vocabulary.of(split.train).sizes, words, steps)


def _decoding_limit(config: Config, split: Split, out: str | Path | None) -> int:
    """Room for answers over twice as long as any in training. SCAN's own fit the preset's."""
    longest = max(len(example.actions) for example in split.train)
    tight = max(config.max_actions, longest)
    if out is not None and (Path(out) / "manifest.json").is_file():
        stored: int = store.read_manifest(Path(out))["config"]["max_actions"]
        if stored >= tight:  # a run goes on with the limit that it began with
            return stored
    return tight if split.source != "custom" else max(tight, min(2 * longest + 10, MAX_ACTIONS))


def _whole(trainer: Trainer, seed: int) -> bool:
    with suppress(store.DamagedError):  # whoever gets the seed's lock names the file
        return trainer.finished(seed)
    return False


def _compile(backend: Backend, say: Callable[[str], None]) -> None:
    """Load the kernel before any thread needs it, and explain the wait if there is one."""
    notice = threading.Timer(5, say, ["compiling the fused engine; this happens once"])
    notice.daemon = True
    notice.start()
    try:
        engine = backend.start(configure("lstm", "smoke", max_actions=1), (2, 2))
        engine.decode(engine.initial(0), np.ones((1, 1), np.int32))
    finally:
        notice.cancel()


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
        from compgen_utils.seq2seq.torch_engine import group_size

        jobs = 1
        # A reader's code need not be something that vmap can run, and nn.LSTM is not.
        if trainer.config.model in MODELS and not trainer.variant:
            size = group_size(
                trainer.config, trainer.data.sizes, trainer.data.train, backend.device
            )
    groups = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    if scheduler:
        yield from workers.on_cluster(trainer, groups, wait, advance, scheduler)
    elif min(jobs, len(groups)) == 1:
        yield from workers.here(trainer, groups, wait, advance)
    else:
        spread = workers.in_threads if backend.engine == "fused" else workers.in_processes
        yield from spread(trainer, groups, wait, advance, min(jobs, len(groups)))
