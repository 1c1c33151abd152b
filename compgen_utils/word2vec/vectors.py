"""Word vectors, their neighbours and analogies, and word2vec's analogy test."""

import difflib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from compgen_utils.data.files import read_lines, replacing
from compgen_utils.errors import InputError, check_count
from compgen_utils.word2vec.corpus import normal

CAP = 30_000  # analogies are asked and answered among this many of the most frequent words
_BATCH = 500  # questions answered at once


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
        """These rows, each scaled to fill a signed byte, which keeps its direction."""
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


class Question(NamedTuple):
    """`a` is to `b` as `c` is to `d`."""

    section: str
    a: str
    b: str
    c: str
    d: str


def read_questions(path: str | Path) -> tuple[Question, ...]:
    """The lines of four words in the file at `path`, under headings such as `: family`.

    >>> _ = Path("questions.txt").write_text(": family\\nman woman king queen\\n")
    >>> questions = cg.word2vec.read_questions("questions.txt")
    """
    section, questions = "all", []
    for number, line in enumerate(read_lines(path), start=1):
        words = re.findall(r'[^\s,;"]+', normal(line))
        if words and words[0].startswith(":"):
            section = " ".join(words)[1:].strip()
        elif len(words) == 4:
            questions.append(Question(section, *words))
        elif words:
            raise InputError(f"{path}, line {number}: a question has 4 words, not {len(words)}")
    if not questions:
        raise InputError(f"{path} holds no questions")
    return tuple(questions)


@dataclass(frozen=True, eq=False)
class Report:
    """How some vectors did. `table` has a row for each section.

    Its columns count `questions`, those `answerable` within the cap, those answered `correct`,
    and those `correct_unaided`: when the three given words may be answers too.
    """

    table: pd.DataFrame
    cap: int
    parallel: float  # the mean cosine between b − a and d − c

    def _share(self, part: str, whole: str = "answerable") -> float:
        return float(self.table[part].sum() / self.table[whole].sum())

    @property
    def accuracy(self) -> float:
        """The share of the answerable questions that were answered right."""
        return self._share("correct")

    @property
    def unaided_accuracy(self) -> float:
        return self._share("correct_unaided")

    @property
    def coverage(self) -> float:
        return self._share("answerable", "questions")

    def __str__(self) -> str:
        shown = self.table.assign(accuracy=self.table.correct / self.table.answerable)
        return str(
            shown.drop(columns="correct_unaided").to_string(
                formatters={"accuracy": "{:.1%}".format}, na_rep="", index_names=False
            )
            + f"\n\n{self.accuracy:.1%} right, of the {self.table.answerable.sum():,} questions "
            f"({self.coverage:.1%} of all) whose words are among the {self.cap:,} most frequent"
        )


def _answers(unit: NDArray[np.float32], rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """(questions, 2): the word nearest to b − a + c, without and with the given words."""
    cosines = (unit[rows[:, 1]] - unit[rows[:, 0]] + unit[rows[:, 2]]) @ unit.T
    unaided = cosines.argmax(axis=1)
    np.put_along_axis(cosines, rows[:, :3], -np.inf, axis=1)
    return np.stack([cosines.argmax(axis=1), unaided], axis=1)


def evaluate(vectors: Vectors, questions: Sequence[Question], cap: int = CAP) -> Report:
    """Score `vectors` on those `questions` whose four words are among the `cap` commonest.

    >>> _ = Path("questions.txt").write_text(": family\\nman woman king queen\\n")
    >>> vectors = cg.word2vec.Vectors(("man", "woman", "king", "queen"), np.eye(4, dtype="f4"))
    >>> cg.word2vec.evaluate(vectors, cg.word2vec.read_questions("questions.txt")).accuracy
    1.0
    """
    cap = min(check_count("cap", cap, 1, 10**9), len(vectors.words))
    asked = [[vectors.index.get(normal(word), cap) for word in each[1:]] for each in questions]
    rows = np.array(asked, np.intp).reshape(-1, 4)
    answerable = (rows < cap).all(axis=1)
    if not answerable.any():
        raise InputError(f"no question has all four words among the {cap:,} most frequent")
    unit, rows = vectors.unit(slice(cap)), rows[answerable]
    batches = np.array_split(rows, math.ceil(len(rows) / _BATCH))
    right = np.zeros((len(questions), 2), bool)
    right[answerable] = np.concatenate([_answers(unit, part) for part in batches]) == rows[:, 3:]
    table = pd.DataFrame(
        {
            "questions": 1,
            "answerable": answerable,
            "correct": right[:, 0],
            "correct_unaided": right[:, 1],
        }
    ).groupby(pd.Index([each.section for each in questions], name="section"), sort=False)
    first, second = unit[rows[:, 1]] - unit[rows[:, 0]], unit[rows[:, 3]] - unit[rows[:, 2]]
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    cosines = (first * second).sum(axis=1) / np.maximum(lengths, 1e-30)
    return Report(table.sum(), cap, float(cosines.mean()))
