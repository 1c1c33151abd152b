"""A file's lines as commands and answers: SCAN's own format, or the columns of a table."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from compgen_utils.data import tables
from compgen_utils.data.columns import find_columns, is_plain
from compgen_utils.data.tables import Column, Header, LineError
from compgen_utils.data.tokens import MARKER, normalised
from compgen_utils.errors import InputError

SHAPE = "expected 'IN: command OUT: actions'"
DELIMITERS = {"tsv": "\t", "csv": ",", "semicolons": ";"}

_JSON = re.compile(r'\s*(\{\s*"[^"]*"\s*:.*|\[[\s\[]*("[^\t]*\]|\{\s*".*|\{?)\s*)')
_ABSENT = object()  # in place of a key that an object lacks


class Row(NamedTuple):
    line: int
    command: str | None  # None where a file of predictions gives answers alone
    answer: str


class Lines(NamedTuple):
    """A file's lines, which know how to say where something went wrong."""

    path: str | Path
    lines: Sequence[str]

    def filled(self) -> Iterator[tuple[int, str]]:
        return tables.filled(enumerate(self.lines, start=1))

    def head(self) -> list[str]:
        return [line for _, line in islice(self.filled(), 5)]

    @property
    def suffixes(self) -> list[str]:
        return [suffix[1:].lower() for suffix in Path(self.path).suffixes]

    @contextmanager
    def at(self, number: int) -> Iterator[None]:
        with tables.located(self.path, self.lines):
            try:
                yield
            except InputError as error:
                raise LineError(number, str(error)) from None


def marked_layout(file: Lines) -> str | None:
    """The layout, "scan" or "jsonl", if the first lines have the marks of one."""
    head = file.head()
    # A lone bracket may also be a model's whole answer.
    lone = head[:1] == ["["] and not "".join(head[1:2]).lstrip().startswith(("{", "[", '"'))
    if head and _JSON.fullmatch(head[0]) and not lone and not {"csv", "tsv"} & {*file.suffixes}:
        return "jsonl"
    if any(re.match(r"[\s\u200b]*IN:(.*\s)?OUT:", line, re.IGNORECASE) for line in head):
        return "scan"
    return "jsonl" if {"jsonl", "json", "ndjson"} & {*file.suffixes} else None


def scan_rows(file: Lines) -> Iterator[Row]:
    """The lines of SCAN's format, less blank ones and a header."""
    for place, (number, line) in enumerate(file.filled()):
        if place == 0:
            names = re.split(r"[\s,;]+", line.strip(), maxsplit=2)
            if len(names) == 2 and find_columns(names, False) == (0, 1):
                continue
        try:
            before, *pieces = MARKER.split(normalised(line))
        except InputError as error:
            raise LineError(number, str(error)) from None
        markers = [marker.upper() for marker in pieces[::2]]
        for marker in ("IN", "OUT"):
            if markers.count(marker) != 1:
                problem = "more than one" if marker in markers else "no"
                raise LineError(number, f"{SHAPE} but found {problem} '{marker}:'")
        if before.strip() or markers[0] != "IN":
            raise LineError(number, f"{SHAPE} but found text before 'IN:'")
        yield Row(number, pieces[1], pieces[3])


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    tokens = [] if value is None else value
    if isinstance(tokens, list) and len(tokens) == 1 and isinstance(tokens[0], list):
        tokens = tokens[0]
    if isinstance(tokens, list) and all(isinstance(token, str) for token in tokens):
        return " ".join(tokens)
    return None


