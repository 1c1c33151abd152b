"""Our CBOW beside gensim's, with the same text, settings and threads."""

import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from compgen_utils.compute.machine import hardware
from compgen_utils.errors import InputError
from compgen_utils.studies.cbow.conditions import PASSES
from compgen_utils.word2vec.cbow import FINAL_RATE, count_threads, train
from compgen_utils.word2vec.config import MODELS, Config, load_task
from compgen_utils.word2vec.corpus import Corpus
from compgen_utils.word2vec.synthetic import synthetic_corpus
from compgen_utils.word2vec.vectors import Vectors, evaluate

SEEDS = range(3)
_SENTENCE = 10_000  # gensim ignores the rest of a longer one


def _gensim(
    corpus: Corpus, config: Config, seed: int, threads: int, from_file: bool = False
) -> tuple[float, Vectors]:
    """From lists of words, or from a file, of which each thread reads its own part."""
    from gensim.models import Word2Vec

    model = Word2Vec(
        vector_size=config.dimensions,
        window=config.window,
        negative=config.negatives,
        sample=config.sample,
        alpha=config.rate,
        min_alpha=config.rate * FINAL_RATE,
        epochs=config.passes,
        min_count=1,
        workers=threads,
        seed=seed,
    )
    model.build_vocab_from_freq(dict(zip(corpus.words, corpus.counts.tolist(), strict=True)))
    sentences = [
        [corpus.words[row] for row in corpus.ids[first : first + _SENTENCE].tolist()]
        for first in range(0, len(corpus.ids), _SENTENCE)
    ]
    with TemporaryDirectory() as folder:
        text: dict[str, Any] = {"corpus_iterable": sentences, "total_examples": len(sentences)}
        if from_file:
            (path := Path(folder, "text")).write_text("\n".join(map(" ".join, sentences)), "utf-8")
            text = {"corpus_file": str(path), "total_words": len(corpus.ids)}
        start = time.perf_counter()
        model.train(**text, epochs=config.passes)
        return time.perf_counter() - start, Vectors(corpus.words, model.wv[corpus.words])


def _ours(corpus: Corpus, config: Config, seed: int, threads: int) -> tuple[float, Vectors]:
    start = time.perf_counter()
    model = train(corpus, seed=seed, threads=threads, progress=False, **asdict(config))
    return time.perf_counter() - start, model.vectors


def benchmark(
    preset: str = "book", data: str | None = None, threads: int | None = None
) -> dict[str, Any]:
    """What `compgen bench cbow --json` prints. The contenders take turns, seed by seed."""
    try:
        import gensim
    except ImportError:
        raise InputError("this benchmark's peer is gensim; pip install gensim") from None
    threads, (corpus, questions) = count_threads(threads), load_task(preset, data)
    linear, stick = (Config(model=model, passes=PASSES[preset]["bench"]) for model in MODELS)
    contenders: dict[str, tuple[Callable[..., tuple[float, Vectors]], Config]] = {
        "gensim": (_gensim, linear),
        "linear": (_ours, linear),
        "broken stick": (_ours, stick),
        "gensim, corpus_file": (partial(_gensim, from_file=True), linear),
    }
    for config in (linear, stick):  # compiled before the clock starts
        _ours(synthetic_corpus(10_000), config, 0, 1)
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in contenders}
    turns = [(seed, name) for seed in SEEDS for name in contenders]
    for seed, name in tqdm(turns, "benchmark", unit="run"):
        code, config = contenders[name]
        seconds, vectors = code(corpus, config, seed, threads)
        runs[name].append((seconds, evaluate(vectors, questions).accuracy))
    rows = [_row(name, found, linear.passes * len(corpus.ids)) for name, found in runs.items()]
    theirs, ours, bent, from_file = (row["words_per_second"] for row in rows)
    return {
        "speedup": ours / max(theirs, from_file),
        "broken_stick_cost": ours / bent,
        "rows": rows,
        "data": corpus.name,
        "threads": threads,
        "config": asdict(stick),
        "hardware": hardware(),
        "versions": {"gensim": gensim.__version__, "numba": version("numba")},
    }


def _row(name: str, runs: list[tuple[float, float]], words: int) -> dict[str, Any]:
    seconds, accuracies = zip(*runs, strict=True)
    return {
        "name": name,
        "words_per_second": words / median(seconds),
        "accuracy": fmean(accuracies),
        "seconds": seconds,
        "accuracies": accuracies,
    }
