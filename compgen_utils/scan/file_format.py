"""Files of examples over any vocabulary. They are written in SCAN's format, and read in four."""

from collections.abc import Iterable
from pathlib import Path

from compgen_utils.io.errors import InputError
from compgen_utils.io.files import read_lines, write_atomically
from compgen_utils.scan.examples import Example
from compgen_utils.scan.layouts import SHAPE, Lines, Row, marked_layout, rows
from compgen_utils.scan.tokens import MARKER, MAX_TOKENS, check_storable, normalised, tokenise

__all__ = ["MAX_TOKENS", "read_examples", "write_examples"]


def read_examples(path: str | Path) -> tuple[Example, ...]:
    """The examples in a file, in order and with their repeats.

    The file has an `IN: command OUT: actions` a line, or is TSV, CSV or JSON Lines. It may be
    UTF-8 or UTF-16, and plain, gzip, xz or zip, up to 128 MB unpacked. Blank lines and a header
    are skipped. Tokens are separated by any white space and keep their case.
    """
    file = Lines(path, read_lines(path))
    layout, examples = marked_layout(file) or _delimited(file), []
    for row in rows(file, layout):
        with file.at(row.line):
            examples.append(_scan_example(row) if layout == "scan" else _table_example(row))
    if not examples:
        raise InputError(f"{path}: no examples; {SHAPE} on each line, or two columns")
    return tuple(examples)


def write_examples(path: str | Path, examples: Iterable[Example]) -> None:
    """Write examples in SCAN's format, as UTF-8. An interrupted write leaves `path` as it was."""
    examples = tuple(examples)
    for token in sorted(set().union(*(part for example in examples for part in example))):
        check_storable(token)
    write_atomically(path, "".join(f"{example}\n" for example in examples).encode())


def _delimited(file: Lines) -> str:
    head = file.head()
    if not head or (MARKER.match(head[0].lstrip()) and not {"csv", "tsv"} & {*file.suffixes}):
        return "scan"  # a damaged first line, which that reader explains best
    for layout, delimiter in (("tsv", "\t"), ("csv", ","), ("semicolons", ";")):
        if all(delimiter in line.strip(" ") for line in head):
            return layout
    named = [suffix for suffix in file.suffixes if suffix in ("tsv", "csv")]
    return named[-1] if named else "tsv" if "\t" in head[0] else "csv" if "," in head[0] else "scan"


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
        if marker := MARKER.search(text):
            check_storable(text[marker.start() :].split()[0])
    return Example(*parts)
