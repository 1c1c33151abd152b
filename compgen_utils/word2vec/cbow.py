"""A CBOW model: its weights, its checkpoint, and training it on any number of threads."""

import json
import math
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count
from tqdm import tqdm

from compgen_utils.data.files import replacing
from compgen_utils.errors import InputError, check_count, too_new, unknown
from compgen_utils.progress import update_interval
from compgen_utils.word2vec import kernel
from compgen_utils.word2vec.config import Config
from compgen_utils.word2vec.corpus import Corpus, Ids
from compgen_utils.word2vec.kernel import Examples, Floats, matrix
from compgen_utils.word2vec.vectors import Vectors

FORMAT = 1
MAX_WEIGHTS = 2 * 10**9
FINAL_RATE = 1e-4  # as a share of the first
_CHUNK = 100_000  # words that a thread takes at a time; no context crosses a chunk's end
_SLOTS_A_WORD = 64  # in the table of negatives: enough for the rarest word to fill several
_ROWS = 4096  # drawn at a time, so that no second copy of a matrix is made


@dataclass(eq=False)
class Model:
    """CBOW's weights after `passes_done` passes. `inputs` and `outputs` are the kernel's."""

    config: Config
    seed: int
    words: tuple[str, ...] = field(repr=False)
    inputs: Floats = field(repr=False)
    outputs: Floats = field(repr=False)
    passes_done: int = 0

    @property
    def weights(self) -> dict[str, Floats]:
        """Views (vocabulary, dimensions): `x` for a word in a context; `m`, `n`, `c` as target."""
        width, used = self.inputs.shape[1], self.config.dimensions
        starts = zip("mnc", range(0, self.outputs.shape[1], width), strict=False)
        return {"x": self.inputs[:, :used]} | {
            name: self.outputs[:, start : start + used] for name, start in starts
        }

    @property
    def vectors(self) -> Vectors:
        """The word vectors: those that words have in a context, and not as targets."""
        return Vectors(self.words, self.weights["x"])


def initial(words: tuple[str, ...], config: Config, seed: int) -> Model:
    """Contexts start uniform in ±1/D, as in gensim. A seed gives both models the same ones."""
    rows, size, parts = len(words), config.dimensions, 1 if config.linear else 3
    if (weights := rows * size * (1 + parts)) > MAX_WEIGHTS:
        raise InputError(
            f"{rows:,} words in {size} dimensions need {weights:,} weights; the limit is "
            f"{MAX_WEIGHTS:,}. Use fewer dimensions or a higher min_count"
        )
    model = Model(config, seed, words, matrix(rows, size), matrix(rows, size, parts))
    rng = np.random.default_rng([seed, 0])
    bounds = {"x": 1 / size} if config.linear else {"x": 1 / size, "n": config.start}
    for name, bound in bounds.items():
        for start in range(0, rows, _ROWS):
            part = model.weights[name][start : start + _ROWS]
            part[:] = (2 * rng.random(part.shape, np.float32) - 1) * bound
    return model


def _identity(model: Model, corpus: Corpus) -> dict[str, object]:
    return asdict(model.config) | {"seed": model.seed, "the corpus's checksum": corpus.checksum}


def save(model: Model, corpus: Corpus, path: Path) -> None:
    notes = {"format": FORMAT, "passes_done": model.passes_done, "run": _identity(model, corpus)}
    texts = {"notes": json.dumps(notes), "words": " ".join(model.words)}
    arrays = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
    with replacing(path) as file:
        np.savez(file, **arrays, **model.weights)  # type: ignore[arg-type]


def restore(model: Model, corpus: Corpus, path: Path) -> None:
    """Bring a fresh `model` to where the same run had got when it was saved."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            notes = json.loads(arrays["notes"].tobytes())
            if notes["format"] > FORMAT:
                raise too_new(path, notes["format"])
            found = [
                f"{name} is {notes['run'][name]!r} there and {value!r} here"
                for name, value in _identity(model, corpus).items()
                if notes["run"][name] != value
            ]
            if found:
                raise InputError(f"{path} holds another run: {'; '.join(found)}. Use another file")
            for name, weights in model.weights.items():
                weights[:] = arrays[name]
            model.passes_done = notes["passes_done"]
    except InputError:
        raise
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged or is not a CBOW checkpoint ({error}); delete it to start again, "
            "or use another file"
        ) from None


class Sampler:
    """Subsamples frequent words, and draws windows and negatives, as word2vec does.

    These are all of a pass's random numbers: the kernel draws none.
    """

    def __init__(self, corpus: Corpus, config: Config) -> None:
        self._config = config
        ratio = (config.sample or 1) * corpus.counts.sum() / corpus.counts
        self._keep = (np.sqrt(ratio) + ratio).astype(np.float32)
        # A word fills a share of the table in proportion to count^0.75: a draw is one look-up.
        weights = np.cumsum(corpus.counts**0.75)
        slots = max(2**16, _SLOTS_A_WORD * len(weights))
        ends = np.rint(weights * (slots / weights[-1])).astype(np.int64)
        self._table = np.repeat(np.arange(len(ends), dtype=np.int32), np.diff(ends, prepend=0))

    def draw(self, ids: Ids, rng: np.random.Generator) -> Examples:
        config = self._config
        text = ids.compress(rng.random(len(ids), np.float32) < self._keep.take(ids))
        reach = rng.integers(1, config.window + 1, len(text), np.int32)
        shape = (math.ceil(len(text) / config.shared), config.negatives)
        return Examples(text, reach, self._table.take(rng.integers(len(self._table), size=shape)))


class DivergedError(InputError):
    """The weights stopped being finite numbers."""


def count_threads(threads: int | None) -> int:
    """`threads` itself, or by default one a core, up to 16.

    >>> cg.word2vec.count_threads(2)
    2
    """
    return min(cpu_count(), 16) if threads is None else check_count("threads", threads, 1, 1024)


def suited_to(corpus: Corpus) -> dict[str, Any]:
    """Settings for a `corpus` of any length: a short one is subsampled less, and read more often.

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

    hardware = "1 CPU thread" if threads == 1 else f"{threads} CPU threads"
    bar = tqdm(
        desc=f"{model}, D = {config.dimensions}, {hardware}",
        initial=trained.passes_done * size,
        total=config.passes * size,
        unit="word",
        unit_scale=True,
        disable=not progress,
        mininterval=update_interval(),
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
