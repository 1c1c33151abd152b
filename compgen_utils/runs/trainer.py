"""Training seeds into a run folder, so that stopping at any moment loses almost nothing."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from compgen_utils.compute.machine import versions
from compgen_utils.data.examples import Example, Split
from compgen_utils.runs import store
from compgen_utils.seq2seq.backends import Backend
from compgen_utils.seq2seq.corpus import END, Decoded, Pairs, Vocabulary, batches, matches
from compgen_utils.seq2seq.engines import (
    Learner,
    Regularised,
    State,
    Variant,
    decode_all,
    fits,
    learned,
)
from compgen_utils.seq2seq.families import family_of
from compgen_utils.seq2seq.randomness import order_stream
from compgen_utils.seq2seq.settings import GradientSettings, Settings

SAVE_EVERY = 60.0  # seconds between copies of a seed in mid-training, if it is small
_SAVED_AT_ONCE = 30e6  # bytes; with more to write, copies are made that much less often
_TICK = 0.25  # seconds of training between updates of the progress bar
_FIT_SAMPLE = 500  # training examples that are scored at each checkpoint but the last
_CURVES = ("accuracy", "train_accuracy", "log_probability", "attention_entropy")


class Data(NamedTuple):
    sizes: tuple[int, int]
    train: Pairs  # what batches are drawn from
    distinct: Pairs  # the training examples without repeats, shuffled
    test: Pairs
    examples: tuple[Example, ...]  # the training file
    dev: Pairs | None = None


class Outcome(NamedTuple):
    busy: list[int]  # seeds that another process is training
    notices: list[str]


@dataclass
class _History:
    """One seed so far. `curves` gain an entry at each checkpoint."""

    step: int
    curves: store.Arrays
    diverged: int | None = None

    @classmethod
    def empty(cls, config: Settings, dev: bool) -> "_History":
        names = (*_CURVES, "dev_accuracy") if dev else _CURVES
        curves: store.Arrays = {name: np.zeros(len(config.checkpoint_steps)) for name in names}
        return cls(0, curves | {"losses": np.full(config.steps, np.nan, np.float32)})


@dataclass(frozen=True)
class Trainer:
    """Everything that a thread, a process or a cluster's worker needs to train any seed."""

    folder: Path
    split: Split  # in `store.stored_order`
    config: Settings
    backend: Backend
    variant: Variant = field(default_factory=Variant)
    progress: bool = False  # whether a slow checkpoint shows a bar of its own

    @cached_property
    def data(self) -> Data:
        split = self.split
        vocabulary = Vocabulary.of(split.train)
        train = vocabulary.pairs(family_of(self.config.model).examples(self.config, split.train))
        distinct = vocabulary.pairs(list(dict.fromkeys(split.train)))
        distinct = distinct.take(np.random.default_rng(0).permutation(len(distinct.source)))
        test, dev = vocabulary.pairs(split.test), vocabulary.pairs(split.dev) if split.dev else None
        return Data(vocabulary.sizes, train, distinct, test, split.train, dev)

    @cached_property
    def _origin(self) -> dict[str, Any]:
        return store.origin(store.read_manifest(self.folder))

    def finished(self, seed: int) -> bool:
        """Whether the seed is there, whole. Raises `DamagedError` if it is there in part."""
        if not store.result_file(self.folder, seed).exists():
            return False
        store.read_arrays(store.result_file(self.folder, seed))
        store.verify_checkpoints(self.folder, seed, self.config.checkpoint_steps)
        return True

    def train(self, seeds: Sequence[int], wait: bool, advance: Callable[[int], None]) -> Outcome:
        """Train those of `seeds` that need it, side by side.

        `advance` is called with the number of steps done, summed over the seeds.
        """
        outcome, by_step = Outcome([], []), dict[int, dict[int, tuple[State, _History]]]()
        engine = self.backend.start(self.config, self.data.sizes, self.variant, self.data.examples)
        config = self.config
        if isinstance(config, GradientSettings) and (config.weight_decay or config.averaging):
            engine = Regularised(engine, config)
        with ExitStack() as locks:
            for seed in seeds:
                if not self._lock(seed, wait, locks, advance):
                    outcome.busy.append(seed)
                    continue
                try:
                    start = None if self.finished(seed) else self._resume(seed, engine)
                except store.DamagedError as error:
                    outcome.notices.append(f"{error.problem}; seed {seed} is trained again")
                    store.result_file(self.folder, seed).unlink(missing_ok=True)
                    store.resume_file(self.folder, seed).unlink(missing_ok=True)
                    start = self._resume(seed, engine)
                advance(start[1].step if start else self.config.steps)
                if start:
                    by_step.setdefault(start[1].step, {})[seed] = start
            while by_step:  # only seeds at the same step can be stacked
                step, states = by_step.popitem()
                histories = {seed: history for seed, (_, history) in states.items()}
                engine.load({seed: states.pop(seed)[0] for seed in histories})
                self._continue(engine, histories, step, advance)
        return outcome

    def _lock(
        self, seed: int, wait: bool, locks: ExitStack, advance: Callable[[int], None]
    ) -> bool:
        """The operating system frees this lock however its owner dies."""
        folder = store.seed_folder(self.folder, seed)
        folder.mkdir(exist_ok=True)
        lock = FileLock(folder / ".lock")
        while True:
            with suppress(Timeout):
                locks.enter_context(lock.acquire(timeout=_TICK if wait else 0))
                break
            if not wait:
                return False
            advance(0)
        for leftover in folder.glob(".*.tmp"):
            leftover.unlink()
        return True

    def _resume(self, seed: int, engine: Learner) -> tuple[State, _History]:
        path = store.resume_file(self.folder, seed)
        if not path.exists():
            history = _History.empty(self.config, self.data.dev is not None)
            return State.fresh(engine.initial(seed)), history
        arrays, notes = store.read_arrays(path)
        passed = tuple(step for step in self.config.checkpoint_steps if step <= notes["step"])
        store.verify_checkpoints(self.folder, seed, passed)
        parts: dict[str, store.Arrays] = {part: {} for part in State._fields}
        for key, array in arrays.items():
            part, name = key.split("/", 1)
            parts.setdefault(part, {})[name] = array.copy()
        history = _History(notes["step"], parts.pop("curves"), notes["diverged"])
        return State(**parts), history

    def _continue(
        self, engine: Learner, seeds: dict[int, _History], step: int, advance: Callable[[int], None]
    ) -> None:
        config, train = self.config, self.data.train
        draw = partial(batches, train, config.batch, config.buckets, partial=config.partial_batches)
        orders = [islice(draw(order_stream(config, seed)), step, None) for seed in seeds]
        size = sum(x.nbytes for part in engine.state(next(iter(seeds))) for x in part.values())
        pause = SAVE_EVERY * np.clip(len(seeds) * size / _SAVED_AT_ONCE, 1, 15)
        saved, stride = time.monotonic(), 1  # `stride` steps at a time, doubled up to a `_TICK`
        while step < config.steps:
            index, checkpoint = next(
                (i, s) for i, s in enumerate(config.checkpoint_steps) if s > step
            )
            began, end = time.monotonic(), min(step + stride, checkpoint)
            if any(history.diverged is None for history in seeds.values()):
                rows = np.array([list(islice(order, end - step)) for order in orders])
                losses_by_seed = engine.train(train, rows, step)
                for history, losses in zip(seeds.values(), losses_by_seed, strict=True):
                    history.curves["losses"][step:end] = losses
                    if history.diverged is None and not np.isfinite(losses).all():
                        history.diverged = step + 1 + int(np.argmin(np.isfinite(losses)))
            if time.monotonic() - began < _TICK / 2:
                stride = min(2 * stride, config.steps)
            done, step = len(seeds) * (end - step), end
            for seed, history in seeds.items():
                history.step = step
                if step == checkpoint:
                    self._checkpoint(engine, seed, history, index)
                if step == config.steps:
                    self._finish(seed, history)
            if step < config.steps and time.monotonic() - saved >= pause:
                for seed, history in seeds.items():
                    self._save(seed, engine.state(seed), history)
                saved = time.monotonic()
            advance(done)

    def _checkpoint(self, engine: Learner, seed: int, history: _History, index: int) -> None:
        weights, test, step = engine.state(seed).weights, self.data.test, history.step
        finite = all(np.isfinite(weight).all() for weight in learned(weights).values())
        if history.diverged is None and not finite:
            history.diverged = step
        decoded = Decoded.blank(len(test.source), 1)
        if history.diverged is None:
            fit = self.data.distinct.take(slice(None if step == self.config.steps else _FIT_SAMPLE))
            decoded = decode_all(engine, weights, test.source, self.progress)
            measured = (
                matches(decoded.actions, test.target),
                fits(engine, weights, fit),
                decoded.log_probability,
                decoded.entropy,
            )
            for name, values in zip(_CURVES, measured, strict=True):
                history.curves[name][index] = values.mean(dtype=np.float64)
            if self.data.dev is not None:
                history.curves["dev_accuracy"][index] = fits(engine, weights, self.data.dev).mean()
        written = decoded.actions != END
        predictions = {"actions": decoded.actions[written], "lengths": written.sum(axis=1)}
        predictions = {name: array.astype(np.uint16) for name, array in predictions.items()}
        for kind, arrays in (("weights", weights), ("predictions", predictions)):
            store.write_arrays(store.checkpoint_file(self.folder, seed, step, kind), arrays)

    def _save(self, seed: int, state: State, history: _History) -> None:
        parts = state._asdict() | {"curves": history.curves}
        arrays = {f"{part}/{name}": x for part, named in parts.items() for name, x in named.items()}
        path = store.resume_file(self.folder, seed)
        notes = {"step": history.step, "diverged": history.diverged, "run": self._origin}
        store.write_arrays(path, arrays, seed=seed, **notes)

    def _finish(self, seed: int, history: _History) -> None:
        store.write_arrays(
            store.result_file(self.folder, seed),
            history.curves,
            seed=seed,
            run=self._origin,
            diverged=history.diverged,
            backend=str(self.backend),
            hardware=self.backend.hardware(),
            versions=versions(),
        )
        store.resume_file(self.folder, seed).unlink(missing_ok=True)
