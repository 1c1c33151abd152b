"""The one reader of tables: text with separators, JSON Lines, or a JSON array.

`read_table` gives rows of text, and the columns' names if the file has any. `_is_header` is the
rule that tells a header from a row. Which columns to use is left to the caller.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from compgen_utils.data.rows import (
    SAMPLE,
    Line,
    LineError,
    Row,
    json_rows,
    readable_rows,
    shortened,
    split_rows,
)
from compgen_utils.errors import InputError

HEADER_WITHIN = 20  # lines that are not blank
Column = str | int  # a name, a nested key such as "translation.src", or a position from 1
Columns = str | Sequence[Column] | None
Role = Callable[[str], str | None]  # what a column of this name holds, if the name is known
IsTable = Callable[[str, list[list[str]]], bool]

_SEPARATORS = "\t,;|"
_SEP_LINE = re.compile(r'\s*"?sep=(.)"?[\s,;]*', re.IGNORECASE)  # Excel's
_JSON_START = re.compile(r'[\[\s]*\{\s*"[^"]*"\s*:|\s*\[[\[\s]*"')

# The first line that has one of a name's words decides, so `target_text` is a reference.
_ROLES = [
    ("bookkeeping", "id index idx unnamed length len score probability lang seed epoch loss"),
    ("prediction", "prediction predicted predict pred hypothesis hypotheses hyp hypo"),
    ("prediction", "generated generation"),
    ("category", "category categories type case group kind subset"),
    ("reference", "target tgt trg label reference ref gold truth true expected"),
    ("answer", "action output out answer completion response y"),
    ("command", "command input in source src question prompt query queries instruction x"),
    ("prediction", "decoded"),
    ("answer", "translation sequence"),
    ("command", "text sentence utterance"),
]
_NAME_WORDS = {word for _, words in _ROLES for word in words.split()}
_NAME_WORDS |= {"model", "system", "ground", "raw", "correct"}


def role(name: str) -> str | None:
    """What a column of examples or predictions holds, going by its name: a role in `_ROLES`."""
    if not name.strip():
        return "bookkeeping"  # pandas gives its index no name
    if not re.fullmatch(r"[\w .:/-]{1,200}", name):
        return None
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)  # camelCase
    spelled = re.findall(r"[^\W\d_]+", spaced.lower())
    words = {word if word in _NAME_WORDS else word.removesuffix("s") for word in spelled}
    if len(name.split()) > 1 and words - _NAME_WORDS:
        return None  # "go in" is likelier an example than a name
    found = next((kind for kind, known in _ROLES if words.intersection(known.split())), None)
    if found == "answer" and words & {"model", "system"}:
        return "prediction"
    return "reference" if found == "answer" and "correct" in words else found


def listed(names: Iterable[str]) -> str:
    return shortened(", ".join(repr(shortened(name, 60)) for name in names), 600)


def suffixes(path: str | Path) -> set[str]:
    return {suffix.lower() for suffix in Path(path).suffixes}


def column_list(columns: Columns, least: int, most: int) -> list[Column]:
    """A user's `columns`, which the command line gives as one text with commas."""
    if columns is None:
        return []
    given = [columns] if isinstance(columns, int) else columns
    parts = list[Column](given.split(",") if isinstance(given, str) else given)
    if not least <= len(parts) <= most or len(set(parts)) < len(parts):
        count = f"{least} to {most}" if least < most else least
        raise InputError(f"name {count} different columns, not {columns!r}")
    return parts


