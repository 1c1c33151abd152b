"""Which pairs and word vectors each preset trains on."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from compgen_utils.data import published
from compgen_utils.data.fetching import DataFile, DataUnavailableError, fetch, find, in_reach
from compgen_utils.data.tables import Columns
from compgen_utils.errors import unknown
from compgen_utils.nli.config import configure
from compgen_utils.nli.files import Labels, PairFile, read_pairs, read_vectors
from compgen_utils.nli.pairs import Corpus
from compgen_utils.nli.synthetic import synthetic_corpus

SUBSET_PAIRS = 56_035
SUBSET_VECTORS = 17_664
_PARTS = ("train", "dev", "test")


def load_corpus(preset: str, data: str | None = None) -> Corpus:
    """A preset's own data, and never a substitute unless `data` names one.

    `smoke` is synthetic, `quick` and `book` read our subset of SNLI, and `paper` reads all of
    it. "official" replaces the subset with a sample of the official set, of the same size.
    """
    configure(preset)
    if data not in (None, "official", "synthetic"):
        raise unknown("data", data, ("official", "synthetic"))
    if data == "synthetic" or (preset == "smoke" and not data):
        return synthetic_corpus(600 if preset == "smoke" else 8000)
    if preset == "paper":
        fetch(published.SNLI)  # first, so that a failure comes before GloVe's long download
        glove, name = fetch(published.GLOVE_840B), "GloVe 840B (300 dimensions)"
        return with_vectors(_official(), glove, name, "glove.840B.300d.txt")
    if data:
        corpus = _official(600 if preset == "smoke" else SUBSET_PAIRS)
    else:
        corpus = _corpus(
            [read_pairs(_subset_file(file)) for file in published.SNLI_SUBSET], "SNLI subset"
        )
    if preset != "book":
        return corpus
    name = f"GloVe 6B (50 dimensions, first {SUBSET_VECTORS:,} words)"
    if data and not find(published.GLOVE_SUBSET):  # which holds these same lines
        return with_vectors(
            corpus, fetch(published.GLOVE_6B), name, "glove.6B.50d.txt", SUBSET_VECTORS
        )
    return with_vectors(corpus, _subset_file(published.GLOVE_SUBSET), name)


def corpus_in_reach(preset: str) -> Corpus:
    """The pairs of a `preset`: real ones if they are here or can be fetched, else synthetic.

    >>> len(cg.nli.corpus_in_reach("smoke").train)
    600
    """
    return in_reach(load_corpus, preset, published.SNLI)


def read_corpus(
    train: str | Path,
    dev: str | Path,
    test: str | Path,
    *,
    labels: Labels = None,
    columns: Columns = None,
) -> Corpus:
    """A corpus from your own `train`, `dev` and `test` files: JSON, or tables with a header.

    `labels` says what each of the files' labels means, with None for "no label"; a list gives
    the meanings of 0, 1 and 2, and -1 is then none. `columns` names the premise's, the
    hypothesis's and the label's, by name, nested key or position from 1.

    >>> _ = Path("pairs.csv").write_text("a,b,y\\nA dog runs.,A dog moves.,0\\n")
    >>> files = ["pairs.csv"] * 3
    >>> cg.nli.read_corpus(*files, labels={0: "entailment"}, columns="a,b,y").test[0].label
    'entailment'
    """
    parts = [read_pairs(path, labels=labels, columns=columns) for path in (train, dev, test)]
    return _corpus(parts, Path(train).name)


def with_vectors(
    corpus: Corpus, path: str | Path, name: str, member: str | None = None, lines: int | None = None
) -> Corpus:
    """The corpus with pretrained vectors for its words. Tables will call them `name`."""
    words = {word for sentence in corpus.words.values() for word in sentence}
    result = replace(corpus, vectors=read_vectors(path, words, member, lines), embeddings=name)
    vars(result)["words"] = corpus.words  # the same sentences, so keep the cache
    return result


def _subset_file(file: DataFile) -> Path:
    if path := find(file):
        return path
    raise DataUnavailableError(
        f"this study was recorded on a subset of SNLI and GloVe that is not published, and "
        f"COMPGEN_DATA does not hold {file.name}. Pass --data official to train on a sample of "
        "the official set, of the same size; it is labelled as different data"
    )


def _official(sample: int | None = None) -> Corpus:
    archive = fetch(published.SNLI)
    parts = [read_pairs(archive, f"snli_1.0/snli_1.0_{part}.jsonl") for part in _PARTS]
    if sample is None:
        return _corpus(parts, "official SNLI")
    # RandomState's stream is frozen, so every version of numpy draws the same sample.
    rows = np.random.RandomState(0).permutation(len(parts[0].pairs))[:sample]
    parts[0] = parts[0]._replace(pairs=tuple(parts[0].pairs[row] for row in rows))
    return _corpus(parts, "sample of official SNLI")


def _corpus(parts: list[PairFile], source: str) -> Corpus:
    dropped = {name: part.dropped for name, part in zip(_PARTS, parts, strict=True)}
    return Corpus(parts[0].pairs, parts[1].pairs, parts[2].pairs, source, dropped=dropped)
