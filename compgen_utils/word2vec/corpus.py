"""Text of any length, streamed into one array of word numbers."""

import hashlib
import math
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from compgen_utils.data.files import stream_text
from compgen_utils.errors import InputError, check_count

Ids = NDArray[np.int32]

MAX_BYTES = 2 * 10**9  # of a file, and of its text once unpacked
MAX_DISTINCT = 5_000_000
MAX_LETTERS = 10_000  # in a row; more than this is no language's word
MIN_WORDS, MIN_VOCABULARY = 1000, 20  # once the rare words are dropped
_PIECE = 2**20
_PASSAGE = 1000  # words that are held out together


@dataclass(frozen=True, eq=False)
class Corpus:
    """A text as numbers. Word 0 is the most frequent, and the rare words are gone."""

    name: str
    length: int  # words in the text as it was read, rare ones too
    words: tuple[str, ...] = field(repr=False)
    counts: NDArray[np.int64] = field(repr=False)  # (vocabulary,)
    ids: Ids = field(repr=False)

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256(" ".join(self.words).encode())
        digest.update(self.ids.data)
        return digest.hexdigest()

    def hold_out(self, one_in: int = 100) -> tuple["Corpus", Ids]:
        """The corpus without every `one_in`-th passage of 1,000 words, and those passages.

        The vocabulary and its counts stay those of the whole text.
        """
        check_count("one_in", one_in, 2, 10_000)
        withheld = np.arange(math.ceil(len(self.ids) / _PASSAGE)) % one_in == one_in - 1
        if not withheld.any():
            raise InputError(
                f"{self.name} is too small to hold out one passage in {one_in}: that needs "
                f"{one_in * _PASSAGE:,} words, and it has {len(self.ids):,}"
            )
        held = np.repeat(withheld, _PASSAGE)[: len(self.ids)]
        name, length = f"{self.name}, less 1 passage in {one_in}", self.length - int(held.sum())
        return replace(self, name=name, length=length, ids=self.ids[~held]), self.ids[held]


class _Separators(dict[int, int | None]):
    """A table for `str.translate` that keeps letters, accents and digits, and blanks the rest."""

    def __missing__(self, code: int) -> int | None:
        kind = unicodedata.category(chr(code))
        invisible = kind == "Cf" and code != 0x200B  # a soft hyphen or a joiner splits no word
        self[code] = code if kind[0] in "LMN" else None if invisible else ord(" ")
        return self[code]


_SEPARATORS = _Separators()


def normal(text: str) -> str:
    """Lower case, with one spelling for each accented letter and ligature."""
    return unicodedata.normalize("NFKC", text).lower()


def _word_lists(pieces: Iterable[str], name: str) -> Iterator[list[str]]:
    """The words of each piece. A word that a piece's end cuts goes with the next piece."""
    rest, size = "", 0
    for piece in pieces:
        if (size := size + len(piece)) > MAX_BYTES:
            raise _too_large(name)
        whole, _, rest = (rest + piece.translate(_SEPARATORS)).rpartition(" ")
        if len(rest) > MAX_LETTERS:
            raise InputError(f"{name}: more than {MAX_LETTERS:,} letters with no space among them")
        yield normal(whole).split()
    yield normal(rest).split()


def _too_large(name: str) -> InputError:
    return InputError(f"{name}: larger than the limit of {MAX_BYTES // 10**9} GB")


def _number(pieces: Iterable[str], name: str, limit: int | None) -> tuple[list[str], Ids]:
    """The distinct words in order of appearance, and the text as indices into them."""
    index: dict[str, int] = defaultdict(count().__next__)
    ids = array("i")
    for words in _word_lists(pieces, name):
        wanted = words[: None if limit is None else limit - len(ids)]
        ids.frombytes(np.fromiter(map(index.__getitem__, wanted), np.int32).tobytes())
        if len(index) > MAX_DISTINCT:
            raise InputError(f"{name}: more than the limit of {MAX_DISTINCT:,} different words")
        if len(ids) == limit:
            break
    return list(index), np.frombuffer(ids, np.int32)


def from_text(
    text: str | Iterable[str], name: str = "your text", min_count: int = 5, limit: int | None = None
) -> Corpus:
    """The corpus of a `text`, or of its pieces. `name`, `min_count`, `limit`: see `read_corpus`.

    >>> len(cg.word2vec.from_text(" ".join("abcdefghijklmnopqrstuvwxyz" * 50)).words)
    26
    """
    check_count("min_count", min_count, 1, 10**9)
    if limit is not None:
        check_count("limit", limit, 1, MAX_BYTES)
    if isinstance(text, str):
        whole = text
        text = (whole[start : start + _PIECE] for start in range(0, len(whole), _PIECE))
    words, ids = _number(text, name, limit)
    # Piece by piece and in place, so that the text is in memory just once.
    parts = [ids[start : start + _PIECE] for start in range(0, len(ids), _PIECE)]
    counts = np.zeros(len(words), np.int64)
    for part in parts:
        np.add.at(counts, part, 1)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    if len(order) < MIN_VOCABULARY or counts[order].sum() < MIN_WORDS:
        raise InputError(
            f"{name} is too small to train on. Of its {len(ids):,} words, {counts[order].sum():,} "
            f"are among the {len(order):,} that occur at least {min_count} times; training needs "
            f"{MIN_WORDS:,} among {MIN_VOCABULARY}. Use a longer text, or a lower min_count"
        )
    rank, end = np.full(len(words), -1, np.int32), 0
    rank[order] = np.arange(len(order))
    for part in parts:
        kept = rank[part][rank[part] >= 0]
        ids[end : end + len(kept)] = kept
        end += len(kept)
    return Corpus(name, len(ids), tuple(words[row] for row in order), counts[order], ids[:end])


def read_corpus(
    path: str | Path, name: str | None = None, min_count: int = 5, limit: int | None = None
) -> Corpus:
    """The corpus in the text file at `path`, plain or packed, or its first `limit` words.

    A word is a run of letters and digits in any script, put in lower case. Words that occur fewer
    than `min_count` times are dropped. `name` is for captions.

    >>> _ = Path("text.txt").write_text(" ".join("abcdefghijklmnopqrstuvwxyz" * 50))
    >>> len(cg.word2vec.read_corpus("text.txt").ids)
    1300
    """
    path = Path(path).expanduser()
    if limit is None and path.is_file() and path.stat().st_size > MAX_BYTES:
        raise _too_large(str(path))
    with closing(stream_text(path)) as pieces:
        return from_text(pieces, name or path.name, min_count, limit)