@dataclass
class Table:
    """A file's rows, and the names of its columns if it gives any."""

    names: list[str]
    rows: list[tuple[int, list[Any]]]
    line: int = 1  # where the names are, or else the first row
    is_json: bool = False

    @property
    def width(self) -> int:
        first = self.names or (self.rows[0][1] if self.rows else [])
        if self.is_json:
            return len(first)
        return max([min(2, len(first)), *(at + 1 for at, x in enumerate(first) if x.strip())])

    def column(self, at: int) -> list[str]:
        """Its cells, with "" for any that is missing or is not text."""
        return [_text(row[at]) or "" if at < len(row) else "" for _, row in self.rows]

    def first_columns(self) -> list[int]:
        """Those that the first row has."""
        first = self.rows[0][1] if self.rows else []
        return [at for at in range(self.width) if at >= len(first) or first[at] is not _ABSENT]

    def name(self, at: int) -> str:
        return self.names[at] if self.names and self.names[at].strip() else str(at + 1)

    def refusal(self, problem: str, option: str) -> LineError:
        """The error that lists the columns, and says how `option` names them."""
        kind = "keys" if self.is_json and self.names else "columns"
        shown = self.names or [f"{at + 1}: {self.column(at)[0]}" for at in range(self.width)]
        return LineError(
            self.line,
            f"{problem.replace('COLUMNS', kind)}; the {kind} are {tables.listed(shown)}. Name "
            f"them, or give their positions, with {option} (columns= in Python)",
        )

    def places(self, columns: Sequence[Column], option: str) -> list[int]:
        """Where the columns are that a user named."""
        if columns and not self.names and self.rows:
            tables.check_positions(*self.rows[0])
        found = []
        for column in columns:
            if (at := tables.place(column, self.names, self.width)) is None or at in found:
                raise self.refusal(f"{column!r} is not one of the COLUMNS, or is several", option)
            found.append(at)
        return found

    def pick(self, command: int | None, answer: int, predicted: bool = False) -> Iterator[Row]:
        """Two columns as rows. A row of another width is refused, as its cells may have moved."""
        width = max(self.width, 2 * (command is not None))
        for number, row in self.rows:
            if not self.is_json:
                if predicted and len(row) == answer == width - 1:
                    row = [*row, ""]  # an editor took the line's last tab
                if len(row) < width or any(cell.strip() for cell in row[width:]):
                    raise LineError(number, f"expected {width} columns but found {len(row)}")
            elif len(row) != width:
                if not self.names or len(row) != 2:
                    raise LineError(
                        number, 'expected an object such as {"input": ..., "output": ...}'
                    )
                row = [row[0] if at == command else row[1] for at in range(width)]
            given = None if command is None else self._cell(number, row, command)
            yield Row(number, given, self._cell(number, row, answer))

    def _cell(self, number: int, row: list[Any], at: int) -> str:
        if row[at] is _ABSENT:
            raise LineError(number, f"the key {self.names[at]!r} is missing")
        if (text := _text(row[at])) is None:
            raise LineError(number, "expected text or a list of tokens")
        return text


def json_table(file: Lines, predicted: bool = False, single: bool = False) -> Table:
    """Objects, or lists of cells. `predicted` allows answers alone, of which one if `single`."""

    def is_row(items: list[Any]) -> bool:
        if predicted or any(isinstance(item, dict) for item in items):
            return single and not any(isinstance(item, dict) for item in items)
        return len(items) == 2 and not all(isinstance(x, list) and len(x) == 2 for x in items)

    values = list(tables.json_values(enumerate(file.lines, start=1), is_row))
    names = list({key: 0 for _, value in values if isinstance(value, dict) for key in value})
    by_column = all(re.fullmatch(r".+\.\d+", name) for name in names) or (predicted and not single)
    if names and len(values) == 1 and by_column:
        remedy = 'save an object for each example, as pandas does with orient="records"'
        raise LineError(values[0][0], f"the file is one JSON object; {remedy}")
    if len(names) > 1000:
        raise LineError(values[0][0], "the objects have more than the limit of 1,000 keys")
    # ["jump", "JUMP"] may be an answer's tokens, but not in a file where a string holds two.
    lists = (value for _, value in values if isinstance(value, list) and len(value) > 1)
    paired = not predicted or any(
        isinstance(x, list) or len(str(x).split()) > 1 for value in lists for x in value
    )
    rows = []
    for number, value in values:
        if isinstance(value, dict):
            rows.append((number, [value.get(name, _ABSENT) for name in names]))
        else:
            rows.append((number, value if paired and isinstance(value, list) else [value]))
    return Table(names, rows, values[0][0] if values else 1, is_json=True)


def delimited_table(file: Lines, delimiter: str, header: Header | None = None) -> Table:
    """The rows below `header`, or all of them."""
    lines = list(enumerate(file.lines, start=1))[header.line - 1 if header else 0 :]
    head = (line for _, line in islice(tables.filled(lines), 5))
    always = all(tables.is_quoted(cell) for line in head for cell in line.split("\t"))
    rows = list(tables.delimited(lines, delimiter, quoted=always or None))
    line = rows[0][0] if rows else 1
    if not header:
        return Table([], rows, line)
    # Files joined end to end repeat the header.
    return Table(header.names, [row for row in rows if row[1] != rows[0][1]], line)


def without_separator_line(file: Lines) -> tuple[Lines, str | None]:
    """The file with any `sep=;` line at its top left blank, and the delimiter that this gave."""
    for number, line in islice(file.filled(), 1):
        if delimiter := tables.stated_delimiter(line):
            return Lines(file.path, [""] * number + [*file.lines[number:]]), delimiter
    return file, None


def headed_table(
    file: Lines,
    delimiters: str,
    columns: Sequence[Column],
    is_header: Callable[[Header], bool],
) -> Table | None:
    """The table below the line that has the names in `columns`, or else one that `is_header`."""
    named = [column for column in columns if not str(column).strip().isdecimal()]
    headers = [
        header
        for header in tables.possible_headers(enumerate(file.lines, start=1), delimiters)
        if len(header.names) > 1 and not any("\t" in name for name in header.names)
    ]
    for header in headers if named else ():
        if all(tables.place(column, header.names, 0) is not None for column in named):
            return delimited_table(file, header.delimiter, header)
    headers.sort(key=lambda header: -sum(map(is_plain, header.names)))  # a title is less so
    for header in filter(is_header, headers):
        return delimited_table(file, header.delimiter, header)
    return None
