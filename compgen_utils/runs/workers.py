"""Where groups of seeds are trained: here, on this machine's cores, or on a Dask cluster."""

import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor
from concurrent.futures import wait as wait_for
from dataclasses import replace

from compgen_utils.errors import InputError
from compgen_utils.runs.trainer import Outcome, Trainer
from compgen_utils.seq2seq.families import family_of
from compgen_utils.seq2seq.family import Setup
from compgen_utils.seq2seq.settings import Settings

Groups = list[list[int]]
Advance = Callable[[int], None]  # is called with the number of steps done, summed over the seeds
_WIDE = 384  # units from which a seed's products are worth sharing among idle cores


class _AbandonedError(Exception):
    """Stops a thread whose sweep has ended."""


def count_jobs(jobs: int | None, config: Settings, engine: str = "fused") -> int:
    """`jobs` itself, or by default a job a core, as far as they fit in about 2 GB."""
    from joblib import cpu_count

    if jobs is not None:
        return jobs
    if vars(config).get("units", 0) > 256:
        return 1
    return int(min(cpu_count(), 8 if engine == "fused" else 4))


def dispatch(
    trainer: Trainer,
    seeds: list[int],
    wait: bool,
    advance: Advance,
    jobs: int,
    scheduler: str | None,
) -> Generator[Outcome, None, None]:
    """Train `seeds`. With `wait`, wait for any that another process is training."""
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
        yield from on_cluster(trainer, groups, wait, advance, scheduler)
    elif min(jobs, len(groups)) == 1:
        yield from (trainer.train(group, wait, advance) for group in groups)
    else:
        spread = in_threads if backend.engine == "fused" else in_processes
        yield from spread(trainer, groups, wait, advance, min(jobs, len(groups)))


def in_threads(
    trainer: Trainer, groups: Groups, wait: bool, advance: Advance, jobs: int
) -> Iterator[Outcome]:
    """For the fused engine, which releases Python's lock: no start-up and one copy of the data."""
    ended, turn = threading.Event(), threading.Lock()

    def report(steps: int) -> None:
        if ended.is_set():
            raise _AbandonedError
        with turn:
            advance(steps)

    pool = ThreadPoolExecutor(jobs)
    try:
        running = {pool.submit(trainer.train, group, wait, report) for group in groups}
        while running:  # on Windows, Ctrl-C cannot end a wait, so each is short
            done, running = wait_for(running, 0.25, FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)


def _has_ended(parent: int) -> bool:
    """Whether the process that started this one is gone."""
    if sys.platform == "win32":  # where an orphan keeps its parent's number
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        except OSError:
            return True
        state = _winapi.WaitForSingleObject(handle, 0)
        _winapi.CloseHandle(handle)
        return state != _winapi.WAIT_TIMEOUT
    return parent not in (os.getppid(), os.getpid())


def _remote(
    trainer: Trainer, group: list[int], wait: bool, parent: int | None
) -> tuple[Outcome, int]:
    """Train in another process, and count the steps."""
    counts = []

    def report(steps: int) -> None:
        counts.append(steps)
        if parent is not None and _has_ended(parent):
            os._exit(1)  # the sweep was killed; stop holding its seed's lock

    if not (trainer.folder / "manifest.json").exists():
        raise InputError(
            f"a worker cannot see {trainer.folder}; use a folder that all of them share"
        )
    return trainer.train(group, wait, report), sum(counts)


def in_processes(
    trainer: Trainer, groups: Groups, wait: bool, advance: Advance, jobs: int
) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    tasks = (delayed(_remote)(trainer, group, wait, os.getpid()) for group in groups)
    pool = Parallel(jobs, backend="loky", return_as="generator_unordered", max_nbytes=None)
    for outcome, steps in pool(tasks):
        advance(steps)
        yield outcome


def on_cluster(
    trainer: Trainer, groups: Groups, wait: bool, advance: Advance, address: str
) -> Iterator[Outcome]:
    try:
        import distributed
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        futures = [
            client.submit(_remote, trainer, group, wait, None, pure=False) for group in groups
        ]
        for future in distributed.as_completed(futures, loop=client.loop):
            outcome, steps = future.result()
            advance(steps)
            yield outcome
