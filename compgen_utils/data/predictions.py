"""Reading a model's answers to a test set, from a file that some other program wrote or a list."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from compgen_utils.data import tables
from compgen_utils.data.example_files import MAX_TOKENS, composed, is_scan, scan_rows
from compgen_utils.data.examples import Example
from compgen_utils.data.files import read_lines
from compgen_utils.data.rows import LineError, Row, located, shortened
from compgen_utils.data.tables import Column, Table, role
from compgen_utils.errors import InputError

_USAGE = "--columns [COMMAND,]ANSWER"
_NUMBER = re.compile(r"\s*([-+]?[\d.]+(e[-+]?\d+)?|true|false|nan)?\s*", re.IGNORECASE)
_RUN_NAMES = ("model", "system", "run", "split")  # constant columns that need no warning
_OPTION = "--missing-is-wrong (missing_is_wrong=True in Python)"
# A chat model may number its lines, set them as code, or put IN: and OUT: in bold.
_REPLY_LINE = re.compile(
    r"\s*(?:[-*•>]\s+|\d+[.)]\s*)?(?P<code>`*)(?P<bold>\*\*|)IN:(?P=bold)"
    r"(?P<command>.*?)\s(?P=bold)OUT:(?P=bold)(?P<answer>.*)",
    re.IGNORECASE,
)
Answer = tuple[int, str]  # as it was written, with its line's number; a missing one has line 0

_SCAN_ACTIONS = {
    name: action
    for action in ("WALK", "LOOK", "RUN", "JUMP", "TURN_LEFT", "TURN_RIGHT")
    for name in (action, f"I_{action}")
} | {"LTURN": "TURN_LEFT", "RTURN": "TURN_RIGHT"}


class Reference:
    """Commands and answers as plain text. SCAN's actions may have any of their usual spellings.

    Each token in `drop` is taken out of the answers; a mark such as "</s>" also where it is
    joined to a word.
    """

    def __init__(self, test: Sequence[Example], drop: Sequence[str] = ()) -> None:
        self.test = test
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
        self.answers = [" ".join(example.actions) for example in test]
        self.right = dict(zip(self.commands, self.answers, strict=True))
        self._distinct = set(self.answers)
        self._longest = max([MAX_TOKENS, *(len(example.actions) for example in test)])
        drop = [drop] if isinstance(drop, str) else drop
        for token in drop:
            if not token.strip() or token.strip() in self.actions:
                raise InputError(f"cannot drop {token!r}: it is empty, or right answers hold it")
        patterns = [
            rf"(?<!\S){x}(?!\S)" if re.fullmatch(r"\w+", x) else re.escape(x)
            for x in sorted(drop, key=len, reverse=True)
        ]
        self._dropped = re.compile("|".join(patterns)) if patterns else None

    def command(self, text: str) -> str:
        return text if text in self.right else self._fold(" ".join(composed(text).split()))

    def is_command(self, text: str) -> bool:
        return self.command(text) in self.right

    def answer(self, text: str) -> str:
        """The answer with single spaces. One that ran away is cut where it is surely wrong."""
        if self._dropped:
            text = self._dropped.sub("", text)
        if text in self._distinct:
            return text
        plain = text.isascii() and text.isprintable() and len(text) < 2 * self._longest
        if plain and not self._spelling and "  " not in text:  # most are, and need no splitting
            return text.strip()
        tokens = text.split(maxsplit=self._longest + 1)[: self._longest + 1]
        if not self.actions.issuperset(tokens):
            spelled = composed(" ".join(tokens)).split()
            tokens = [self._spelling.get(token.upper(), token) for token in spelled]
        return " ".join(tokens)

    def uncut(self, text: str) -> str:
        """The answer at its full length and with its own spacing, for finding why it is wrong."""
        text = composed(self._dropped.sub("", text) if self._dropped else text).strip()
        if not self._spelling or self.actions.issuperset(text.split()):
            return text
        return re.sub(r"\w+", lambda word: self._spelling.get(word[0].upper(), word[0]), text)

    def has_actions(self, text: str) -> bool:
        """Whether the text holds any token of a right answer."""
        return not self.actions.isdisjoint(self.answer(text).split())


class Answers(NamedTuple):
    texts: list[str]  # one for each test example, as it is scored
    written: list[Answer]
    by_position: bool  # no commands were named, so the order mattered
    column: str | None  # the one that was read, if the file has several
    warnings: dict[str, str]  # by their kind


def read_answers(
    path: str | Path,
    reference: Reference,
    columns: Sequence[Column] = (),
    missing_is_wrong: bool = False,
) -> Answers:
    """A file's answer to each test example, matched by command or else by position.

    The right answers decide how names are spelled and which column is refused, and never which
    answer goes where.
    """
    lines = read_lines(path)
    with located(path, lines):
        # In a table, `IN: … OUT:` among other lines is likelier to be part of a prompt.
        may_be_reply = not tables.suffixes(path) & {".csv", ".tsv", ".json", ".jsonl"}
        if may_be_reply and (is_scan(lines) or (not columns and _is_reply(lines, reference))):
            return _read_reply(path, lines, reference, missing_is_wrong)
        if is_scan(lines):
            answers = _by_command(path, scan_rows(lines), reference, missing_is_wrong)
            return _collected(answers, reference, by_position=False)
        table = _read_table(path, lines, reference, columns)
        command, answer, rivals = _choose_columns(table, reference, columns)
        if answer == table.width - 1 and table.separator:
            for _, cells in table.rows:
                if cells and len(cells) == answer:  # an editor took an empty answer's tab
                    cells.append("")
        if command is None:
            answers = _by_position(path, table, answer, reference)
        else:
            answers = _by_command(
                path, table.select([command, answer]), reference, missing_is_wrong
            )
    column = table.names[answer] if table.names else str(answer + 1)
    found = _collected(answers, reference, command is None, column if table.width > 1 else None)
    if rivals:
        found.warnings["columns"] = (
            f"the column {column!r} was scored. If that holds the right answers, and the model's "
            f"are in {tables.listed(rivals)}, say so with --columns"
        )
    return found


def take_answers(
    name: str, given: Any, reference: Reference, missing_is_wrong: bool = False
) -> Answers:
    """As `read_answers`, from a list of answers or of examples, or a dict by command."""

    def text(value: Any) -> str:
        if isinstance(value, str):
            return value
        tokens = list(value) if isinstance(value, Iterable) else [value]
        if all(isinstance(token, str) for token in tokens):
            return " ".join(tokens)
        raise InputError(f"{name}: expected text or tokens, not {shortened(repr(value))}")

    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"{name}: expected a list of answers, not {shortened(repr(given))}")
    items = list(given.items() if isinstance(given, Mapping) else given)
    if isinstance(given, Mapping) or (items and all(isinstance(x, Example) for x in items)):
        rows = [(number, list(map(text, pair))) for number, pair in enumerate(items, start=1)]
        for _, (command, _) in rows:
            if not reference.is_command(command):
                raise InputError(f"{name}: the command {command[:200]!r} is not in the test set")
        with located(name):
            answers = _by_command(name, rows, reference, missing_is_wrong)
        return _collected(answers, reference, by_position=False)
    if len(items) != len(reference.commands):
        raise InputError(
            f"{name}: {len(items)} answers for {len(reference.commands)} test commands; give one "
            "for each in the test set's order, or a dict from command to answer"
        )
    return _collected(list(enumerate(map(text, items), start=1)), reference, by_position=True)


def _collected(
    answers: list[Answer], reference: Reference, by_position: bool, column: str | None = None
) -> Answers:
    warnings = {}
    if missing := [row for row, (number, _) in enumerate(answers) if not number]:
        warnings["missing"] = (
            f"{len(missing):,} of {len(answers):,} answers are missing and count as wrong, such "
            f"as that to {shortened(reference.commands[missing[0]])!r}"
        )
    texts = [reference.answer(text) for _, text in answers]
    return Answers(texts, answers, by_position, column, warnings)


def _is_reply(lines: list[str], reference: Reference) -> bool:
    """Whether `IN: … OUT: …` lines are the file's answers, whatever stands before them."""
    count = sum(bool(_REPLY_LINE.match(line)) for line in lines if ":" in line)
    return 2 * count > min(len(reference.right), sum(map(bool, lines)))


