"""Files of examples over any vocabulary. They are written in SCAN's format, and read in several."""

import re
import sys
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.files import read_lines, write_atomically
from compgen_utils.data.rows import LineError, Row, located
from compgen_utils.data.tables import (
    Columns,
    Table,
    column_list,
    listed,
    read_table,
    role,
    suffixes,
)
from compgen_utils.errors import InputError, InputWarning

MAX_TOKENS = 500  # in a command, and in its actions; SCAN's longest have 9 and 48
Categories = dict[str, tuple[Example, ...]]

_SHAPE = "expected 'IN: command OUT: actions'"
_MARKER = re.compile(r"(?<!\S)(IN|OUT):", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_LABEL = re.compile(r"\s*([\w.+/>:=-]++\s*+){0,3}")  # and not the end of an answer cut at a comma


def composed(text: str) -> str:
    """`text` without what would make two words that look like one."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.replace("\u200b", "").replace("\ufeff", ""))


def normalised(text: str) -> str:
    """As `composed`, for text that may hold no control character."""
    if _CONTROL.search(text):
        raise InputError("found a control character")
    return composed(text)


def tokenise(text: str, place: str) -> tuple[str, ...]:
    """The tokens of normalised text. `place` completes a message, as in "in the command"."""
    tokens = text.split(maxsplit=MAX_TOKENS)
    if not tokens:
        raise InputError(f"no tokens {place}")
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"more than the limit of {MAX_TOKENS} tokens {place}")
    return tuple(map(sys.intern, tokens))  # a few words, repeated many thousand times


def _check_storable(token: str) -> None:
    """Refuse a token that SCAN's format, in which runs keep their data, would read otherwise."""
    if _MARKER.match(token):
        raise InputError(f"the token {token[:40]!r} starts like SCAN's IN: or OUT:; rename it")
    if normalised(token).split() != [token]:
        raise InputError(
            f"the token {token[:40]!r} is empty, holds a space or is not in Unicode's form NFC"
        )


def as_text(examples: Iterable[Example]) -> bytes:
    """Examples in SCAN's format, as UTF-8."""
    examples = tuple(examples)
    for token in sorted(set().union(*(part for example in examples for part in example))):
        _check_storable(token)
    return "".join(f"{example}\n" for example in examples).encode()


def parse_stored(text: str) -> tuple[Example, ...]:
    """The examples that `as_text` wrote. A byte order mark and other line ends do no harm."""
    examples = []
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), start=1):
        if not line.strip():
            continue
        before, _, after = line.partition(" OUT: ")
        command = tuple(map(sys.intern, before.split()))
        actions = tuple(map(sys.intern, after.split()))
        if len(command) < 2 or command[0] != "IN:" or not actions:
            raise InputError(f"line {number}: {_SHAPE}")
        examples.append(Example(command[1:], actions))
    return tuple(examples)


def write_examples(path: str | Path, examples: Iterable[Example]) -> None:
    """Write `examples` to `path` in SCAN's format. An interrupted write leaves it as it was.

    >>> cg.write_examples("two.txt", cg.all_examples()[:2])
    >>> cg.read_examples("two.txt") == cg.all_examples()[:2]
    True
    """
    write_atomically(path, as_text(examples))


def is_scan(lines: Sequence[str]) -> bool:
    """Whether one of the first lines is in SCAN's format."""
    head = islice(filter(str.strip, lines), 5)
    return any(re.match(r"[\s\u200b]*IN:(.*\s)?OUT:", line, re.IGNORECASE) for line in head)


