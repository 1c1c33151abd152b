"""Reading a model's answers to a test set from a file that some other program wrote."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from compgen_utils.data import layouts, tables
from compgen_utils.data.columns import find_columns, is_plain
from compgen_utils.data.files import read_lines
from compgen_utils.data.layouts import Lines, Row
from compgen_utils.data.prediction_tables import choose_columns, find_table, passed_over
from compgen_utils.data.reference import Reference
from compgen_utils.data.tables import Column, LineError
from compgen_utils.errors import InputError


class Answers(NamedTuple):
    texts: list[str]  # one for each test example
    by_position: bool  # the file named no commands, so its order mattered
    column: str | None  # the one that was read, if the file has several
    doubts: dict[str, str]  # see `Reference.doubts`


def read_answers(path: str | Path, reference: Reference, columns: Sequence[Column] = ()) -> Answers:
    """A file's answer to each test example, matched by command or else by position.

    The right answers decide how names are spelled and which column is refused, and never which
    answer goes where.
    """
    file = Lines(path, read_lines(path))
    with tables.located(path, file.lines):
        found, column, rivals = _rows(file, reference, columns)
        by_position = not found or any(row.command is None for row in found)
        cleaned = [_cleaned(row, reference) for row in found]
        rows = (_by_position if by_position else _by_command)(file, cleaned, reference)
    texts = [row.answer for row in rows]
    doubts = dict(reference.doubts(texts, [row.line for row in rows]))
    if rivals:
        doubts["columns"] = (
            f"the column {column!r} was scored. If that holds the right answers, and the model's "
            f"are in {tables.listed(rivals)}, say so with --columns"
        )
    return Answers(texts, by_position, column, doubts)


def _rows(
    file: Lines, reference: Reference, columns: Sequence[Column]
) -> tuple[list[Row], str | None, list[str]]:
    """The rows, the name of their answers' column, and those of others that may hold answers."""
    layout, wanted = layouts.marked_layout(file), len(reference.commands)
    if layout == "scan":
        return list(layouts.scan_rows(file)), None, []
    if layout:
        table = layouts.json_table(file, predicted=True, single=wanted == 1)
    elif found := find_table(file, reference, columns):
        table = found
    else:
        return _one_a_line(file, reference, columns), None, []
    if not table.rows:
        return [], None, []
    command, answer = choose_columns(table, reference, columns)
    rows = list(table.pick(command, answer, predicted=True))
    if command is None and table.is_json and len(rows) != wanted:  # a blank line keeps its place
        given = {row.line: row for row in rows}
        if len(given) == len(rows) == len(list(file.filled())):
            rows = [given.get(at, Row(at, None, "")) for at in range(1, len(_ended(file)) + 1)]
    elif command is None and not table.names and len(rows) == wanted + 1:
        rows = rows[not reference.acts(rows[0].answer) :]  # a header, whatever its names
    rivals = [] if columns else passed_over(table, command, answer)
    return rows, table.name(answer) if table.width > 1 else None, rivals


def _cleaned(row: Row, reference: Reference) -> Row:
    command = row.command and reference.command(row.command)
    return Row(row.line, command, reference.answer(row.answer))


def _ended(file: Lines) -> Sequence[str]:
    """The lines, without the nothing that follows the last line's end."""
    return file.lines if file.lines[-1] else file.lines[:-1]


def _one_a_line(file: Lines, reference: Reference, columns: Sequence[Column]) -> list[Row]:
    is_csv = "csv" in file.suffixes
    quoted = is_csv or all(line.lstrip().startswith('"') for line in file.head())
    found: list[Row] = []
    for number, line in enumerate(_ended(file), start=1):
        last = found[-1].answer if found and is_csv else ""
        if last.startswith('"') and last.count('"') % 2:
            found[-1] = found[-1]._replace(answer=f"{last} {line}")  # a cell of several lines
        else:
            found.append(Row(number, None, line))
    if quoted:
        found = [row._replace(answer=tables.unquoted(row.answer, True)) for row in found]
    asked = [str(column).strip().lower() for column in columns if str(column) != "1"]
    surplus = _filled(found) - len(reference.commands)
    for at, name in enumerate(row.answer.strip() for row in found[: tables.HEADER_WITHIN]):
        if [name.lower()] == asked:
            return found[at + 1 :]
        if not asked and re.fullmatch(r"[\w.-]+( [\w.-]+)?", name) and not reference.acts(name):
            named = find_columns([name], predicted=True)[1] is not None
            # Below a title, only the count tells a header from a model's chatter.
            if (named or surplus == 1) if at == 0 else (is_plain(name) and surplus == at + 1):
                return found[at + 1 :]
    if asked:
        raise InputError(f"{file.path}: has one answer a line, and no column {columns[-1]!r}")
    return found


def _filled(found: list[Row]) -> int:
    """How many rows there are, without the blank ones at the end."""
    return next((at for at in range(len(found), 0, -1) if found[at - 1].answer.strip()), 0)


def _by_position(file: Lines, found: list[Row], reference: Reference) -> list[Row]:
    wanted = len(reference.commands)
    if len(found) < wanted or _filled(found) > wanted:
        count = len(found) if len(found) < wanted else _filled(found)
        raise InputError(
            f"{file.path}: {count} lines of answers for {wanted} test commands; write one answer "
            "a line in the test file's order, or give each answer with its command"
        )
    return found[:wanted]


def _by_command(file: Lines, found: list[Row], reference: Reference) -> list[Row]:
    given: dict[str, Row] = {}
    for row in found:
        command = row.command or ""
        if command not in reference.right:
            foreign = not reference.words & {*command.split()}
            if row is found[0] and foreign and not reference.acts(row.answer):
                continue  # a header, whatever it calls the columns
            remedy = "; to go by the rows' order, give --columns the answers' column alone"
            problem = f"the command {command[:200]!r} is not in the test set"
            raise LineError(row.line, problem + remedy * (not given))
        if (first := given.setdefault(command, row)).answer != row.answer:
            problem = f"the command {command[:200]!r} has another answer on line {first.line}"
            raise LineError(row.line, problem)
    if missing := [command for command in reference.right if command not in given]:
        more = f", nor for {len(missing) - 1} more" * (len(missing) > 1)
        raise InputError(f"{file.path}: no answer for the test command {missing[0][:200]!r}{more}")
    return [given[command] for command in reference.commands]