def _read_reply(
    path: str | Path, lines: list[str], reference: Reference, missing_is_wrong: bool
) -> Answers:
    """The `IN: … OUT: …` lines. Others, such as a greeting or a code fence, are counted."""
    rows: list[Row] = []
    skipped = []
    for number, line in enumerate(map(composed, lines), start=1):
        if match := _REPLY_LINE.match(line):
            answer = match["answer"].strip().removesuffix(match["code"])
            rows.append((number, [match["command"], answer]))
        elif line.strip():
            follows_answer = bool(rows) and rows[-1][0] == number - 1
            tokens = reference.answer(line).split()
            if follows_answer and tokens and reference.actions.issuperset(tokens):
                raise LineError(number, "this seems to be part of the answer above; join the two")
            skipped.append(number)
    known = [row for row in rows if reference.is_command(row[1][0])]
    if missing_is_wrong and known:  # a model may copy a command wrongly, and so leave it out
        skipped += {number for number, _ in rows} - {number for number, _ in known}
        rows = known
    answers = _by_command(path, rows, reference, missing_is_wrong, is_table=False)
    found = _collected(answers, reference, by_position=False)
    if skipped:
        count = "1 line that is" if len(skipped) == 1 else f"{len(skipped):,} lines that are"
        found.warnings["skipped"] = (
            f"skipped {count} not 'IN: test command OUT: answer', first line {min(skipped)}: "
            f"{shortened(lines[min(skipped) - 1])!r}"
        )
    return found


