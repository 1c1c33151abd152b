"""Reading a model's answers to a test set from a file that some other program wrote."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from compgen_utils.io.errors import InputError
from compgen_utils.io.files import read_lines
from compgen_utils.scan.columns import find_columns
from compgen_utils.scan.examples import Example
from compgen_utils.scan.layouts import DELIMITERS, Lines, Row, cells, marked_layout, rows, unquoted
from compgen_utils.scan.tokens import normalised, tokenise

Tokens = tuple[str, ...]

_SCAN_ACTIONS = {
    name: action
    for action in ("WALK", "LOOK", "RUN", "JUMP", "TURN_LEFT", "TURN_RIGHT")
    for name in (action, f"I_{action}")
} | {"LTURN": "TURN_LEFT", "RTURN": "TURN_RIGHT"}


class Predictions(NamedTuple):
    answers: tuple[Tokens, ...]  # one for each test example
    by_position: bool  # the file named no commands, so its order mattered


def read_predictions(path: str | Path, test: Sequence[Example]) -> Predictions:
    """A file's answer to each test example, matched by command or else by position.

    The test set's actions decide only how names are spelled, and never which answer goes where.
    """
    file, reference = Lines(path, read_lines(path)), _Reference(test)
    layout = marked_layout(file) or _delimited(file, reference)
    found = list(rows(file, layout, predicted=True)) if layout else _one_a_line(file, reference)
    if found and all(row.command is not None for row in found):
        return Predictions(_by_command(file, found, reference), False)
    if layout == "jsonl":  # answers alone, so here too a blank line keeps its place
        given = {row.line: row for row in found}
        found = [given.get(at, Row(at, None, "")) for at in range(1, len(_ended(file)) + 1)]
    return Predictions(_by_position(file, found, reference), True)


class _Reference:
    """The test set, and the spellings that it forgives if its actions are SCAN's."""

    def __init__(self, test: Sequence[Example]) -> None:
        self.actions = {action for example in test for action in example.actions}
        ours = {_SCAN_ACTIONS.get(action.upper()): action for action in self.actions}
        is_scan = None not in ours and len(ours) == len(self.actions)
        self._spelling = {
            name: ours.get(action, f"I_{action}")
            for name, action in _SCAN_ACTIONS.items()
            if is_scan
        }
        texts = [" ".join(example.command) for example in test]
        caseless = is_scan and len({*map(str.lower, texts)}) == len({*texts})
        self._fold: Callable[[str], str] = str.lower if caseless else str
        self.commands = list(map(self._fold, texts))
        self.words = {word for command in self.commands for word in command.split()}

    def command(self, text: str) -> str:
        return self._fold(" ".join(normalised(text).split()))

    def answer(self, text: str) -> Tokens:
        tokens = tokenise(normalised(text), "in the answer", required=False)
        return tuple(self._spelling.get(token.upper(), token) for token in tokens)

    def acts(self, text: str) -> bool:
        return not self.actions.isdisjoint(self.answer(text))


def _delimited(file: Lines, reference: _Reference) -> str | None:
    """The kind of table that the file is, if it is one: an answer may hold commas or tabs too."""
    known = set(reference.commands)
    for layout, delimiter in DELIMITERS.items():
        with suppress(InputError):
            table = [row for _, row in cells(Lines(file.path, file.head()), delimiter)]
            wide = [row for row in table if len(row) > 1]
            names = table[0] if table and len(table[0]) > 1 else []
            if find_columns(names, True)[1] is not None and not reference.acts(" ".join(names)):
                return layout
            # In lower case "jump" is a command and an answer, so it is no sign of a table.
            if any(
                reference.command(row[0]) in known
                and {*reference.answer(row[0])} - reference.actions
                for row in wide
            ):
                return layout
            if layout in file.suffixes and wide == table and any(row[1].strip() for row in wide):
                return layout
    return None


def _ended(file: Lines) -> Sequence[str]:
    """The lines, without the nothing that follows the last line's end."""
    return file.lines if file.lines[-1] else file.lines[:-1]


def _one_a_line(file: Lines, reference: _Reference) -> list[Row]:
    quoted = "csv" in file.suffixes or all(line.lstrip().startswith('"') for line in file.head())
    lines = [unquoted(line, True) if quoted else line for line in _ended(file)]
    found = [Row(number, None, line) for number, line in enumerate(lines, start=1)]
    name = lines[0].strip() if lines else ""
    if re.fullmatch(r"[\w.-]+( [\w.-]+)?", name) and not reference.acts(name):
        named = find_columns([name], predicted=True)[1] is not None
        if named or _filled(found) == len(reference.commands) + 1:
            return found[1:]  # a header
    return found


def _filled(found: list[Row]) -> int:
    """How many rows there are, without the blank ones at the end."""
    return max((at for at, row in enumerate(found, start=1) if row.answer.strip()), default=0)


def _by_position(file: Lines, found: list[Row], reference: _Reference) -> tuple[Tokens, ...]:
    wanted = len(reference.commands)
    if len(found) < wanted or _filled(found) > wanted:
        count = len(found) if len(found) < wanted else _filled(found)
        raise InputError(
            f"{file.path}: {count} lines of answers for {wanted} test commands; write one answer "
            "a line in the test file's order, or give each answer with its command"
        )
    answers = []
    for row in found[:wanted]:
        with file.at(row.line):
            answers.append(reference.answer(row.answer))
    return tuple(answers)


def _by_command(file: Lines, found: list[Row], reference: _Reference) -> tuple[Tokens, ...]:
    known, given = set(reference.commands), dict[str, tuple[int, Tokens]]()
    for row in found:
        with file.at(row.line):
            command, answer = reference.command(row.command or ""), reference.answer(row.answer)
            foreign = not reference.words & {*command.split()}
            if row is found[0] and foreign and not reference.acts(row.answer):
                continue  # a header, whatever it calls the columns
            if command not in known:
                raise InputError(f"the command {command[:200]!r} is not in the test set")
            first, earlier = given.setdefault(command, (row.line, answer))
            if earlier != answer:
                raise InputError(
                    f"the command {command[:200]!r} has another answer on line {first}"
                )
    if missing := [
        command for command in dict.fromkeys(reference.commands) if command not in given
    ]:
        more = f", nor for {len(missing) - 1} more" * (len(missing) > 1)
        raise InputError(f"{file.path}: no answer for the test command {missing[0][:200]!r}{more}")
    return tuple(given[command][1] for command in reference.commands)
