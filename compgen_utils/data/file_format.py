"""Files of examples over any vocabulary. They are written in SCAN's format, and read in several."""

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from compgen_utils.data import layouts, tables
from compgen_utils.data.columns import find_columns, is_plain
from compgen_utils.data.example_tables import choose_columns, doubts, find_table
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.files import read_lines, write_atomically
from compgen_utils.data.layouts import SHAPE, Lines, Row
from compgen_utils.data.tables import Columns, LineError
from compgen_utils.data.tokens import MARKER, MAX_TOKENS, check_storable, normalised, tokenise
from compgen_utils.errors import InputError, InputWarning

__all__ = ["MAX_TOKENS", "read_examples", "read_split", "write_examples"]

Categories = dict[str, tuple[Example, ...]]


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
) -> Split:
    """A split from your own `train` and `test` files, and a `dev` file if you have one.

    A third column of the test file gives its categories. `columns` is as in `read_examples`,
    with the category's as an optional third; `test_columns` replaces it for the test file.

    >>> len(cg.read_split(run.folder / "train.txt", run.folder / "test.txt").test)
    4
    """
    pair = tables.column_list(columns, 2, 3)[:2] or None  # only the test file needs categories
    trained, held_out = (read_examples(path, pair) if path else () for path in (train, dev))
    option = "--columns" if columns and not test_columns else "--test-columns"
    tested, categories = read_categorised(test, test_columns or columns, option)
    return Split(Path(train).name, trained, tested, dev=held_out, categories=categories)


def read_categorised(
    path: str | Path, columns: Columns = None, option: str = "--columns"
) -> tuple[tuple[Example, ...], Categories]:
    """The examples, and those of each category. A refusal names `option` as the remedy."""
    file, wanted = Lines(path, read_lines(path)), tables.column_list(columns, 2, 3)
    examples, groups = [], defaultdict(list)
    with tables.located(path, file.lines):
        table, labels = find_table(file, wanted), []
        rows: Iterable[Row] = () if table else layouts.scan_rows(file)
        example = _table_example if table else _scan_example
        if table and table.rows:
            command, answer, *category = choose_columns(table, wanted, option)
            rows = table.pick(command, answer)
            labels = table.column(category[0]) if category else []
        for row in rows:
            try:
                examples.append(example(row))
            except InputError as error:
                raise LineError(row.line, str(error)) from None
    if not examples:
        raise InputError(f"{path}: no examples; {SHAPE} on each line, or two columns")
    if table and not wanted and (doubt := doubts(table, (command, answer))):
        remedy = f"name the columns with {option} (columns= in Python) to settle it"
        warnings.warn(f"{path}: {doubt}; {remedy}", InputWarning, stacklevel=3)
    for label, each in zip(labels, examples, strict=False):
        groups[" ".join(label.split()) or "(none)"].append(each)
    return tuple(examples), {name: tuple(group) for name, group in groups.items()}


def read_commands(path: str | Path, columns: Columns = None) -> list[str]:
    """A command a line, or the commands of a table or of a file of examples."""
    file, wanted = Lines(path, read_lines(path)), tables.column_list(columns, 1, 3)
    layout, lines = layouts.marked_layout(file), [line for _, line in file.filled()]
    tabular = {"csv", "tsv"} & {*file.suffixes} or any("\t" in x.strip() for x in file.head())
    with tables.located(path, file.lines):
        if layout == "scan":
            return [row.command or "" for row in layouts.scan_rows(file)]
        table = find_table(file, wanted) if layout or tabular or len(wanted) > 1 else None
        if not table or not table.rows or (table.width == 1 and not table.is_json):
            lines = [tables.unquoted(line, bool(tabular)) for line in lines]
            name = lines[0].strip() if lines else ""
            headed = [name] == wanted or (len(name) > 2 and is_plain(name) and len(lines) > 1)
            return lines[headed:]
        at = find_columns(table.names, False)[0] if table.width > 1 else 0
        if wanted:
            at = table.places(wanted, "--columns COMMAND")[0]
        elif at is None:
            at = choose_columns(table, wanted, "--columns")[0]
        return [row.answer for row in table.pick(None, at)]


def as_text(examples: Iterable[Example]) -> bytes:
    """Examples in SCAN's format, as UTF-8."""
    examples = tuple(examples)
    for token in sorted(set().union(*(part for example in examples for part in example))):
        check_storable(token)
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
            raise InputError(f"line {number}: {SHAPE}")
        examples.append(Example(command[1:], actions))
    return tuple(examples)


def write_examples(path: str | Path, examples: Iterable[Example]) -> None:
    """Write `examples` to `path` in SCAN's format. An interrupted write leaves it as it was.

    >>> cg.write_examples("two.txt", cg.all_examples()[:2])
    >>> cg.read_examples("two.txt") == cg.all_examples()[:2]
    True
    """
    write_atomically(path, as_text(examples))


def _scan_example(row: Row) -> Example:
    parts = {"IN": row.command or "", "OUT": row.answer}
    for marker, text in parts.items():
        if not text.strip():
            raise InputError(f"nothing follows '{marker}:'")
    return Example(*(tokenise(text, f"follow '{marker}:'") for marker, text in parts.items()))


def _table_example(row: Row) -> Example:
    parts = []
    for side, text in (("command", row.command or ""), ("answer", row.answer)):
        text = normalised(text)
        parts.append(tokenise(text, f"in the {side}"))
        if ":" in text and (marker := MARKER.search(text)):
            check_storable(text[marker.start() :].split()[0])
    return Example(*parts)
