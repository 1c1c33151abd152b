"""Reading sentence pairs, from SNLI's files or a table of your own, and GloVe's word vectors."""

import re
import warnings
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.data import tables
from compgen_utils.data.files import stream_lines
from compgen_utils.data.rows import LineError, Row, located
from compgen_utils.data.tables import Columns, Table
from compgen_utils.errors import InputError, InputWarning, unknown
from compgen_utils.nli.pairs import LABELS, MAX_WORDS, Pair, tokenise

MAX_PAIRS = 2_000_000  # SNLI's training set has 550,152

_COLUMNS = (("premise", "sentence1"), ("hypothesis", "sentence2"), ("gold_label", "label"))
_USAGE = "columns=(premise, hypothesis, label)"
Labels = Mapping[Any, str | None] | Sequence[str] | None


class PairFile(NamedTuple):
    pairs: tuple[Pair, ...]
    dropped: int  # rows whose label is blank or "-", or that have an empty or over-long sentence


def read_pairs(
    path: str | Path, member: str | None = None, *, labels: Labels = None, columns: Columns = None
) -> PairFile:
    """The labelled pairs of a file, in order. `member` names a file in a zip archive.

    The file is JSON Lines, a JSON array or a table with a header. It may be UTF-8 or UTF-16,
    and plain, gzip, xz or zip. `labels` and `columns` are as in `read_corpus`.
    """
    pairs, unlabelled, unusable = list[Pair](), 0, list[int]()
    name, meanings = f"{path}/{member}" if member else path, _meanings(labels)
    with located(name), closing(stream_lines(path, member)) as lines:
        for number, (premise, hypothesis, given) in _rows(member or path, lines, columns, meanings):
            if (spelled := _spelled(given)) not in meanings:
                raise LineError(
                    number,
                    f"{unknown('label', given.strip()[:60], LABELS)}. Data sets spell and "
                    "number them in different ways, so say what each means, as in "
                    "labels={0: 'entailment', 1: 'neutral', 2: 'contradiction', -1: None}",
                )
            if meanings[spelled] is None:
                unlabelled += 1
            elif _is_usable(premise) and _is_usable(hypothesis):
                pairs.append(Pair(premise.strip(), hypothesis.strip(), meanings[spelled]))
            else:
                unusable.append(number)
            if len(pairs) > MAX_PAIRS:
                raise LineError(number, f"more than the limit of {MAX_PAIRS:,} pairs")
    unfit = f"with a sentence that is empty or over {MAX_WORDS} words: {len(unusable):,}"
    if not pairs:
        also = f"; {unfit}" if unusable else ""
        raise InputError(f"{name}: no labelled pairs (rows without a label: {unlabelled:,}{also})")
    if unusable:
        message = f"{name}: dropped rows {unfit}, the first on line {unusable[0]}"
        warnings.warn(message, InputWarning, stacklevel=2)
    return PairFile(tuple(pairs), unlabelled + len(unusable))


def _spelled(label: object) -> str:
    # A column of numbers with a gap in it is saved as 0.0, 1.0 and 2.0.
    return "" if label is None else re.sub(r"(?<=\d)\.0$", "", str(label).strip().lower())


def _meanings(labels: Labels) -> dict[str, str | None]:
    """Each spelling that a file may use, and its label; None if it means that there is none."""
    if isinstance(labels, str) or not isinstance(labels, Iterable | None):
        raise InputError(f"labels= takes a list or a dict, not {labels!r}")
    if not isinstance(labels, Mapping):
        labels = {-1: None, **dict(enumerate(labels))} if labels else {}  # type: ignore[dict-item]
    given = {_spelled(key): value and _spelled(value) for key, value in labels.items()}
    for label in {*given.values()} - {None, *LABELS}:
        raise unknown("meaning in labels=", label, (*LABELS, "None"))
    return {"": None, "-": None, **{label: label for label in LABELS}, **given}


