"""Where a table of predictions has its header and its answers, which are never the references."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from compgen_utils.data import columns as names
from compgen_utils.data import layouts, tables
from compgen_utils.data.layouts import Lines, Table
from compgen_utils.data.reference import Reference
from compgen_utils.data.tables import Column, Header
from compgen_utils.errors import InputError

_OPTION = "--columns [COMMAND,]ANSWER"
_NOT_TEXT = re.compile(r"\s*([-+]?[\d.]+(e[-+]?\d+)?|true|false|nan)?\s*", re.IGNORECASE)


def find_table(file: Lines, reference: Reference, wanted: Sequence[Column]) -> Table | None:
    """The file as a delimited table, if it is one: an answer may hold commas or tabs too."""
    file, stated = layouts.without_separator_line(file)
    is_header = partial(_is_header, file, reference)
    if table := layouts.headed_table(file, stated or tables.DELIMITERS, wanted, is_header):
        return table
    if stated:
        return layouts.delimited_table(file, stated)
    for layout, delimiter in layouts.DELIMITERS.items():
        with suppress(InputError):
            head = Lines(file.path, file.head())
            rows = [row for _, row in layouts.delimited_table(head, delimiter).rows]
            wide = [row for row in rows if len(row) > 1]
            # In lower case "jump" is a command and an answer, so it is no sign of a table.
            commands = any(
                reference.command(cell) in reference.right
                and {*reference.answer(cell).split()} - reference.actions
                for row in wide
                for cell in row
            )
            promised = layout in file.suffixes or bool(wanted)
            if not commands and not (promised and wide == rows and any(x[1].strip() for x in wide)):
                continue
            break
    else:
        return None
    return layouts.delimited_table(file, delimiter)


def _is_header(file: Lines, reference: Reference, header: Header) -> bool:
    def is_data(text: str) -> bool:
        cells = text.split(header.delimiter)
        return any(reference.command(cell) in reference.right for cell in cells)

    answers = names.named_columns(header.names)[1]
    answers += [at for at, name in enumerate(header.names) if names.is_reference(name)]
    below = file.lines[header.line : header.line + tables.HEADER_WITHIN]
    if any(map(str.strip, below)) and not any(header.delimiter in line for line in below):
        return False
    above = [line for line in file.lines[: header.line - 1] if line.strip()]
    if not answers or any(map(is_data, (*above, file.lines[header.line - 1]))):
        return False
    if any(names.is_plain(header.names[at]) and len(header.names[at]) > 1 for at in answers):
        return not any({*reference.answer(line).split()} <= reference.actions for line in above)
    return not above and not reference.acts(" ".join(header.names))


def choose_columns(
    table: Table, reference: Reference, wanted: Sequence[Column]
) -> tuple[int | None, int]:
    """The places of the commands, if the table has them, and of the model's answers."""
    if len(given := table.places(wanted, _OPTION)) == 2:
        return given[0], given[1]
    answer = given[0] if given else None
    columns = [at for at in range(table.width) if at != answer]
    found = [at for at in columns if _holds_commands(table, reference, at)]
    named = names.find_columns(table.names, predicted=True)[0]
    if answer is not None:
        return (named if named in found else found[0] if found else None), answer
    if not table.names and table.width <= 2:
        return (None, 0) if table.width < 2 else (1, 0) if found == [1] else (0, 1)
    command = named if named is not None and (named in found or not found) else None
    if command is None:
        command = next((at for at in found if not _is_answer(table, at)), None)
    if not table.names or (answer := _answers(table, reference, command)) is None:
        raise table.refusal("cannot tell which of the COLUMNS holds the model's answers", _OPTION)
    return command, answer


def _is_answer(table: Table, at: int) -> bool:
    return at in names.named_columns(table.names)[1]


def _holds_commands(table: Table, reference: Reference, at: int) -> bool:
    cells = table.column(at)
    return 2 * sum(reference.command(cell) in reference.right for cell in cells) > len(cells)


def _answers(table: Table, reference: Reference, command: int | None) -> int | None:
    """The one column that can be the model's, going by the names and then by the contents."""
    name, columns = table.names, [at for at in range(len(table.names)) if at != command]
    acting = {at for at in columns if _acts(table, reference, at)}
    texts = {at for at in columns if _is_text(table, at)}
    left = [at for at in columns if not names.is_bookkeeping(name[at]) or at in texts & acting]
    named = [at for at in left if names.is_prediction(name[at])]
    named = [at for at in named if at in texts | acting or names.is_plain(name[at])]
    right = {at for at in left if _nearly_right(table, reference, command, at)}
    references = {at for at in left if names.is_reference(name[at])}
    if named:  # unless a second model stands beside it
        rivals = acting - right - references - {at for at in left if _is_answer(table, at)}
        return named[0] if len({*named, *rivals.intersection(left)}) == 1 else None
    if len(left) < 2:
        return None if references & right or not columns else (left or columns)[0]
    likely = [at for at in left if at not in references and (_is_answer(table, at) or at in acting)]
    others = [at for at in left if at not in likely and not _describes_the_run(table, at)]
    if not likely and len(others) == 1 and others[0] not in right:  # a "target" of its own
        return others[0] if others[0] in references else None
    if len(likely) != 1:
        return None
    # A column that is right is a very good model, or the reference beside a very poor one.
    return likely[0] if likely[0] not in right or right.issuperset(others) else None


def _describes_the_run(table: Table, at: int) -> bool:
    name, cells = table.names[at].lower(), {*table.column(at)}
    if name in ("model", "system", "run", "split"):
        return len(cells) == 1 and bool(re.fullmatch(r"[a-z][\w./-]*", cells.pop(), re.IGNORECASE))
    return name in ("category", "seed", "step", "epoch", "time", "loss")


def passed_over(table: Table, command: int | None, answer: int) -> list[str]:
    """Columns of text that could be the model's too, unless the chosen one is named as its."""
    if not table.names or names.is_prediction(table.names[answer]):
        return []
    spare = (at for at, name in enumerate(table.names) if names.is_unfamiliar(name))
    spare = (at for at in spare if at not in (command, answer) and _is_text(table, at))
    return [table.names[at] for at in spare if not _describes_the_run(table, at)]


def _is_text(table: Table, at: int) -> bool:
    """Whether it holds more than numbers. A column of blanks may be a model that said nothing."""
    cells = table.column(at)
    flags = table.is_json and all(isinstance(row[at], bool) for _, row in table.rows[:1])
    return not flags and not (any(cells) and all(map(_NOT_TEXT.fullmatch, cells)))


def _acts(table: Table, reference: Reference, at: int) -> bool:
    return any(map(reference.acts, table.column(at)))


def _nearly_right(table: Table, reference: Reference, command: int | None, at: int) -> bool:
    """Whether it agrees with the test set on all its rows, or all but a few as a copy might."""
    right = reference.answers
    if command is not None:
        right = [reference.right.get(reference.command(x), "") for x in table.column(command)]
    pairs = zip(table.column(at), right, strict=False)
    return sum(reference.answer(cell) == answer for cell, answer in pairs) >= 0.9 * len(table.rows)
