"""A model's weights, their start, and the file that keeps them between passes."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from compgen_utils.data.files import replacing
from compgen_utils.errors import InputError, too_new
from compgen_utils.word2vec.config import Config
from compgen_utils.word2vec.corpus import Corpus
from compgen_utils.word2vec.kernel import Floats, matrix
from compgen_utils.word2vec.vectors import Vectors

FORMAT = 1
MAX_WEIGHTS = 2 * 10**9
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
        """The word vectors proper: those that words have in a context."""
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
    for name, bound in ({"x": 1 / size} | ({} if config.linear else {"n": config.start})).items():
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
