"""A file's lines as commands and answers, in SCAN's format or as TSV, CSV or JSON Lines."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from compgen_utils.io.errors import InputError
from compgen_utils.scan.columns import find_columns, is_unfamiliar
from compgen_utils.scan.tokens import MARKER, normalised

SHAPE = "expected 'IN: command OUT: actions'"
DELIMITERS = {"tsv": "\t", "csv": ",", "semicolons": ";"}

_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
_JSON = re.compile(r'\s*(\{\s*"[^"]*"\s*:.*|\[[\s\[]*"[^\t]*\]\s*)')
_PAIR = re.compile(r'\s*\[\s*(\[|"[^"]*\s[^"]*"\s*,|"[^"]*"\s*,\s*(\[|"[^"]*\s))')
_Cells = tuple[int, list[str]]


class Row(NamedTuple):
    line: int
    command: str | None  # None where a file of predictions gives answers alone
    answer: str


class Lines(NamedTuple):
    """A file's lines, which know how to say where something went wrong."""

    path: str | Path
    lines: Sequence[str]

    def filled(self) -> Iterator[tuple[int, str]]:
        return ((at, line) for at, line in enumerate(self.lines, start=1) if line.strip())

    def head(self) -> list[str]:
        return [line for _, line in islice(self.filled(), 5)]

    @property
    def suffixes(self) -> list[str]:
        return [suffix[1:].lower() for suffix in Path(self.path).suffixes]

    @contextmanager
    def at(self, number: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            line = self.lines[number - 1]
            shown = line if len(line) <= 60 else line[:57] + "..."
            raise InputError(f"{self.path}, line {number}: {error}, in {shown!r}") from None


def marked_layout(file: Lines) -> str | None:
    """The layout, "scan" or "jsonl", if the first lines have the marks of one."""
    head = file.head()
    if head and _JSON.fullmatch(head[0]) and not {"csv", "tsv"} & {*file.suffixes}:
        return "jsonl"
    if any(re.match(r"[\s\u200b]*IN:(.*\s)?OUT:", line, re.IGNORECASE) for line in head):
        return "scan"
    return "jsonl" if {"jsonl", "json", "ndjson"} & {*file.suffixes} else None


def rows(file: Lines, layout: str, predicted: bool = False) -> Iterator[Row]:
    """The file's rows, less blank ones and a header. `predicted` allows answers alone."""
    if layout == "scan":
        return _scan_rows(file)
    if layout == "jsonl":
        return _json_rows(file, predicted)
    return _table_rows(file, list(cells(file, DELIMITERS[layout])), predicted)


def _scan_rows(file: Lines) -> Iterator[Row]:
    for place, (number, line) in enumerate(file.filled()):
        names = re.split(r"[\s,;]+", line.strip(), maxsplit=2)
        if place == 0 and len(names) == 2 and find_columns(names, False) == (0, 1):
            continue
        with file.at(number):
            before, *pieces = MARKER.split(normalised(line))
            markers = [marker.upper() for marker in pieces[::2]]
            for marker in ("IN", "OUT"):
                if markers.count(marker) != 1:
                    problem = "more than one" if marker in markers else "no"
                    raise InputError(f"{SHAPE} but found {problem} '{marker}:'")
            if before.strip() or markers[0] != "IN":
                raise InputError(f"{SHAPE} but found text before 'IN:'")
        yield Row(number, pieces[1], pieces[3])


def _json_rows(file: Lines, predicted: bool) -> Iterator[Row]:
    keys: list[str] = []
    # ["jump", "JUMP"] may be an answer's tokens, but not in a file where a string holds two.
    paired = not predicted or any(_PAIR.match(line) for _, line in file.filled())
    for number, line in file.filled():
        with file.at(number):
            try:
                value = json.loads(line, parse_int=str, parse_float=str)
            except (ValueError, RecursionError):
                raise InputError("expected one whole JSON value on the line") from None
            if isinstance(value, dict):
                keys = keys or _keys(list(value), predicted)
                if absent := [key for key in keys if key not in value]:
                    raise InputError(f"the key {absent[0]!r} is missing")
                parts = [value[key] for key in keys]
            elif isinstance(value, list) and len(value) == 2 and paired:
                parts = value
            elif not paired:
                parts = [value]
            else:
                raise InputError('expected an object such as {"input": ..., "output": ...}')
            *command, answer = map(_text, parts)
        yield Row(number, command[0] if command else None, answer)


def _keys(names: list[str], predicted: bool) -> list[str]:
    command, answer = find_columns(names, predicted)
    if command is not None and answer is not None:
        return [names[command], names[answer]]
    if len(names) == 2 and (not predicted or answer is None or is_unfamiliar(names[1 - answer])):
        return names[::-1] if command == 1 or answer == 0 else names
    if predicted and (answer is not None or len(names) == 1):
        return [names[answer or 0]]
    wanted = "prediction" if predicted else "output"
    raise InputError(f"cannot tell which keys to read; name them 'input' and {wanted!r}")


def _text(value: Any) -> str:
    tokens = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(token, str) for token in tokens):
        raise InputError("expected text or a list of tokens")
    return " ".join(tokens)


