"""What ten times the words, the seeds or the length of an answer cost in time and memory."""

import multiprocessing
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from compgen_utils.compute.machine import hardware
from compgen_utils.data.examples import Example, Split
from compgen_utils.runs.audit import audit
from compgen_utils.runs.run import Run
from compgen_utils.runs.selection import select
from compgen_utils.runs.sweeps import sweep
from compgen_utils.seq2seq.families import configure, family_of

Cost = dict[str, float]
_EXAMPLES = 500  # for the transformer
_LEAST_SECONDS = 1.5  # for which a piece of work is repeated
_sweep = partial(sweep, preset="smoke", device="cpu", jobs=1, progress=False)


def _verbs(count: int) -> Split:
    """Five commands for each verb. Of every tenth verb, training shows only the first."""
    train, test = list[Example](), list[Example]()
    for number in range(count):
        verb, action = f"verb{number}", f"VERB{number}"
        train.append(Example((verb,), (action,)))
        for times in range(2, 6):
            example = Example((verb, f"x{times}"), (action,) * times)
            (train if number % 10 else test).append(example)
    return Split(f"{count} verbs", tuple(train), tuple(test))


def _traced(work: Callable[[], object]) -> Cost:
    """The mean CPU time, and the peak of what Python and numpy allocate.

    Small work is repeated more often, so that it pays its share of garbage collection.
    """
    work()  # so that imports are not counted
    start, runs = time.process_time(), 0
    while (seconds := time.process_time() - start) < _LEAST_SECONDS or not runs:
        work()
        runs += 1
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"seconds": seconds / runs, "megabytes": peak / 2**20}


def _augment(words: int) -> Cost:
    split, config = _verbs(words), configure("luong", augment=True)
    return _traced(lambda: (audit(split, config), family_of("luong").examples(config, split.train)))


def _select(split: str | Split, seeds: int) -> Cost:
    with tempfile.TemporaryDirectory(prefix="compgen-") as folder:
        _sweep(split, "luong", range(seeds), out=Path(folder), max_actions=6)
        return _traced(lambda: select(Run(folder)))


def _train_transformer(length: int, actions: int) -> Cost:
    """Torch's memory cannot be traced, so this is the rise in the process's resident size."""
    import psutil

    ids = np.random.default_rng(0).permutation(_EXAMPLES * length) % actions
    answers = (tuple(map(str, row)) for row in ids.reshape(_EXAMPLES, length))
    train = tuple(Example(tuple(f"{row:03}"), answer) for row, answer in enumerate(answers))
    split = Split("long answers", train, (Example(tuple("999"), train[0].actions),))
    _sweep("colours", "transformer")  # so that loading torch is not counted
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.process_time()
    _sweep(split, "transformer", checkpoints=1)
    done.set()
    return {"seconds": time.process_time() - start, "megabytes": (max(sizes) - sizes[0]) / 2**20}


def _transformer(length: int, actions: int) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_train_transformer, length, actions).result()


def benchmark(words: int = 500, seeds: int = 40, length: int = 40) -> dict[str, Any]:
    """Each piece of work at these sizes, and at ten times them."""
    work: list[tuple[str, str, int, Callable[[int], Cost]]] = [
        ("augment", "words", words, _augment),
        ("select", "words", words, lambda size: _select(_verbs(size), 2)),
        ("select", "seeds", seeds, partial(_select, "colours")),
        ("transformer", "actions long", length, partial(_transformer, actions=_EXAMPLES * length)),
    ]
    rows = []
    for name, unit, size, cost in tqdm(work, "growth"):
        small, large = ({"size": each} | cost(each) for each in (size, 10 * size))
        growth = {key: large[key] / max(small[key], 1e-3) for key in ("seconds", "megabytes")}
        rows.append({"name": name, "unit": unit, "sizes": [small, large], "growth": growth})
    return {"hardware": hardware("cpu"), "rows": rows}
