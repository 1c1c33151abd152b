"""Word vectors, and the questions that can be put to them."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from compgen_utils.data.files import replacing
from compgen_utils.errors import InputError, check_count
from compgen_utils.word2vec.corpus import normal

CAP = 30_000  # analogies are asked and answered among this many of the most frequent words


@dataclass(frozen=True, eq=False)
class Vectors:
    """A row of `values` for each of `words`, from the most frequent to the rarest.

    >>> vectors = cg.word2vec.Vectors(("up", "down"), np.eye(2, dtype="f4"))
    """

    words: tuple[str, ...] = field(repr=False)
    values: NDArray[np.float32] = field(repr=False)  # (words, dimensions)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def unit(self, rows: slice | Sequence[int] | NDArray[np.integer]) -> NDArray[np.float32]:
        """A copy of these rows, each scaled to length 1."""
        values = self.values[rows]
        lengths = np.linalg.norm(values, axis=-1, keepdims=True)
        return np.asarray(values / np.maximum(lengths, 1e-30), np.float32)

    def centred(self, cap: int = CAP) -> "Vectors":
        """The `cap` most frequent words, less what they have in common: their mean."""
        values = self.values[:cap]
        return Vectors(self.words[:cap], values - values.mean(axis=0))

    def as_bytes(self, rows: slice | Sequence[int]) -> NDArray[np.int8]:
        """The directions of these rows, each scaled to fill a signed byte."""
        values = self.values[rows]
        largest = np.maximum(abs(values).max(axis=1, keepdims=True), 1e-30)
        return np.asarray(np.rint(127 * values / largest), np.int8)

    def row(self, word: str) -> int:
        """The row of a word, in whatever case it is written."""
        key = normal(word).strip()
        if key not in self.index:
            near = difflib.get_close_matches(key[:50], self.words[:CAP])
            raise InputError(
                f"{word[:50]!r} is not among the {len(self.words):,} words of the vocabulary, "
                "which holds single words that the text uses often enough"
                + (f"; it has {', '.join(near)}" if near else "")
            )
        return self.index[key]

    def neighbours(self, word: str, count: int = 5, cap: int = CAP) -> list[tuple[str, float]]:
        """The words nearest to `word` among the `cap` most frequent, each with its cosine."""
        return self._nearest([word], [1], count, cap)

    def analogy(
        self, a: str, b: str, c: str, count: int = 5, cap: int = CAP
    ) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? The other words nearest to b − a + c."""
        return self._nearest([a, b, c], [-1, 1, 1], count, cap)

    def _nearest(
        self, words: list[str], signs: list[int], count: int, cap: int
    ) -> list[tuple[str, float]]:
        check_count("count", count, 1, 10**9)
        rows = [self.row(word) for word in words]
        point = np.array(signs, np.float32) @ self.unit(rows)
        cosines = self.unit(slice(check_count("cap", cap, 1, 10**9))) @ point
        cosines /= max(float(np.linalg.norm(point)), 1e-30)
        ranked = np.argsort(-cosines, kind="stable")[: count + len(rows)].tolist()
        return [(self.words[row], float(cosines[row])) for row in ranked if row not in rows][:count]

    def save(self, path: str | Path, binary: bool = False) -> None:
        """Write word2vec's text format, or its binary one. Neither loses a digit."""
        line = " ".join(["%.9g"] * self.values.shape[1])
        with replacing(Path(path).expanduser()) as file:
            file.write("{} {}\n".format(*self.values.shape).encode())
            for word, row in zip(self.words, self.values, strict=True):
                data = row.astype("<f4").tobytes() if binary else (line % tuple(row)).encode()
                file.write(word.encode() + b" " + data + b"\n")