def cells(file: Lines, delimiter: str) -> Iterator[_Cells]:
    """Each row that is not blank, with the number of its line."""
    if delimiter == "\t":
        # Most writers of TSV quote nothing, so a quotation mark is part of a token, unless the
        # file quotes every cell or the cell doubles its inner marks as spreadsheets do.
        always = all(_QUOTED.fullmatch(cell) for line in file.head() for cell in line.split("\t"))
        for number, line in file.filled():
            yield number, [unquoted(cell, always) for cell in line.split("\t")]
        return
    stripped = (f"{line.strip()}\n" for line in file.lines)
    reader, number = csv.reader(stripped, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if row and row[-1].endswith("\n") and reader.line_num == len(file.lines):
                raise csv.Error("a quotation mark is never closed")
            if any(cell.strip() for cell in row):
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        with file.at(number):
            raise InputError(f"cannot read the row as CSV ({error})") from None


def unquoted(cell: str, always: bool) -> str:
    """A cell without CSV's quotation marks: `always`, or only if it doubles its inner ones."""
    match = _QUOTED.fullmatch(cell) if '"' in cell else None
    return match[1].replace('""', '"') if match and (always or '""' in match[1]) else cell


def _table_rows(file: Lines, table: list[_Cells], predicted: bool) -> Iterator[Row]:
    header = _header(table, predicted) if table else None
    names = table[0][1] if header else None
    command, answer = header or (0, 1)
    width = max(at for at, name in enumerate(names) if name.strip()) + 1 if names else 2
    for number, row in table:
        if row == names:  # files joined end to end repeat it
            continue
        surplus = any(cell.strip() for cell in row[width:])
        if predicted and len(row) == answer == width - 1:  # an editor took the line's last tab
            row = [*row, ""]
        if surplus or len(row) < width:
            hint = "; more need a header that names 'input' and 'output'" * (surplus and not names)
            with file.at(number):
                raise InputError(f"expected {width} columns but found {len(row)}{hint}")
        yield Row(number, None if command is None else row[command], row[answer])


def _header(table: list[_Cells], predicted: bool) -> tuple[int | None, int] | None:
    """The columns of the command and the answer, if the first row names them."""
    names = table[0][1]
    command, answer = find_columns(names, predicted)
    if answer is None or (command is None and not predicted):
        return None
    if command is None:
        others = [at for at, name in enumerate(names) if is_unfamiliar(name)]
        return others[0] if others else None, answer
    # "x" and "y" may well be an example, and then they come again below.
    below = [row for _, row in table if row != names and len(row) > max(command, answer)]
    recur = (
        any({*names[at].split()} <= {*row[at].split()} for row in below) for at in (command, answer)
    )
    return None if all(recur) else (command, answer)