def _read_table(
    path: str | Path, lines: list[str], reference: Reference, columns: Sequence[Column]
) -> Table:
    def is_command(cell: str) -> bool:  # in lower case "jump" is an answer too, so it is no sign
        is_answer = reference.actions.issuperset(reference.answer(cell).split())
        return reference.is_command(cell) and not is_answer

    def is_table(separator: str, rows: list[list[str]]) -> bool:
        wide = [cells for cells in rows if len(cells) > 1]
        if any(is_command(cell) for cells in wide for cell in cells):
            return True
        promised = columns or {"\t": ".tsv", ",": ".csv"}.get(separator) in tables.suffixes(path)
        return bool(promised) and wide == rows

    ended = lines if lines[-1] else lines[:-1]  # nothing follows the last line's end
    table = tables.read_table(path, ended, columns, is_table=is_table)
    rows = table.rows = list(table.rows)
    if table.separator is None and not table.names and not columns:
        # ["I_RUN", "I_RUN"] is an answer's tokens, and no row of two columns.
        cells = [cell for _, each in rows if len(each) > 1 for cell in each]
        if not any(cell is None or " " in cell or is_command(cell) for cell in cells):
            table.rows = [(n, [" ".join(each)] if len(each) > 1 else each) for n, each in rows]
            table.width = 1
    elif table.separator is not None and table.names and not columns:
        is_answer = table.width == 1 and reference.has_actions(table.names[0])
        if is_answer or any(map(reference.is_command, table.names)):  # the test set knows better
            table.names, table.rows = [], [table.first, *rows]
    return table


def _choose_columns(
    table: Table, reference: Reference, columns: Sequence[Column]
) -> tuple[int | None, int, list[str]]:
    """The places of the commands, if any, and of the answers; and the names of rival answers."""
    given = table.places(columns, _USAGE)
    if len(given) == 2:
        return given[0], given[1], []
    if table.width < 2:
        if table.names and not given and role(table.names[0]) == "reference":
            _choose_answers(table, reference, None)  # which refuses a copy of the right answers
        return None, 0, []
    roles = list(map(role, table.names)) or [None] * table.width
    found = []
    for at, kind in enumerate(roles):
        if at not in given and kind not in ("answer", "reference", "prediction"):
            cells = table.column(at)
            if 2 * sum(map(reference.is_command, cells)) > len(cells):
                found.append(at)
    named = [at for at, kind in enumerate(roles) if kind == "command"]
    if given:
        return next(iter(found), None), given[0], []
    if not table.names and table.width == 2:
        return (1, 0, []) if found == [1] else (0, 1, [])
    command = next(iter(found + named), None)
    return command, *_choose_answers(table, reference, command)