def scan_rows(lines: Sequence[str]) -> Iterator[Row]:
    """Each line's command and answer in SCAN's format, less blank lines and a header."""
    filled = [(number, line) for number, line in enumerate(lines, start=1) if line.strip()]
    names = re.split(r"[\s,;]+", filled[0][1].strip(), maxsplit=2)
    has_header = len(names) == 2 and all(map(role, names)) and not _MARKER.match(names[0])
    for number, line in filled[1:] if has_header else filled:
        before, *pieces = _MARKER.split(composed(line))
        markers = [marker.upper() for marker in pieces[::2]]
        for marker in ("IN", "OUT"):
            if markers.count(marker) != 1:
                problem = "more than one" if marker in markers else "no"
                raise LineError(number, f"{_SHAPE} but found {problem} '{marker}:'")
        if before.strip() or markers[0] != "IN":
            raise LineError(number, f"{_SHAPE} but found text before 'IN:'")
        yield number, [pieces[1], pieces[3]]


def read_examples(path: str | Path, columns: Columns = None) -> tuple[Example, ...]:
    """The examples in the file at `path`, in order and with their repeats.

    The file has an `IN: command OUT: actions` a line, or is TSV, CSV, JSON Lines or a JSON array.
    It may be UTF-8 or UTF-16, and plain, gzip, xz or zip, up to 128 MB unpacked. Tokens are
    separated by any white space and keep their case. `columns` names the command's column and
    the answer's, by name, nested key or position from 1, where the file leaves that open.

    >>> len(cg.read_examples(run.folder / "test.txt"))
    4
    """
    return read_categorised(path, columns)[0]


def read_split(
    train: str | Path,
    test: str | Path,
    dev: str | Path | None = None,
    *,
    columns: Columns = None,
    test_columns: Columns = None,
    name: str | None = None,
) -> Split:
    """A split from your own `train` and `test` files, and a `dev` file if you have one.

    A third column of the test file gives its categories. `columns` is as in `read_examples`,
    with the category's as an optional third; `test_columns` replaces it for the test file.
    `name` is what captions and tables call the data. The default is the training file's name.

    >>> len(cg.read_split(run.folder / "train.txt", run.folder / "test.txt").test)
    4
    """
    pair = column_list(columns, 2, 3)[:2] or None  # only the test file needs categories
    trained, held_out = (read_examples(path, pair) if path else () for path in (train, dev))
    option = "--columns" if columns and not test_columns else "--test-columns"
    tested, categories = read_categorised(test, test_columns or columns, option)
    name = " ".join((name or "").split()) or Path(train).name
    return Split(name, trained, tested, dev=held_out, categories=categories)


def read_categorised(
    path: str | Path, columns: Columns = None, option: str = "--columns"
) -> tuple[tuple[Example, ...], Categories]:
    """The examples, and those of each category. A refusal names `option` as the remedy."""
    lines, wanted = read_lines(path), column_list(columns, 2, 3)
    with located(path, lines):
        if is_scan(lines):
            return tuple(map(_example, scan_rows(lines))), {}
        table = read_table(path, lines, wanted)
        table.rows = [row for row in table.rows if row[1]]
        if not table.rows:
            raise InputError(f"{path}: no examples; {_SHAPE} on each line, or two columns")
        if table.width < 2:
            raise LineError(table.first[0], f"{_SHAPE}, or two columns")
        usage = f"{option} COMMAND,ANSWER[,CATEGORY]"
        places = table.places(wanted, usage) or _choose_columns(table, usage)
        examples = tuple(map(_example, table.select(places[:2])))
    if not table.names and _may_be_header(table, is_guess=not wanted):
        _warn(path, f"line {table.first[0]} is read as an example, yet may be a header", option)
    elif not wanted:
        _warn_of_unread(path, table, places[:2], option)
    groups = defaultdict(list)
    if len(places) == 3:
        for label, example in zip(table.column(places[2]), examples, strict=True):
            groups[" ".join(label.split()) or "(none)"].append(example)
    return examples, {name: tuple(group) for name, group in groups.items()}


