"""Reading sentence pairs: SNLI's JSONL and TSV, or a table of your own."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from compgen_utils.data import tables
from compgen_utils.data.files import stream_lines
from compgen_utils.data.tables import Column, Columns, LineError
from compgen_utils.errors import InputError, InputWarning, unknown
from compgen_utils.nli.pairs import LABELS, MAX_WORDS, Pair, tokenise

MAX_PAIRS = 2_000_000  # SNLI's training set has 550,152

_COLUMNS = (("premise", "sentence1"), ("hypothesis", "sentence2"), ("gold_label", "label"))
Lines = Iterator[tuple[int, str]]
Rows = Iterator[tuple[int, Sequence[object]]]  # a line's number, and its premise, hypothesis, label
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
    with tables.located(name), closing(stream_lines(path, member)) as lines:
        rows = _rows(enumerate(lines, start=1), tables.column_list(columns, 3, 3), meanings)
        for number, (premise, hypothesis, given) in rows:
            if (spelled := _spelled(given)) not in meanings:
                raise LineError(
                    number,
                    f"{unknown('label', str(given).strip()[:60], LABELS)}. Data sets spell and "
                    "number them in different ways, so say what each means, as in "
                    "labels={0: 'entailment', 1: 'neutral', 2: 'contradiction', -1: None}",
                )
            if meanings[spelled] is None:
                unlabelled += 1
            elif pair := _pair(number, premise, hypothesis, meanings[spelled]):
                pairs.append(pair)
            else:
                unusable.append(number)
            if len(pairs) > MAX_PAIRS:
                raise LineError(number, f"more than the limit of {MAX_PAIRS:,} pairs")
    unfit = f"with a sentence that is empty or over {MAX_WORDS} words: {len(unusable):,}"
    if not pairs:
        also = f"; {unfit}" * bool(unusable)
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


def _pair(number: int, premise: object, hypothesis: object, label: str | None) -> Pair | None:
    sentences = []
    for side, sentence in (("premise", premise), ("hypothesis", hypothesis)):
        if isinstance(sentence, tables.Number) or not isinstance(sentence, str | None):
            raise LineError(number, f"the {side} is not text")
        try:
            tokenise(sentence or "")
        except InputError:
            return None
        sentences.append(str(sentence).strip())
    return Pair(sentences[0], sentences[1], label)


def _rows(lines: Lines, columns: Sequence[Column], meanings: Mapping[str, object]) -> Rows:
    start = list(islice(tables.filled(lines), 1))
    if not start:
        return iter(())
    if start[0][1].lstrip().startswith(("{", "[")):
        return _objects(chain(start, lines), columns)
    return _table(chain(start, lines), columns, meanings)


def _plain(name: str) -> str:
    return re.sub(r'[\s_"-]', "", name).lower()


def _places(names: Sequence[str], columns: Sequence[Column]) -> list[int | None]:
    """Where the premise, the hypothesis and the label are."""
    if columns:
        return [tables.place(column, names, len(names)) for column in columns]
    plain = list(map(_plain, names))
    return [
        next((plain.index(name) for name in map(_plain, aliases) if name in plain), None)
        for aliases in _COLUMNS
    ]


def _all_places(
    number: int, names: Sequence[str], columns: Sequence[Column], kind: str
) -> list[int]:
    places, plain = _places(names, columns), list(map(_plain, names))
    asked: Iterable[Sequence[Column]] = [[column] for column in columns] or _COLUMNS
    remedy = "Give the names or positions with columns=(premise, hypothesis, label)"
    for place, aliases in zip(places, asked, strict=True):
        if place is None:
            wanted, found = " or ".join(map(repr, aliases)), tables.listed(names)
            raise LineError(number, f"no {kind} named {wanted}; found {found}. {remedy}")
        if not columns and plain.count(plain[place]) > 1:
            raise LineError(number, f"more than one {kind} is named {names[place]!r}. {remedy}")
    return [place for place in places if place is not None]


def _objects(lines: Lines, columns: Sequence[Column]) -> Rows:
    names, places = list[str](), list[int]()
    for number, row in tables.json_values(lines):
        if not isinstance(row, dict):
            raise LineError(number, "expected one JSON object a line, or an array of objects")
        if not places or list(row) != names:
            names = list(row)
            places = _all_places(number, names, columns, "key")
        yield number, [row[names[place]] for place in places]


def _table(lines: Lines, columns: Sequence[Column], meanings: Mapping[str, object]) -> Rows:
    head = list(islice(lines, 5 * tables.HEADER_WITHIN))
    # The first line to name all three columns, else the nearest, for the message.
    number, delimiter, names = min(
        tables.possible_headers(head), key=lambda each: _places(each.names, columns).count(None)
    )
    if not any(_places(names, columns)):
        first = (each for each in tables.possible_headers(head) if each.line == number)
        _, delimiter, names = max(first, key=lambda each: len(each.names))
    places = _all_places(number, names, columns, "column")
    names = names[: max(at for at, name in enumerate(names) if name or at in places) + 1]
    headless = False
    if columns and all(str(column).strip().isdecimal() for column in columns):
        tables.check_positions(number, names)
        sentences = all(" " in names[at] for at in places[:2]) and _places(names, ())[0] is None
        headless = sentences or _spelled(names[places[2]]) in meanings
    below = chain((each for each in head if each[0] > number - headless), lines)
    quoted = "sentence1_parse" not in names  # SNLI's own quotation marks are text
    for number, cells in tables.delimited(below, delimiter, quoted=quoted, strict=True):
        if len(cells) <= max(places[:2]) or any(cell.strip() for cell in cells[len(names) :]):
            quotable = len(cells) > len(names) and delimiter != "\t"
            hint = f"; quote any sentence that holds {delimiter!r}" if quotable else ""
            raise LineError(number, f"expected {len(names)} fields but found {len(cells)}{hint}")
        row = [cells[place] if place < len(cells) else "" for place in places]
        if len(cells) <= places[2] == len(names) - 1:
            cells = cells[:-1] if not cells[-1].strip() else cells  # a separator ends each line
            row[2] = _last_label(cells, names, meanings) if len(cells) > max(places[:2]) + 1 else ""
        # Files joined end to end repeat the header.
        if headless or _plain(row[2]) != _plain(names[places[2]]):
            yield number, row


def _last_label(cells: Sequence[str], names: Sequence[str], meanings: Mapping[str, object]) -> str:
    """The gold label of a short row, such as has fewer raters than the header, or "" for none.

    A row that only lost a blank gold label ends in a rater's, which must not take its place.
    """
    before, last = (bool(x.strip()) and _spelled(x) in meanings for x in cells[-2:])
    under_a_rater = "label" in names[len(cells) - 1].lower()
    fewer_raters = before and len(names) - len(cells) > 1
    return cells[-1] if last and (fewer_raters or not under_a_rater) else ""