@dataclass
class Table:
    """A file's rows. They are read on demand, so a caller that needs them twice lists them."""

    names: list[str]  # empty if the file gives none
    rows: Iterable[Row]
    first: Row  # the header, or else the first row that is not blank
    width: int
    separator: str | None  # "" for one column of text, and None for JSON

    def column(self, at: int) -> list[str]:
        """A column's cells, with "" for any that is missing or is not text."""
        return [(cells[at] or "") if at < len(cells) else "" for _, cells in self.rows if cells]

    def refusal(self, problem: str, option: str) -> LineError:
        """The error that lists the columns, and says that `option` picks them."""
        number, cells = self.first
        shown = self.names or [f"{at}: {cell}" for at, cell in enumerate(cells, start=1)]
        kind = "keys" if self.names and self.separator is None else "columns"
        remedy = f"Name them, or give their positions, with {option}"
        if option.startswith("--"):
            remedy += " (columns= in Python)"
        if self.names and self.separator:
            remedy += "; if this line is no header, give positions"
        return LineError(number, f"{problem}; the {kind} are {listed(shown)}. {remedy}")

    def places(self, columns: Sequence[Column], option: str) -> list[int]:
        """Where the columns are that a user named."""
        number, cells = self.first
        if columns and not self.names and cells[1:] and cells == list(map(str, range(len(cells)))):
            problem = "this line numbers the columns from 0, and positions count from 1"
            raise LineError(number, f"{problem}; delete it, or give the columns names")
        found = []
        for column in columns:
            at = _place(column, self.names, self.width)
            if at is None or at in found:
                raise self.refusal(f"{column!r} is not one of the columns, or is several", option)
            found.append(at)
        return found

    def select(self, places: Sequence[int]) -> Iterator[Row]:
        """These columns of each row that is not blank.

        A row of another width is refused, since its cells may have moved.
        """
        for number, cells in self.rows:
            if not cells:
                continue
            if len(cells) < self.width or any(
                cell is None or cell.strip() for cell in cells[self.width :]
            ):
                problem = f"expected {self.width} columns but found {len(cells)}"
                if len(cells) > self.width and self.separator in (",", ";", "|"):
                    problem += f"; quote any cell that holds {self.separator!r}"
                raise LineError(number, problem)
            chosen = [cells[at] for at in places]
            if None in chosen:
                at = places[chosen.index(None)]
                name = f"the key {self.names[at]!r} is missing, or" if self.names else "a cell"
                raise LineError(number, f"{name} is not text or a list of tokens")
            yield number, chosen


def _place(column: Column, names: Sequence[str], width: int) -> int | None:
    """Where a column is, if anywhere. The letter case of its name counts only in a tie."""
    wanted = str(column).strip()
    if isinstance(column, str):
        exact = [at for at, name in enumerate(names) if name == wanted]
        if found := exact or [
            at for at, name in enumerate(names) if name.lower() == wanted.lower()
        ]:
            return found[0] if len(found) == 1 else None
    return int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted[:9]) <= width else None


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def read_table(
    path: str | Path,
    lines: Iterable[str],
    columns: Sequence[Column] = (),
    *,
    role: Role = role,
    is_table: IsTable | None = None,
) -> Table:
    """The table in the `lines` of the file at `path`. They may be streamed.

    A line that has the names in a user's `columns` is the header, and `role` knows the usual
    names. Give `is_table` if the file may have one value a line, commas and all. It is called
    with a separator and the first rows, and says whether those are columns.
    """
    rest = enumerate(lines, start=1)
    start = list(islice(rest, SAMPLE))
    head = [line for line in start if line[1].strip()][:HEADER_WITHIN]
    kinds = suffixes(path)
    looks_like_json = _JSON_START.match("".join(text for _, text in head[:3]))
    if kinds & {".json", ".jsonl", ".ndjson"} or (looks_like_json and not kinds & {".csv", ".tsv"}):
        names, first, rows = json_rows(chain(start, rest), in_pairs=is_table is None)
        return Table(names, rows, first, len(first[1]), None)

    separators = _SEPARATORS
    if head and (stated := _SEP_LINE.fullmatch(head[0][1])):
        separators, start, head = stated[1], start[head[0][0] :], head[1:]
    header = _find_header(start, head, separators, columns, role)
    if header:
        separator = header.separator
        start = [line for line in start if line[0] >= header.line]
    else:
        separator = _guess_separator(head, separators, is_table)
    rows = split_rows(chain(start, rest), separator, ".csv" in kinds)
    sample = list(islice(rows, SAMPLE))
    filled = [row for row in sample if row[1]] or [(1, [])]
    first, width = filled[0], len(header.names) if header else _usual_width(filled)
    if header is None:
        if width != 1 or not (name := _find_column_name(filled, columns, role)):
            return Table([], chain(sample, rows), first, width, separator)
        first = name
    # Files joined end to end repeat the header.
    body = (row for row in chain(sample, rows) if row[0] > first[0] and row[1] != first[1])
    return Table(_names(first[1]), body, first, width, separator)


def _is_header(names: list[str], others: Iterable[Row], role: Role) -> bool:
    """The rule: a header has a known name, and does not look like the `others`, the file's rows.

    It looks like them if each known name recurs in its own column, as "answer, ANSWER" does above
    "answer twice, ANSWER ANSWER". With fewer than two known names, any word that recurs is enough.
    """
    known = [at for at, name in enumerate(names) if name and role(name)]
    # Such as "English sentence", which may as well be an example.
    loose = [name for name in names if name.count(" ") < 3 and any(map(role, name.split()))]
    if not known and len(loose) < 2:
        return False
    rows = [cells for _, cells in others if cells and _names(cells) != names]

    def recurs(at: int) -> bool:
        column = " ".join(cells[at] for cells in rows if at < len(cells))
        return not set(names[at].split()).isdisjoint(column.split())

    if len(known) > 1:
        return not all(map(recurs, known))
    if len(names) > 1 and 2 * sum(len(cells) > 1 for cells in rows) < max(1, len(rows)):
        return False  # it has no table beneath it, so it is a lone row or a title with a comma
    return not any(map(recurs, range(len(names))))


