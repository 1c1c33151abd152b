"""Passes over a corpus, on any number of threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count
from tqdm import tqdm

from compgen_utils.errors import InputError, check_count, unknown
from compgen_utils.progress import pace
from compgen_utils.word2vec import kernel
from compgen_utils.word2vec.config import Config
from compgen_utils.word2vec.corpus import Corpus
from compgen_utils.word2vec.model import Model, initial, restore, save
from compgen_utils.word2vec.sampling import Sampler

_CHUNK = 100_000  # words that a thread takes at a time; no context crosses a chunk's end
FINAL_RATE = 1e-4


class DivergedError(InputError):
    """The weights stopped being finite numbers."""


def count_threads(threads: int | None) -> int:
    """`threads` itself, or by default one a core, up to 16.

    >>> cg.word2vec.count_threads(2)
    2
    """
    return min(cpu_count(), 16) if threads is None else check_count("threads", threads, 1, 1024)


def suited_to(corpus: Corpus) -> dict[str, Any]:
    """Settings for a `corpus` of any length: a short one is thinned less, and read more often.

    >>> corpus = cg.word2vec.from_text(" ".join("abcdefghijklmnopqrstuvwxyz" * 50))
    >>> settings = cg.word2vec.suited_to(corpus)
    """
    size = len(corpus.ids)
    return {
        "passes": min(50, max(3, 20_000_000 // size)),
        "sample": max(1e-4, min(1e-2, 100 / size)),
    }


def train(
    corpus: Corpus,
    model: str = "linear",
    *,
    seed: int = 0,
    threads: int | None = None,
    checkpoint: str | Path | None = None,
    progress: bool = True,
    **settings: Any,
) -> Model:
    """Train one `seed` of the `model` "linear" or "broken-stick" on `corpus`, on the CPU.

    `settings` are fields of `Config`. On one thread, a seed gives exactly the same weights each
    time. More `threads` (the default is one a core) write to the weights without waiting for each
    other, so no two runs are the same. With `checkpoint`, the weights go to that file after each
    pass, and the same call resumes. `progress` draws a bar.

    >>> corpus = cg.word2vec.from_text(" ".join("abcdefghijklmnopqrstuvwxyz" * 50))
    >>> cg.word2vec.train(corpus, dimensions=8, passes=1, sample=0).vectors.values.shape
    (26, 8)
    """
    names = [field.name for field in fields(Config)]
    for name in settings.keys() - names:
        raise unknown("setting", name, names)
    config, threads = Config(model=model, **settings), count_threads(threads)
    trained = initial(corpus.words, config, check_count("seed", seed, 0, 2**32 - 1))
    path = None if checkpoint is None else Path(checkpoint).expanduser()
    if path and path.exists():
        restore(trained, corpus, path)
    elif path:
        path.parent.mkdir(parents=True, exist_ok=True)
    sampler, size = Sampler(corpus, config), len(corpus.ids)

    def learn(start: int) -> int:
        ids, done = corpus.ids[start : start + _CHUNK], trained.passes_done * size + start
        examples = sampler.draw(ids, np.random.default_rng([seed, 1, done]))
        left = 1 - np.array([done, done + len(ids)]) / (config.passes * size)
        first, last = config.rate * np.maximum(left, FINAL_RATE)
        kernel.descend(trained.inputs, trained.outputs, examples, config, (first, last))
        return len(ids)

    bar = tqdm(
        desc=f"{model}, D = {config.dimensions}, {threads} CPU thread{'s' * (threads > 1)}",
        initial=trained.passes_done * size,
        total=config.passes * size,
        unit="word",
        unit_scale=True,
        disable=not progress,
        mininterval=pace(),
    )
    pool = ThreadPoolExecutor(threads)
    try:
        while trained.passes_done < config.passes:
            for words in pool.map(learn, range(0, size, _CHUNK)):
                bar.update(words)
            trained.passes_done += 1
            if not np.isfinite(trained.inputs.sum(dtype=np.float64)):
                raise DivergedError(
                    f"training diverged in pass {trained.passes_done}; use a lower rate or start"
                )
            if path:
                save(trained, corpus, path)
    finally:
        pool.shutdown(cancel_futures=True)  # an interruption waits for a chunk, not for a pass
        bar.close()
    return trained