def _choose_answers(
    table: Table, reference: Reference, command: int | None
) -> tuple[int, list[str]]:
    """The one column that can be the model's, and the names of others that are passed over."""
    roles = {at: role(name) for at, name in enumerate(table.names) if at != command}
    cells = {at: table.column(at) for at in roles}
    right_answers = reference.answers
    if command is not None:
        right_answers = [
            reference.right.get(reference.command(x), "") for x in table.column(command)
        ]

    def is_right(at: int) -> bool:  # on all its rows, or all but a few as a copy might be
        pairs = zip(map(reference.answer, cells[at]), right_answers, strict=False)
        return sum(given == right for given, right in pairs) >= 0.9 * len(cells[at])

    # Each of these is a set of columns.
    has_actions = {at for at in roles if any(map(reference.has_actions, cells[at]))}
    numbers = {at for at in roles if any(cells[at]) and all(map(_NUMBER.fullmatch, cells[at]))}
    constant = {at for at in roles if len(cells[at]) > 1 and len(set(cells[at])) == 1}
    varied_text = set(roles) - numbers - constant
    for at, kind in list(roles.items()):
        is_aside = kind == "bookkeeping" or table.names[at].lower() == "category"
        if is_aside and at not in has_actions - numbers:
            del roles[at]

    def having(*kinds: str | None) -> set[int]:
        return {at for at, kind in roles.items() if kind in kinds}

    if named := having("prediction") - (numbers - has_actions):  # a second model may stand beside
        likely = named | {at for at in having(None) & has_actions if not is_right(at)}
    else:
        by_contents = (set(roles) - having("reference")) & has_actions
        by_name = having("answer") & varied_text
        likely = (by_contents | by_name) or set(roles)
    if len(likely) != 1:
        raise table.refusal("cannot tell which column holds the model's answers", _USAGE)
    (at,) = likely
    name, others = table.names[at], set(roles) - likely
    if at in constant - has_actions and cells[at][0].strip():
        raise table.refusal(f"{name!r} is the same in every row, as a model's name is", _USAGE)
    if named:
        return at, []
    # A column that is right is a very good model, or the reference beside a very poor one.
    if is_right(at) and (roles[at] == "reference" or not all(map(is_right, others))):
        raise table.refusal(f"{name!r} may hold the right answers, not the model's", _USAGE)
    unknown = {other for other in having(None) if table.names[other].lower() not in _RUN_NAMES}
    rivals = ((unknown - numbers) | (others & varied_text)) - having("reference") - likely
    return at, [table.names[rival] for rival in sorted(rivals)]


def _by_position(path: str | Path, table: Table, at: int, reference: Reference) -> list[Answer]:
    """A blank line is an empty answer. Only surplus ones at the end are dropped."""
    wanted = len(reference.commands)
    is_plain = table.separator == ""
    if is_plain:
        found = [(number, cells[0] if cells else "") for number, cells in table.rows]
    else:
        found = [(number, text) for number, (text,) in table.select([at])]
        if len(found) != wanted:  # in a table, blank lines may only space out the rows
            found = sorted(found + [(number, "") for number, cells in table.rows if not cells])
    while len(found) > wanted and not found[-1][1].strip():
        found.pop()
    surplus = len(found) - wanted
    if is_plain and not table.names and 0 < surplus <= tables.HEADER_WITHIN:
        # Only the count tells a header in other words, or below a title, from a model's chatter.
        name = found[surplus - 1][1].strip()
        is_name = role(name) or (surplus == 1 and re.fullmatch(r"[\w.-]+( [\w.-]+)?", name))
        if name and is_name and not reference.has_actions(name):
            found = found[surplus:]
    if len(found) != wanted:
        raise InputError(
            f"{path}: {len(found)} lines of answers for {wanted} test commands; write one answer "
            "a line in the test file's order, or give each answer with its command. If the file "
            "has a header, give its names with --columns"
        )
    return found


def _by_command(
    path: str | Path,
    rows: Iterable[Row],
    reference: Reference,
    missing_is_wrong: bool,
    is_table: bool = True,
) -> list[Answer]:
    given: dict[str, Answer] = {}
    for number, (command, answer) in rows:
        command = reference.command(command)
        if command not in reference.right:
            problem = f"the command {command[:200]!r} is not in the test set"
            if is_table and not given:
                problem += (
                    ". If this is a header, give its names with --columns; to go by the rows' "
                    "order, give --columns the answers' column alone"
                )
            elif not is_table and not missing_is_wrong:
                problem += f". If the model copied it wrongly, pass {_OPTION}"
            raise LineError(number, problem)
        first_line, first = given.setdefault(command, (number, answer))
        if first != answer and reference.answer(first) != reference.answer(answer):
            problem = f"the command {command[:200]!r} has another answer on line {first_line}"
            raise LineError(number, problem)
    missing = [command for command in reference.right if command not in given]
    if missing and not (missing_is_wrong and given):
        more = f", nor for {len(missing) - 1} more" if len(missing) > 1 else ""
        remedy = f". To count a missing answer as wrong, pass {_OPTION}" if given else ""
        raise InputError(
            f"{path}: no answer for the test command {missing[0][:200]!r}{more}{remedy}"
        )
    return [given.get(command, (0, "")) for command in reference.commands]