def _find_header(
    start: list[Line], head: list[Line], separators: str, columns: Sequence[Column], role: Role
) -> _Header | None:
    """The header of several columns, if one of the lines in `head` is that."""
    possible = []
    for number, text in head:
        for separator in "\t" if "\t" in text.strip() else separators:
            for _, cells in readable_rows([(number, text)], separator) if separator in text else ():
                possible.append(_Header(number, separator, _names(cells)))
    possible = [header for header in possible if len(header.names) > 1]
    for header in possible:
        if _has_columns(header.names, columns):
            return header

    def roles(header: _Header) -> int:
        return len(set(map(role, header.names)) - {None})

    def is_prose(header: _Header) -> bool:
        return f"{header.separator} " in dict(head)[header.line]

    # By giving positions, a user may be saying that a doubtful header is none.
    by_position = any(map(_is_position, columns))
    for header in sorted(possible, key=lambda each: (-roles(each), is_prose(each))):
        above = [text for number, text in head if number < header.line]
        is_topmost = all(_is_title(text, header, is_prose(header)) for text in above)
        if roles(header) < 2 and (by_position or not is_topmost):
            continue
        others = [line for line in start if line[0] > header.line or not is_topmost]
        if _is_header(header.names, readable_rows(others, header.separator), role):
            if is_topmost:
                return header
            if not by_position:
                problem = "this line may be a header, yet those above it look like rows"
                remedy = "Give its names with --columns (columns= in Python), or else positions"
                raise LineError(header.line, f"{problem}. {remedy}")
    return None


def _find_column_name(rows: list[Row], columns: Sequence[Column], role: Role) -> Row | None:
    """The header of a single column. Its title would look like a row, so it must be the first."""
    for row in rows[:HEADER_WITHIN]:
        if _has_columns(_names(row[1]), columns):
            return row
    return rows[0] if _is_header(_names(rows[0][1]), rows[1:], role) else None


def _is_position(column: Column) -> bool:
    return str(column).strip().isdecimal()


def _has_columns(names: list[str], columns: Sequence[Column]) -> bool:
    named = [column for column in columns if not _is_position(column)]
    return bool(named) and all(_place(column, names, 0) is not None for column in named)


def _is_title(text: str, header: _Header, spaced: bool) -> bool:
    """Whether a line has too few cells to be a row. A comma and a space count only if `spaced`."""
    if not spaced:
        text = text.replace(", ", " ")
    cells = [cell for cell in text.split(header.separator) if cell.strip(' "')]
    return len(cells) < max(2, sum(map(bool, header.names)))


def _names(cells: list[str]) -> list[str]:
    """Cells as names, less the empty ones at the end."""
    names = [cell.strip().strip('"') for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _usual_width(rows: list[Row]) -> int:
    """The number of columns in most of the first rows, less any at the end that are all empty."""
    first = [cells for _, cells in rows[:100]]
    usual = mode(map(len, first))
    width = max(len(_names(cells)) for cells in first if len(cells) == usual)
    return max(width, min(usual, 1))


def _guess_separator(head: list[Line], separators: str, is_table: IsTable | None) -> str:
    """For a file with no header: the separator that splits most lines alike, or "" for none."""

    def alike(lines: list[Line], separator: str) -> int:
        widths = Counter(len(_names(cells)) for _, cells in readable_rows(lines, separator))
        return max((count for width, count in widths.items() if width > 1), default=0)

    # Between spaces, as in a logical form, a mark is likelier to be a token.
    tight = [(number, re.sub(" [,;|] ", " ", text)) for number, text in head]
    scores = {}
    for separator in separators:
        if not any(separator in text for _, text in head):
            continue
        if is_table is None or is_table(
            separator, [row[1] for row in readable_rows(head, separator)]
        ):
            if separator == "\t" and 2 * sum("\t" in text for _, text in head) >= len(head):
                return separator
            scores[separator] = (alike(tight, separator), alike(head, separator))
    best = [separator for separator, score in scores.items() if score == max(scores.values())]
    if best[:2] == [",", ";"]:
        problem = "cannot tell whether commas or semicolons separate the columns"
        raise LineError(head[0][0], f"{problem}; add a header, or the first line sep=;")
    return best[0] if best else ""