def _is_usable(sentence: str) -> bool:
    try:
        tokenise(sentence)
    except InputError:  # it is empty or too long
        return False
    return True


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _role(name: str) -> str | None:
    """Which of `_COLUMNS` a name stands for."""
    plain = _plain(name)
    return next((names[0] for names in _COLUMNS if plain in map(_plain, names)), None)


def _choose_columns(table: Table) -> list[int]:
    """The places of the premise, the hypothesis and the label."""
    found, places = list(map(_plain, table.names)), []
    for names in _COLUMNS:
        name = next((name for name in names if _plain(name) in found), None)
        if name is None:
            raise table.refusal(f"no column is named {' or '.join(map(repr, names))}", _USAGE)
        if found.count(_plain(name)) > 1:
            raise table.refusal(f"more than one column is named {name!r}", _USAGE)
        places.append(found.index(_plain(name)))
    return places


def _rows(
    path: str | Path, lines: Iterable[str], columns: Columns, meanings: Mapping[str, object]
) -> Iterator[Row]:
    """Each row's premise, hypothesis and label."""
    wanted = tables.column_list(columns, 3, 3)
    table = tables.read_table(path, lines, wanted, role=_role)
    if not table.width:
        return iter(())
    places = table.places(wanted, _USAGE) or _choose_columns(table)

    def completed(cells: list[str]) -> list[str]:
        """A row that has both its sentences, filled out to the table's width."""
        if not max(places[:2]) < len(cells) < table.width:
            return cells
        full = cells + [""] * (table.width - len(cells))
        if places[2] == table.width - 1 and table.names:
            full[-1] = _last_label(cells, table.names, max(places[:2]), meanings)
        return full

    table.rows = ((number, completed(cells)) for number, cells in table.rows)
    return table.select(places)


def _last_label(
    cells: list[str], names: list[str], last_sentence: int, meanings: Mapping[str, object]
) -> str:
    """The gold label of a short row, such as has fewer raters than the header, or "" for none.

    A row that only lost a blank gold label ends in a rater's, which must not take its place.
    """
    if not cells[-1].strip():  # a separator ends each line
        cells = cells[:-1]
    if len(cells) <= last_sentence + 1:
        return ""
    before, last = (bool(cell.strip()) and _spelled(cell) in meanings for cell in cells[-2:])
    under_a_rater = "label" in names[len(cells) - 1].lower()
    fewer_raters = before and len(names) - len(cells) > 1
    return cells[-1] if last and (fewer_raters or not under_a_rater) else ""


def read_vectors(
    path: str | Path, words: Container[str], member: str | None = None, lines: int | None = None
) -> dict[str, NDArray[np.float32]]:
    """The vectors of `words`, which are in lower case, from the first `lines` lines or from all.

    A word takes its lower-case form's vector, or failing that its first form's.
    """
    name = f"{path}/{member}" if member else path
    found, exact, width = dict[str, NDArray[np.float32]](), set[str](), 0
    with closing(stream_lines(path, member)) as text:
        for number, line in enumerate(islice(text, lines), start=1):
            if not width:
                fields = line.split()
                if len(fields) == 2 and all(field.isdigit() for field in fields):
                    continue  # word2vec's header: the number of words and of dimensions
                width = max(len(fields) - 1, 0)
            first = line.split(maxsplit=1)[0].lower() if line.strip() else ""
            if not width or first not in words or first in exact:
                continue
            word, *values = line.strip().rsplit(maxsplit=width)  # a few tokens hold spaces
            if word.lower() != first or (first in found and word != first):
                continue
            try:
                vector = np.array(values, np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if len(vector) != width or not np.isfinite(vector).all():
                raise InputError(f"{name}, line {number}: expected a word and {width} numbers")
            found[first] = vector
            if word == first:
                exact.add(first)
    if not found:
        raise InputError(f"{name}: no line has a vector for any of the words")
    return found
