"""The one reader of tables: delimited text with or without a title, JSON Lines, a JSON array.

It knows no column's meaning. Everything here takes numbered lines, so a file may be streamed.
"""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from compgen_utils.data.files import MAX_BYTES
from compgen_utils.errors import InputError

DELIMITERS = "\t,;|"
HEADER_WITHIN = 20  # lines that are not blank
Numbered = Iterable[tuple[int, str]]
Column = str | int  # a name, a nested key such as "translation.src", or a position from 1
Columns = str | Sequence[Column] | None

_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)"?[\s,;]*', re.IGNORECASE)  # Excel's
_BETWEEN_ITEMS = re.compile(r"\s*[\[,]\s*")


class Number(str):
    """A number in JSON, as it was written."""


_JSON = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=lambda _: None)


class LineError(InputError):
    """A line's number and what is wrong with it. `located` adds the file."""


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


@contextmanager
def located(path: object, lines: Sequence[str] = ()) -> Iterator[None]:
    """Name the file in any `LineError`, and quote the line if `lines` are at hand."""
    try:
        yield
    except LineError as error:
        number, cause = error.args
        shown = f", in {shortened(lines[number - 1])!r}" if lines else ""
        raise InputError(f"{path}, line {number}: {cause}{shown}") from None


def shortened(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def listed(names: Iterable[str]) -> str:
    return shortened(", ".join(repr(shortened(name, 40)) for name in names), 400)


def filled(lines: Numbered) -> Iterator[tuple[int, str]]:
    return (each for each in lines if each[1].strip())


def stated_delimiter(line: str) -> str | None:
    """The delimiter that a line such as `sep=;` gives."""
    return match[1] if (match := _SEPARATOR_LINE.fullmatch(line)) else None


def is_quoted(cell: str) -> bool:
    return bool(_QUOTED.fullmatch(cell))


def unquoted(cell: str, always: bool) -> str:
    """A cell without CSV's quotation marks: `always`, or only if it doubles its inner ones."""
    match = _QUOTED.fullmatch(cell) if '"' in cell else None
    return match[1].replace('""', '"') if match and (always or '""' in match[1]) else cell


def delimited(
    lines: Numbered, delimiter: str, *, quoted: bool | None = None, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of its first line.

    Most writers of TSV quote nothing, so there a quotation mark is text unless `quoted`. Where
    that is None, a cell is unquoted if it doubles its inner marks as spreadsheets do.
    """
    if delimiter == "\t":
        for number, line in filled(lines):
            row = line.split("\t")
            if quoted is not False and '"' in line:
                row = [unquoted(cell, bool(quoted)) for cell in row]
            yield number, row
        return
    pending: list[int] = []  # the numbers of the lines of the row being read

    def text() -> Iterator[str]:
        for number, line in lines:
            pending.append(number)
            yield line.strip() + "\n"
        if pending:
            raise csv.Error("it is never closed")

    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # an answer may run away
    try:
        for row in csv.reader(text(), delimiter=delimiter, skipinitialspace=True, strict=strict):
            if any(cell.strip() for cell in row):
                yield pending[0], row
            pending.clear()
    except csv.Error as error:
        cause = f"a quotation mark is unclosed or misplaced ({error})"
        raise LineError(pending[0], cause) from None


def possible_headers(lines: Numbered, delimiters: str = DELIMITERS) -> Iterator[Header]:
    """Each of the first lines, as each delimiter would split it into names."""
    for number, line in islice(filled(lines), HEADER_WITHIN):
        for delimiter in delimiters:
            names = line.split(delimiter)
            if delimiter != "\t" and '"' in line:
                names = next(csv.reader([line[:10_000]], delimiter=delimiter))
            yield Header(number, delimiter, [name.strip().strip('"') for name in names])


def place(column: Column, names: Sequence[str], width: int) -> int | None:
    """Where the column is that a user names, if anywhere. Its letter case counts only in a tie."""
    wanted = str(column).strip()
    if isinstance(column, str):
        for fold in (str, str.lower):
            found = [at for at, name in enumerate(names) if fold(name.strip()) == fold(wanted)]
            if found:
                return found[0] if len(found) == 1 else None
    return int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted[:9]) <= width else None


def check_positions(number: int, first_row: Sequence[object]) -> None:
    """Refuse positions beside pandas' default header, which would put each one off by one."""
    if len(first_row) > 1 and [*first_row] == [*map(str, range(len(first_row)))]:
        problem = "this line numbers the columns from 0, and positions count from 1"
        raise LineError(number, f"{problem}; delete it, or give the columns names")


def column_list(columns: Columns, least: int, most: int) -> list[Column]:
    """A user's `columns`, which the command line gives as one text with commas."""
    if columns is None:
        return []
    given = [columns] if isinstance(columns, int) else columns
    parts = list[Column](given.split(",") if isinstance(given, str) else given)
    if not least <= len(parts) <= most or len({*parts}) < len(parts):
        count = f"{least} to {most}" if least < most else least
        raise InputError(f"name {count} different columns, not {columns!r}")
    return parts


def json_values(
    lines: Numbered, is_row: Callable[[list[Any]], bool] = lambda _: False
) -> Iterator[tuple[int, Any]]:
    """Each line's value, or each item of a file that is one array. Numbers stay text.

    Objects come flat, with nested keys joined by dots. `is_row` says whether a file's only line,
    if that is a list, is one row and not all of them.
    """
    rest = iter(lines)
    start = list(islice(filled(rest), 2))
    if start and start[0][1].lstrip().startswith("["):
        try:
            first = _parsed(*start[0])
        except LineError:
            first = None
        if first is None or (len(start) == 1 and isinstance(first, list) and not is_row(first)):
            yield from _array(chain(start, rest))
            return
    for number, line in chain(start, filled(rest)):
        yield number, _parsed(number, line)


def _parsed(number: int, line: str) -> Any:
    try:
        return _flat(_JSON.decode(line))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep")
        raise LineError(
            number, f"expected one JSON object a line, or one JSON array ({cause})"
        ) from None


def _array(lines: Numbered) -> Iterator[tuple[int, Any]]:
    numbers, parts, size = [], [], 0
    for number, line in lines:
        if (size := size + len(line)) > MAX_BYTES:
            limit = f"a JSON array may have {MAX_BYTES // 2**20} MB; save it as JSON Lines"
            raise LineError(number, limit)
        numbers.append(number)
        parts.append(line)
    text, end, row = "\n".join(parts), 0, 0
    try:
        for _ in range(len(_JSON.decode(text))):  # once to check it, then for each item's line
            between = _BETWEEN_ITEMS.match(text, end)
            start = between.end() if between else end
            row += text.count("\n", end, start)
            value, end = _JSON.raw_decode(text, start)
            yield numbers[row], _flat(value)
            row += text.count("\n", start, end)
    except (ValueError, RecursionError) as error:
        number, cause = numbers[getattr(error, "lineno", 1) - 1], getattr(error, "msg", "too deep")
        raise LineError(number, f"expected one whole JSON array ({cause})") from None


def _flat(value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = value[0]  # as from a pipeline that may give several
    if not isinstance(value, dict):
        return value
    found: dict[str, Any] = {}
    for key, inner in value.items():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            inner = dict(enumerate(inner))
        if isinstance(inner, dict):
            found |= {f"{key}.{name}": x for name, x in _flat(inner).items()}
        else:
            found[str(key)] = inner
    return found
