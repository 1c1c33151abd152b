"""Reading sentence pairs: SNLI's JSONL and TSV, or a table of your own."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from compgen_utils.io.errors import InputError, unknown
from compgen_utils.io.files import stream_lines
from compgen_utils.nli.pairs import LABELS, Pair, tokenise

MAX_PAIRS = 2_000_000  # SNLI's training set has 550,152

_COLUMNS = (("premise", "sentence1"), ("hypothesis", "sentence2"), ("gold_label", "label"))
_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 20  # lines
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
Lines = Iterator[tuple[int, str]]
Rows = Iterator[tuple[int, Sequence[object]]]  # a line's number, and its premise, hypothesis, label


class PairFile(NamedTuple):
    pairs: tuple[Pair, ...]
    dropped: int  # rows whose label is blank or "-"


class _LineError(Exception):
    """A line's number and what is wrong with it."""


def read_pairs(path: str | Path, member: str | None = None) -> PairFile:
    """The labelled pairs of a file, in order. `member` names a file in a zip archive.

    The file holds a JSON object a line, or is a table with a header. It may be UTF-8 or
    UTF-16, and plain, gzip, xz or zip.
    """
    pairs, dropped, name = list[Pair](), 0, f"{path}/{member}" if member else path
    try:
        with closing(stream_lines(path, member)) as lines:
            for number, (premise, hypothesis, label) in _rows(enumerate(lines, start=1)):
                if label is None or str(label).strip() in ("", "-"):
                    dropped += 1
                else:
                    pairs.append(_pair(number, premise, hypothesis, str(label).strip()))
                if len(pairs) > MAX_PAIRS:
                    raise _LineError(number, f"more than the limit of {MAX_PAIRS:,} pairs")
    except _LineError as error:
        raise InputError("{}, line {}: {}".format(name, *error.args)) from None
    if not pairs:
        raise InputError(f"{name}: no labelled pairs (rows without a label: {dropped:,})")
    return PairFile(tuple(pairs), dropped)


def _pair(number: int, premise: object, hypothesis: object, label: str) -> Pair:
    if label.lower() not in LABELS:
        hint = " (data sets number them in different orders)" if label[-1].isdigit() else ""
        raise _LineError(number, f"{unknown('label', label[:60], LABELS)}{hint}")
    for side, sentence in (("premise", premise), ("hypothesis", hypothesis)):
        if not isinstance(sentence, str):
            raise _LineError(number, f"the {side} is not text")
        try:
            tokenise(sentence)
        except InputError as error:
            raise _LineError(number, f"in the {side}, {error}") from None
    return Pair(str(premise).strip(), str(hypothesis).strip(), label.lower())


def _rows(lines: Lines) -> Rows:
    start = list(islice((each for each in lines if each[1].strip()), 1))
    if not start:
        return iter(())
    if start[0][1].lstrip().startswith(("{", "[")):
        return _objects(chain(start, lines))
    return _table(chain(start, lines))


def _plain(name: str) -> str:
    return re.sub(r'[\s_"-]', "", name).lower()


def _places(names: Iterable[str]) -> list[int | None]:
    """Where the premise, the hypothesis and the label are."""
    plain = list(map(_plain, names))
    return [
        next((plain.index(name) for name in map(_plain, aliases) if name in plain), None)
        for aliases in _COLUMNS
    ]


def _all_places(number: int, names: Sequence[str], kind: str) -> list[int]:
    places, plain = _places(names), list(map(_plain, names))
    for place, aliases in zip(places, _COLUMNS, strict=True):
        if place is None:
            wanted, found = " or ".join(map(repr, aliases)), ", ".join(map(repr, names))
            raise _LineError(number, f"no {kind} named {wanted}; found {found[:200]}")
        if plain.count(plain[place]) > 1:
            raise _LineError(number, f"more than one {kind} is named {names[place]!r}")
    return [place for place in places if place is not None]


def _objects(lines: Lines) -> Rows:
    names, places = list[str](), list[int]()
    for number, line in lines:
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            raise _LineError(number, f"expected one JSON object a line ({cause})") from None
        if not isinstance(row, dict):
            raise _LineError(number, "expected one JSON object a line")
        if not places or list(row) != names:
            names = list(row)
            places = _all_places(number, names, "key")
        yield number, [row[names[place]] for place in places]


def _header(lines: Lines) -> tuple[int, list[str], str]:
    """The first line to name all three columns, else the nearest, and its separator."""
    guesses = []
    for number, line in islice(lines, _HEADER_WITHIN):
        for separator in _SEPARATORS:
            names = [name.strip(' "') for name in line.split(separator)]
            if separator != "\t" and '"' in line:
                names = next(csv.reader([line[:10_000]], delimiter=separator))
            missing = _places(names).count(None)
            if not missing:
                return number, names, separator
            guesses.append((missing, number, -len(names), names, separator))
    _, number, _, names, separator = min(guesses)
    return number, names, separator


def _table(lines: Lines) -> Rows:
    number, names, separator = _header(lines)
    places = _all_places(number, names, "column")
    if separator == "\t":
        rows = _tabbed(lines, unquote="sentence1_parse" not in names)
    else:
        rows = _quoted(lines, separator, number)
    for number, cells in rows:
        if not any(cell.strip() for cell in cells):
            continue
        if len(cells) <= max(places[:2]) or any(cell.strip() for cell in cells[len(names) :]):
            quotable = len(cells) > len(names) and separator != "\t"
            hint = f"; quote any sentence that holds {separator!r}" if quotable else ""
            raise _LineError(number, f"expected {len(names)} fields but found {len(cells)}{hint}")
        row = [cells[place] if place < len(cells) else "" for place in places]
        if _plain(row[2]) != _plain(names[places[2]]):  # files joined end to end repeat the header
            yield number, row


def _tabbed(lines: Lines, unquote: bool) -> Iterator[tuple[int, list[str]]]:
    """SNLI's quotation marks are text. A spreadsheet's enclose a whole cell."""
    for number, line in lines:
        cells = line.split("\t")
        if unquote:
            matches = map(_QUOTED.fullmatch, cells)
            cells = [
                m[1].replace('""', '"') if m else c for m, c in zip(matches, cells, strict=True)
            ]
        yield number, cells


def _quoted(lines: Lines, separator: str, header: int) -> Iterator[tuple[int, list[str]]]:
    text, start = (line.rstrip(" ") + "\n" for _, line in lines), header + 1
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start, cells
            start = header + reader.line_num + 1
    except csv.Error as error:
        raise _LineError(start, f"a quotation mark is unclosed or misplaced ({error})") from None
