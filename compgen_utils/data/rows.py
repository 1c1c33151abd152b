"""Lines of text as rows of cells, by the `csv` and `json` libraries, with each row's line."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice, starmap
from typing import Any

from compgen_utils.data.files import MAX_BYTES
from compgen_utils.errors import InputError

SAMPLE = 1000  # lines that a header is compared with, and that JSON keys are gathered from
Line = tuple[int, str]  # with its number
# A line's number and its cells. A blank line has none, and a JSON cell is None if it is no text.
Row = tuple[int, list[Any]]

_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_BEFORE_ITEM = re.compile(r"[\[,]\s*")
_BLANK = object()  # in place of a blank line's JSON value
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')


class LineError(InputError):
    """A line's number and what is wrong with it. `located` adds the file."""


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


def split_rows(lines: Iterable[Line], separator: str, is_csv: bool = False) -> Iterator[Row]:
    """A row for each line or CSV record. With no `separator`, a row has one cell."""
    if separator == "\t" or not (separator or is_csv):
        return _split_plain(lines, separator)
    return _split_csv(lines, separator or "\x1f")  # one column, so a separator that is not there


def readable_rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """The rows up to the first error, for trying a separator that may be the wrong one."""
    with suppress(LineError):
        yield from split_rows(lines, separator)


def _split_plain(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """Most writers of TSV quote nothing, so a quotation mark is usually part of a token.

    It is not if the file quotes every cell, or if the cell doubles its inner marks.
    """

    def unquoted(cell: str) -> str:
        match = _QUOTED.fullmatch(cell)
        return match[1].replace('""', '"') if match and (always or '""' in match[1]) else cell

    rest = iter(lines)
    start = list(islice(rest, 20))
    first_cells = (cell for _, text in start for cell in text.split("\t") if cell.strip())
    always = all(map(_QUOTED.fullmatch, first_cells))
    for number, text in chain(start, rest):
        cells = text.split(separator) if separator else [text]
        if '"' in text:
            cells = list(map(unquoted, cells))
        yield number, cells if text.strip() else []


def _split_csv(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    pending: list[int] = []  # the numbers of the lines of the row being read
    # The strict reader, which notices a lost quotation mark, allows no space after a closing one.
    quoted_cell = re.compile(rf'("(?:[^"]|"")*+")(?: +(?={re.escape(separator)}))?')

    def texts() -> Iterator[str]:
        for number, text in lines:
            has_stray_space = '" ' in text and not pending
            pending.append(number)
            yield (quoted_cell.sub(r"\1", text) if has_stray_space else text).strip() + "\n"
        if pending:
            raise csv.Error("it is never closed")

    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # an answer may run away
    try:
        for cells in csv.reader(texts(), delimiter=separator, skipinitialspace=True, strict=True):
            yield pending[0], cells if any(map(str.strip, cells)) else []
            pending.clear()
    except csv.Error as error:
        cause = f"a quotation mark is unclosed or misplaced ({error})"
        raise LineError(pending[0], cause) from None


def json_rows(lines: Iterator[Line], in_pairs: bool) -> tuple[list[str], Row, Iterator[Row]]:
    """The keys, with nested ones joined by dots; the first row; and a row for each value.

    A file's only line, if it is a list, holds all the rows. With `in_pairs`, it may be one pair.
    """
    values = _json_values(lines, in_pairs)
    start = list(islice(values, SAMPLE))
    objects = (value for _, value in start if isinstance(value, dict))
    names = list(dict.fromkeys(key for value in objects for key in value))
    if len(names) > 1000:
        remedy = 'save an object for each example, as pandas does with orient="records"'
        raise LineError(start[0][0], f"found more than the limit of 1,000 keys; {remedy}")

    def row(number: int, value: Any) -> Row:
        if value is _BLANK:
            return number, []
        if isinstance(value, dict) != bool(names):
            raise LineError(number, "expected all the rows to be JSON objects with keys, or none")
        if names:
            return number, [value.get(name) for name in names]
        return number, list(map(_text, value)) if value and type(value) is list else [_text(value)]

    first = next((row(*each) for each in start if each[1] is not _BLANK), (1, []))
    return names, first, starmap(row, chain(start, values))


def _json_values(lines: Iterator[Line], in_pairs: bool) -> Iterator[tuple[int, Any]]:
    """Each line's value, or each item of a file that is one array. Objects come flattened."""
    start = list(islice(lines, SAMPLE))
    filled = [text.strip() for _, text in start if text.strip()]
    is_array = bool(filled) and filled[0].startswith("[")
    if is_array:
        with suppress(ValueError, RecursionError):  # a first line that is whole may be one row
            items = _JSON.decode(filled[0])
            is_pair = in_pairs and len(items) == 2 and isinstance(items[0], str)
            is_array = len(filled) == 1 and not is_pair
    if is_array:
        yield from _json_array(chain(start, lines))
        return
    for number, text in chain(start, lines):
        try:
            yield number, _flattened(_JSON.decode(text)) if text.strip() else _BLANK
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep")
            problem = f"expected one JSON object a line, or one JSON array ({cause})"
            raise LineError(number, problem) from None


def _json_array(lines: Iterable[Line]) -> Iterator[tuple[int, Any]]:
    whole = io.StringIO()
    for number, line in lines:
        whole.write(f"{line}\n")
        if whole.tell() > MAX_BYTES:
            limit = f"a JSON array may have {MAX_BYTES // 2**20} MB; save it as JSON Lines"
            raise LineError(number, limit)
    text, number, start, end = whole.getvalue(), 1, 0, 0
    try:
        for _ in range(len(_JSON.decode(text))):  # once to check it, then for each item's line
            previous, start = start, next(_BEFORE_ITEM.finditer(text, end)).end()
            number += text.count("\n", previous, start)
            value, end = _JSON.raw_decode(text, start)
            yield number, _flattened(value)
    except (ValueError, RecursionError) as error:
        number = min(getattr(error, "lineno", 1), text.count("\n"))
        cause = getattr(error, "msg", "too deep")
        raise LineError(number, f"expected one whole JSON array ({cause})") from None


def _flattened(value: Any) -> Any:
    """An object as each nested key's text. Any other value is left as it is."""
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = value[0]  # as from a pipeline that may give several
    if not isinstance(value, dict):
        return value
    found = {}
    for key, inner in value.items():
        if isinstance(inner, str):
            found[str(key)] = inner
            continue
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            inner = dict(enumerate(inner))
        if isinstance(inner, dict):
            found |= {f"{key}.{name}": text for name, text in _flattened(inner).items()}
        else:
            found[str(key)] = _text(inner)
    return found


def _text(value: Any) -> Any:
    """A JSON value as text, or None if it is neither text nor a list of tokens."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if value is None or isinstance(value, str | bool):
        return "" if value is None else str(value)
    if not isinstance(value, list) or not all(isinstance(token, str) for token in value):
        return None
    text = " ".join(value)
    return text if len(text.split()) <= len(value) else None  # a list of sentences is no sentence
