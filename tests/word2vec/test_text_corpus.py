"""Reading text as people write and save it."""

import gzip
import re
import unicodedata
import zipfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compgen_utils.data.fetching import DataUnavailableError
from compgen_utils.errors import InputError
from compgen_utils.word2vec import corpus as module
from compgen_utils.word2vec.config import load_task, task_in_reach
from compgen_utils.word2vec.corpus import from_text, read_corpus

PROSE = """“The Café is NAÏVE,” said Zoë—twice; the ﬁrst in 1999.

Won't you co\xadoperate? <b>Größe</b> & Москва, हिन्दी...
one_two\tthree
"""
WORDS = "the café is naïve said zoë twice the first in 1999 won t you cooperate b größe b москва"
WORDS += " हिन्दी one two three"


def spelled(corpus):
    return [corpus.words[row] for row in corpus.ids]


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r").replace(" ", "\xa0").encode(),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_prose_reads_alike_however_it_was_saved(tmp_path, save):
    (tmp_path / "novel.txt").write_bytes(save(PROSE * 60))
    assert spelled(read_corpus(tmp_path / "novel.txt")) == WORDS.split() * 60


@given(
    st.integers(0, 99), st.integers(1, 300), st.integers(1, 12), st.none() | st.integers(2000, 4000)
)
def test_any_cutting_into_pieces_gives_a_plain_count_s_corpus(seed, piece, least, limit):
    rng = np.random.default_rng(seed)
    gaps = rng.choice([" ", ", ", "\n", "--"], 3000)
    text = "".join(
        f"É{rank}{gap}" for rank, gap in zip(rng.geometric(0.02, 3000), gaps, strict=True)
    )
    words = re.findall(r"\w+", text.lower())[:limit]
    counts = Counter(words)
    pieces = (text[start : start + piece] for start in range(0, len(text), piece))
    corpus = from_text(pieces, min_count=least, limit=limit)
    assert spelled(corpus) == [word for word in words if counts[word] >= least]
    ranked = [pair for pair in counts.most_common() if pair[1] >= least]
    assert list(zip(corpus.words, corpus.counts, strict=True)) == ranked
    assert corpus.length == len(words)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "too small to train on. Of its 0 words"),
        (b"A short note. " * 9, "Of its 27 words, 27 are among the 3 that occur at least 5"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"%PDF-1.4\n" + b"1 0 obj << /Type /Page >> endobj\n" * 500, "not a text file"),
        (b"\x01\x02\x03 abc \x04" * 500, "not a text file"),
        (b"one\ntwo\ncaf\xe9", "line 3: not UTF-8 text"),
        (b"a" * 20_000, "letters with no space"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_trained_on_is_named(tmp_path, content, message):
    (tmp_path / "mine.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"mine.txt.*{message}"):
        read_corpus(tmp_path / "mine.txt")


def test_a_missing_file_a_folder_and_a_word_document(tmp_path):
    with zipfile.ZipFile(tmp_path / "essay.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", "<document/>")
    for name, message in (("no.txt", "No such file"), ("", ": "), ("essay.docx", "plain text")):
        with pytest.raises(InputError, match=message):
            read_corpus(tmp_path / name)


def test_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_DISTINCT", 10)
    with pytest.raises(InputError, match="limit of 10 different words"):
        from_text(PROSE)
    monkeypatch.setattr(module, "MAX_BYTES", 1000)
    for content in (b"\xff" * 1001, gzip.compress(b"a " * 1000)):
        (tmp_path / "big").write_bytes(content)
        with pytest.raises(InputError, match="larger than the limit"):
            read_corpus(tmp_path / "big")


def test_held_out_passages_are_missing_from_the_rest(corpus):
    rest, held = corpus.hold_out(100)
    rows = np.r_[99_000:100_000, 199_000:200_000]
    np.testing.assert_array_equal(held, corpus.ids[rows])
    np.testing.assert_array_equal(rest.ids, np.delete(corpus.ids, rows))
    assert rest.checksum != corpus.checksum
    with pytest.raises(InputError, match="too small to hold out"):
        corpus.hold_out(1000)


def test_data_is_substituted_only_in_a_chapter_and_is_named(no_data):
    with pytest.raises(DataUnavailableError, match="--data official"):
        load_task("book")
    with pytest.raises(DataUnavailableError, match=r"text8\.zip"):
        load_task("paper")
    assert task_in_reach("quick").corpus.name == "synthetic text"
