"""Which text and which questions each preset uses."""

from typing import NamedTuple

from compgen_utils.data import published
from compgen_utils.data.fetching import DataUnavailableError, fetch, find, in_reach
from compgen_utils.errors import unknown
from compgen_utils.word2vec import synthetic
from compgen_utils.word2vec.analogies import Question, read_questions
from compgen_utils.word2vec.corpus import Corpus, read_corpus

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
