"""The commands that judge predictions from anywhere: score and compare."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from compgen_utils.cli.options import (
    AnswerColumns,
    AsJson,
    Drop,
    Force,
    Html,
    Regenerate,
    SplitName,
    TestColumns,
    TestFile,
)
from compgen_utils.cli.outputs import check_page, print_scores
from compgen_utils.data.example_files import read_categorised
from compgen_utils.data.examples import Split
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError, unknown


def score(
    files: Annotated[
        list[Path], typer.Argument(metavar="PRED...", help="Predictions, a file for each seed.")
    ],
    split: SplitName = None,
    test: TestFile = None,
    html: Html = None,
    regenerate: Regenerate = False,
    as_json: AsJson = False,
    columns: AnswerColumns = None,
    test_columns: TestColumns = None,
    drop: Drop = None,
    force: Force = False,
) -> None:
    """Report on predictions made elsewhere.

    A file gives each command with its answer, in any order, or one answer a line in the test
    file's order.
    """
    from compgen_utils.runs.scoring import pool_from_files
    from compgen_utils.runs.summary import summarise

    check_page(html, force, (*files, test))
    if split and not test:
        data = load_split(split, regenerate)
        name = f"{split} ({data.source})"
    elif test and not split:
        examples, categories = read_categorised(test, test_columns, "--test-columns")
        data, name = Split(test.name, (), examples, categories=categories), test.name
    else:
        raise InputError("give either --split or --test")
    by_position: list[object] = []
    pool = pool_from_files(
        data, files, name, columns=columns, drop=drop or (), on_position=by_position.append
    )
    if split and by_position and data.source != "official":
        print(
            f"compgen: {by_position[0]} names no commands, and SCAN's official files are not here, "
            f"so its lines are taken in the order of `compgen export {split}`. If they follow "
            "another test file, name it with --test.",
            file=sys.stderr,
        )
    if html:
        from compgen_utils.display.report import write_report

        write_report(pool, html)
    if test and not columns and any(map(test.samefile, files)):
        print(f"compgen: {test} is the test file, and is scored as predictions", file=sys.stderr)
    print_scores(summarise(pool), as_json)


def compare(
    folders: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR DIR...", help="Runs, or folders with a file of predictions a seed."
        ),
    ],
    style: Annotated[
        str, typer.Option("--format", metavar="NAME", help="text, json, csv or latex.")
    ] = "text",
    split: SplitName = None,
    test: TestFile = None,
    columns: AnswerColumns = None,
    test_columns: TestColumns = None,
    drop: Drop = None,
    as_json: AsJson = False,
) -> None:
    """Show each run's mean and interval, and its difference from the first with a p-value."""
    from compgen_utils.display.comparison import FORMATS, format_comparison
    from compgen_utils.runs import comparing

    if (style := style.lower()) not in (*FORMATS, "json"):
        raise unknown("format", style, (*FORMATS, "json"))
    if as_json and style not in ("text", "json"):
        raise InputError(f"give either --json or --format {style}")
    table = comparing.compare(
        folders, split=split, test=test, columns=columns, test_columns=test_columns, drop=drop or ()
    )
    if not as_json and style != "json":
        print(format_comparison(table, style))
        return
    rows = json.loads(table.reset_index().to_json(orient="records", double_precision=15))
    for row in rows:  # an interval is a pair here, as in a report
        for prefix in ("", "difference_"):
            ends = [row.pop(prefix + end) for end in ("low", "high")]
            row[f"{prefix}interval"] = None if None in ends else ends
    print(json.dumps({"runs": rows}))
