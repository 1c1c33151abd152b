"""The first release's ways into the readers of examples and predictions."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from compgen_utils.io.tables import located
from compgen_utils.scan import Example, example_tables, layouts
from compgen_utils.scan.columns import find_columns
from compgen_utils.scan.layouts import Lines, Row
from compgen_utils.scan.predictions import read_answers
from compgen_utils.scan.reference import Reference

Tokens = tuple[str, ...]


class Predictions(NamedTuple):
    answers: tuple[Tokens, ...]
    by_position: bool


def read_predictions(path: str | Path, test: Sequence[Example]) -> Predictions:
    found = read_answers(path, Reference(test))
    return Predictions(tuple(tuple(text.split()) for text in found.texts), found.by_position)


def cells(file: Lines, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    with located(file.path, file.lines):
        yield from layouts.delimited_table(file, delimiter).rows


def rows(file: Lines, layout: str, predicted: bool = False) -> Iterator[Row]:
    with located(file.path, file.lines):
        if layout == "scan":
            yield from layouts.scan_rows(file)
            return
        if layout == "jsonl":
            table = layouts.json_table(file, predicted, single=True)
        else:
            table = layouts.delimited_table(file, layouts.DELIMITERS[layout])
            first = table.rows[0][1] if table.rows else []
            command, answer = find_columns(first, predicted)
            found = None if predicted else example_tables.find_table(file)
            if answer is not None if predicted else found and found.names:
                table.names, table.rows = first, [x for x in table.rows if x[1] != first]
        command, answer = find_columns(table.names, predicted)
        if predicted and (answer is not None or table.width == 1):
            yield from table.pick(command, answer or 0, predicted)
        elif table.rows:
            command, answer, *_ = example_tables.choose_columns(table, (), "--columns")
            yield from table.pick(command, answer, predicted)
