"""What decides a CBOW run: its settings, and each preset's text and questions."""

from dataclasses import dataclass
from typing import NamedTuple

from compgen_utils.data import published
from compgen_utils.data.fetching import DataUnavailableError, fetch, find, in_reach
from compgen_utils.errors import InputError, check_amount, check_count, unknown
from compgen_utils.word2vec import synthetic
from compgen_utils.word2vec.corpus import Corpus, read_corpus
from compgen_utils.word2vec.vectors import Question, read_questions

MODELS = ("linear", "broken-stick")
BLOCK = 4  # positions that take one step together

_COUNTS = {
    "dimensions": (1, 2048),
    "passes": (1, 1000),
    "window": (1, 100),
    "negatives": (1, 100),
    "shared": (1, 1024),
}
_AMOUNTS = {
    "rate": (0, 10),
    "sample": (0, 1),
    "start": (0, 100),
    "offset_rate": (0, 10),
    "bend": (0, 1),
}


@dataclass(frozen=True, kw_only=True)
class Config:
    """A model and how to train it. `book/word-vectors.md` says where the defaults are from."""

    model: str = "linear"
    dimensions: int = 100
    passes: int = 15
    window: int = 8  # words on each side at most; each position draws its own reach
    negatives: int = 25
    shared: int = 16  # positions, far apart in the text, that use one draw of negatives; or 1
    sample: float = 1e-4  # words more frequent than about this are subsampled; 0 keeps them all
    rate: float = 0.05  # at first; it falls in a line to a ten-thousandth of this
    # The broken stick m·x + relu(n·x + c) alone reads the rest.
    start: float = 0.3  # n starts uniform in ±start, and m and c at zero
    offset_rate: float = 0.01  # c's share of the learning rate
    bend: float = 1.0  # 1 is the relu; 0 straightens it into n·x + c

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise unknown("model", self.model, MODELS)
        for name, counts in _COUNTS.items():
            object.__setattr__(self, name, check_count(name, getattr(self, name), *counts))
        for name, amounts in _AMOUNTS.items():
            object.__setattr__(self, name, check_amount(name, getattr(self, name), *amounts))
        if self.shared % BLOCK and self.shared > 1:
            raise InputError(f"shared must be 1 or a multiple of {BLOCK}, not {self.shared}")

    @property
    def linear(self) -> bool:
        return self.model == "linear"


# Words of a real corpus (None is all of it), and of the synthetic one.
_LENGTHS = {
    "smoke": (200_000, 200_000),
    "quick": (6_000_000, 1_000_000),
    "book": (None, 1_000_000),
    "paper": (None, 1_000_000),
}


class Task(NamedTuple):
    corpus: Corpus
    questions: tuple[Question, ...]


def load_task(preset: str, data: str | None = None) -> Task:
    """A preset's own data, and never a substitute unless `data` names one.

    `smoke` is synthetic, `quick` reads the start of our Wikipedia text, `book` all of it, and
    `paper` text8. "official" puts text8 in the place of the Wikipedia text.
    """
    if preset not in _LENGTHS:
        raise unknown("preset", preset, _LENGTHS)
    if data not in (None, "official", "synthetic"):
        raise unknown("data", data, ("official", "synthetic"))
    limit, generated = _LENGTHS[preset]
    if data == "synthetic" or (preset == "smoke" and not data):
        return Task(synthetic.synthetic_corpus(generated), synthetic.QUESTIONS)
    if data or preset == "paper":
        path, name = fetch(published.TEXT8), "text8"
    elif found := find(published.WIKIPEDIA):
        path, name = found, "100 MB of Wikipedia (not text8)"
    else:
        raise DataUnavailableError(
            "this was recorded on 100 MB of Wikipedia text that is not published, and COMPGEN_DATA "
            f"does not hold {published.WIKIPEDIA.name}. Pass --data official to use text8, which "
            "is as long; it is labelled as different data"
        )
    questions = read_questions(fetch(published.QUESTIONS))
    name = f"the first {limit:,} words of {name}" if limit else name
    return Task(read_corpus(path, name, limit=limit), questions)


def task_in_reach(preset: str) -> Task:
    """The text of a `preset`: real if it is here or can be fetched, else synthetic.

    >>> task = cg.word2vec.task_in_reach("smoke")
    """
    return in_reach(load_task, preset, published.TEXT8)