def read_commands(path: str | Path, columns: Columns = None) -> list[str]:
    """A command a line, or the commands of a table or of a file of examples."""
    lines, wanted = read_lines(path), column_list(columns, 1, 3)

    def is_table(separator: str, _: object) -> bool:
        return separator == "\t" or ".csv" in suffixes(path) or bool(wanted)

    with located(path, lines):
        if is_scan(lines):
            return [command for _, (command, _) in scan_rows(lines)]
        table = read_table(path, lines, wanted, is_table=is_table)
        table.rows = list(table.rows)
        roles, usage = list(map(role, table.names)), "--columns COMMAND"
        if wanted:
            at = table.places(wanted, usage)[0]
        elif roles.count("command") == 1:
            at = roles.index("command")
            if table.separator and roles.count(None) == len(roles) - 1:
                _warn_of_unread(path, table, [at], "--columns")  # the header itself is in doubt
        else:
            at = _choose_columns(table, usage)[0] if table.width > 1 else 0
        return [command for _, (command,) in table.select([at])]


def _example(row: Row) -> Example:
    number, cells = row
    try:
        sides = []
        for place, cell in zip(("in the command", "in the answer"), cells, strict=True):
            text = normalised(cell)
            sides.append(tokenise(text, place))
            if ":" in text and (marker := _MARKER.search(text)):
                _check_storable(text[marker.start() :].split()[0])
        return Example(*sides)
    except InputError as error:
        raise LineError(number, str(error)) from None


def _choose_columns(table: Table, usage: str) -> list[int]:
    """The places of the command, the answer, and the category if there is one."""
    roles = list(map(role, table.names))

    def named(*kinds: str) -> list[int]:
        return [at for at, kind in enumerate(roles) if kind in kinds]

    commands, answers = named("command"), named("answer", "reference") or named("prediction")
    if len(commands) == 1 and len(answers) == 1:
        third = [at for at, kind in enumerate(roles) if kind is None and table.width == 3]
        categories = named("category") or [at for at in third if _is_labels(table.column(at))]
        return commands + answers + categories[:1]
    if not table.names and table.width == 2:
        return [0, 1]
    if not table.names and table.width == 3:
        first, last = table.column(0), table.column(2)
        is_ids = all(re.fullmatch(r"\S*\d\S*", cell.strip()) for cell in first)
        if _is_labels(last) and not is_ids and len(set(first)) >= len(set(last)):
            return [0, 1, 2]
    raise table.refusal("cannot tell the commands and the answers apart", usage)


def _is_labels(cells: Sequence[str]) -> bool:
    """Whether a column holds a few short labels, as categories are."""
    labels = set(cells)
    return (
        any(labels)
        and len(labels) <= max(25, len(cells) // 4)
        and all(map(_LABEL.fullmatch, labels))
    )


def _may_be_header(table: Table, is_guess: bool) -> bool:
    """Whether the first row has a column's name, or is the only one with words of its own."""
    if table.separator is None:
        return False
    named = [cell for cell in table.first[1][:2] if cell.strip() and role(cell.strip())]
    if len(named) == 2 and role(named[0]) != role(named[1]):
        return True
    if len(" ".join(table.first[1][:2]).split()) > 4 or not (is_guess or named):
        return False
    rows = [set(" ".join(cells[:2]).split()) for _, cells in table.rows]
    counts = Counter(word for words in rows for word in words)
    alone = [all(counts[word] == 1 for word in words) for words in rows[:100]]
    return alone[0] and (bool(named) or (len(alone) > 4 and sum(alone) == 1))


def _warn_of_unread(path: str | Path, table: Table, places: Sequence[int], option: str) -> None:
    if unread := [name for name in table.names if role(name) is None]:
        read = " and ".join(repr(table.names[at]) for at in places)
        _warn(path, f"the examples are read from {read}, not from {listed(unread)}", option)


def _warn(path: str | Path, problem: str, option: str) -> None:
    remedy = f"name the columns with {option} (columns= in Python) to settle it"
    warnings.warn(f"{path}: {problem}; {remedy}", InputWarning, stacklevel=4)
