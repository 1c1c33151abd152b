"""The commands on runs and predictions: train, report, select, predict, score and compare."""

import ast
import json
import os
import re
import sys
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from compgen_utils.cli.options import (
    AnswerColumns,
    AsJson,
    DataName,
    Device,
    Drop,
    ExampleColumns,
    Folder,
    Force,
    Html,
    Jobs,
    MissingIsWrong,
    OwnModel,
    Preset,
    Regenerate,
    Scheduler,
    SplitName,
    TestColumns,
    TestFile,
)
from compgen_utils.data.example_files import (
    read_categorised,
    read_commands,
    read_examples,
    read_split,
)
from compgen_utils.data.examples import Split
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError, InputWarning, unknown
from compgen_utils.seq2seq.families import ALL_MODELS


def train(
    model: Annotated[str, typer.Option(help=f"One of {', '.join(ALL_MODELS)}, or FILE.py:Class.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")],
    split: SplitName = None,
    train: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your own training file: SCAN's format, TSV, CSV or JSON."
        ),
    ] = None,
    test: TestFile = None,
    seeds: Annotated[str, typer.Option(help="Which seeds: 7, 0-9 or 1,3,10-12.")] = "0",
    preset: Preset = "quick",
    steps: Annotated[
        int | None, typer.Option(help="Replaces the preset's number of steps.")
    ] = None,
    device: Device = "auto",
    engine: Annotated[str, typer.Option(help="auto, torch or fused.")] = "auto",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    regenerate: Regenerate = False,
    as_json: AsJson = False,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change any setting. Repeatable."),
    ] = None,
    dev: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Scored at each checkpoint. [default: the split's own]"),
    ] = None,
    columns: ExampleColumns = None,
    test_columns: TestColumns = None,
    name: DataName = None,
) -> None:
    """Train a model over several seeds. Repeat the command to finish or extend a run."""
    from compgen_utils.runs.summary import summarise
    from compgen_utils.runs.sweeps import Plan, parse_seeds

    settings = _settings([*(changes or ()), *([] if steps is None else [f"steps={steps}"])])
    # A mistake in the options is reported before any download starts.
    plan = Plan.of(
        model, preset, settings, device=device, engine=engine, jobs=jobs, scheduler=scheduler
    )
    wanted = parse_seeds(seeds)
    if split and not (train or test):
        if name or test_columns or (columns and not dev):
            raise InputError(
                "--name, --columns and --test-columns are for your own files, not --split"
            )
        data = load_split(split, regenerate)
        data = replace(data, dev=read_examples(dev, columns)) if dev else data
    elif train and test and not split:
        data = read_split(train, test, dev, columns=columns, test_columns=test_columns, name=name)
    else:
        raise InputError("give either --split, or both --train and --test")
    run = plan.train(data, wanted, out)
    if name and run.split.name != data.name:
        print(f"compgen: {out} keeps its data's first name, {run.split.name}", file=sys.stderr)
    _print_summary(summarise(run), as_json)


def _settings(changes: list[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for change in changes:
        name, equals, text = map(str.strip, change.partition("="))
        if not (name and equals and text):
            raise InputError(f"--set takes NAME=VALUE, as in learning_rate=0.002, not {change!r}")
        name, value = name.replace("-", "_"), _value(text)
        if found.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as {found[name]!r} and as {value!r}")
    return found


def _value(text: str) -> Any:
    """A Python literal, true or false, or else the text itself: `none` is a kind of positions."""
    spelled = {"true": "True", "false": "False", "null": "None"}.get(text.lower(), text)
    try:
        return ast.literal_eval(spelled)
    except (ValueError, SyntaxError, TypeError):
        return text


def report(
    folder: Folder, html: Html = None, as_json: AsJson = False, force: Force = False
) -> None:
    """Show a run's accuracy for each seed, its spread, and the vote of all seeds."""
    from compgen_utils.runs.run import Run
    from compgen_utils.runs.summary import summarise

    run = Run(folder)
    _check_page(html, force)
    summary = summarise(run)
    if html:
        from compgen_utils.display.report import write_report

        write_report(run, html)
    _print_summary(summary, as_json)


def select(
    folder: Folder,
    criterion: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Such as pseudo_accuracy, agreement or train_loss; a wrong name lists them all. "
            "[default: validation_accuracy with a dev set or --validation, else the best that "
            "applies]",
        ),
    ] = None,
    validation: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Held-out examples. [default: the run's dev set]"),
    ] = None,
    as_json: AsJson = False,
    columns: ExampleColumns = None,
    model: OwnModel = None,
) -> None:
    """Pick a seed and a checkpoint without the test labels, and then show its test accuracy."""
    from compgen_utils.runs import selection
    from compgen_utils.runs.run import Run

    run = Run(folder, module=model)
    held_out = read_examples(validation, columns) if validation else ()
    choice = selection.select(run, criterion, validation=held_out)
    tested = float(run.accuracy[run.seeds.index(choice.seed), run.steps.index(choice.step)])
    if as_json:
        print(json.dumps(choice._asdict() | {"test_accuracy": tested}))
        return
    print(f"seed {choice.seed} at step {choice.step:,}\n")
    print(f"criterion   {choice.criterion} = {choice.value:.4g}")
    print(f"it assumes  {choice.told}")
    if choice.builds_labels:
        print("it builds   pseudo-labels: answers to test commands, from the training file")
    if choice.tied > 1:
        print(f"tied        {choice.tied:,} checkpoints; this is the first seed among the latest")
    for name, reason in choice.passed_over.items():
        print(f"passed over {name}: {reason}")
    print(f"\ntest accuracy {tested:.1%}, looked up after the choice")


def predict(
    folder: Folder,
    commands: Annotated[
        list[str],
        typer.Argument(metavar="COMMAND...", help="A command in quotes, or a file of commands."),
    ],
    step: Annotated[int | None, typer.Option(help="The checkpoint. [default: the last]")] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="A table's column of commands.")
    ] = None,
    model: OwnModel = None,
    as_json: AsJson = False,
) -> None:
    """Show each seed's answer to new commands, and the seeds' vote.

    A file has a command a line, or is a file of examples, whose answers are not used.
    """
    from compgen_utils.runs.run import Run, unfinished_note

    run, asked = Run(folder, module=model), []
    for given in commands:
        if os.path.isfile(given):  # noqa: PTH113, as Path's refuses a long command
            asked += read_commands(given, columns)
        elif re.fullmatch(r"\S+\.(txt|tsv|csv|jsonl?)", given):
            raise InputError(f"{given}: there is no such file")
        else:
            asked.append(given)
    found = run.predict(asked, step)
    if run.unfinished:
        warnings.warn(unfinished_note(run.unfinished), InputWarning, stacklevel=1)
    if as_json:
        print(json.dumps({"predictions": [each._asdict() for each in found]}))
        return
    for command, answers, vote, votes in found:
        lines = [f"  {f'seed {seed}':9} {text or '(nothing)'}" for seed, text in answers.items()]
        print(command, *lines, sep="\n")
        print(f"  {'vote':9} {vote or '(nothing)'}  ({votes} of {len(answers)})")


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
    missing_is_wrong: MissingIsWrong = False,
    name: DataName = None,
    force: Force = False,
) -> None:
    """Report on predictions made elsewhere.

    A file gives each command with its answer, in any order, or one answer a line in the test
    file's order.
    """
    from compgen_utils.runs.scoring import pool_from_files
    from compgen_utils.runs.summary import summarise

    _check_page(html, force, (*files, test))
    if split and not test:
        data = load_split(split, regenerate)
        name = f"{name or split} ({data.source})"
    elif test and not split:
        examples, categories = read_categorised(test, test_columns, "--test-columns")
        data = Split(test.name, (), examples, categories=categories)
    else:
        raise InputError("give either --split or --test")
    by_position: list[object] = []
    pool = pool_from_files(
        data,
        files,
        name,
        columns=columns,
        drop=drop or (),
        missing_is_wrong=missing_is_wrong,
        on_position=by_position.append,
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
    _print_scores(summarise(pool), as_json)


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
    missing_is_wrong: MissingIsWrong = False,
    by_split: Annotated[
        bool, typer.Option("--by-split", help="Make one table of models by splits.")
    ] = False,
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
        folders,
        split=split,
        test=test,
        columns=columns,
        test_columns=test_columns,
        drop=drop or (),
        missing_is_wrong=missing_is_wrong,
        by_split=by_split,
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


def _print_summary(summary: dict[str, Any], as_json: bool) -> None:
    """A run's summary, as `train` and `report` print it."""
    from compgen_utils.runs.run import unfinished_note
    from compgen_utils.runs.summary import caveats

    if as_json:
        print(json.dumps(summary))
        if summary["unfinished"]:
            print(f"compgen: {unfinished_note(summary['unfinished'])}", file=sys.stderr)
        return
    keys = {"train": "train_accuracy", "dev": "dev_accuracy", "test": "accuracy"}
    shown = {name: summary[key] for name, key in keys.items() if key in summary}
    print(f"{summary['label']}; {' and '.join(summary['backends'])}\n")
    print("    seed", *(f"{name:>7}" for name in shown))
    for seed in summary["accuracy"]:
        step = summary["diverged"].get(seed)
        note = "  never fitted" if seed in summary["unfitted"] else ""
        note = note if step is None else f"  diverged at step {step}"
        print(f"{seed:8} " + " ".join(f"{scores[seed]:7.1%}" for scores in shown.values()) + note)
    best = "seed {best_seed} at step {best_step:,}, picked from {checkpoints:,} checkpoints"
    _print_figures(summary, "the seeds' vote at the last checkpoint", best.format(**summary))
    for caveat in caveats(summary):
        print(f"\n{caveat}")


def _print_scores(summary: dict[str, Any], as_json: bool) -> None:
    """The summary of files of predictions, as `score` prints it."""
    if as_json:
        print(json.dumps(summary))
        return
    print(f"{summary['label']}\n\n    seed    test")
    for seed, accuracy in summary["accuracy"].items():
        column = f", column {name}" if (name := summary["columns"][seed]) else ""
        print(f"{seed:8} {accuracy:7.1%}  {summary['files'][seed]}{column}")
    _print_figures(summary, "the files' vote", f"seed {summary['best_seed']}, picked")


def _print_figures(summary: dict[str, Any], vote: str, best: str) -> None:
    spread = "(one seed shows no spread)"
    if summary["sem"] is not None:
        low, high = summary["interval"]
        spread = f"± {summary['sem']:.1%} SEM; 95% interval {low:.1%} to {high:.1%}"
    print(f"\nmean     {summary['mean']:7.1%}  {spread}")
    print(f"ensemble {summary['ensemble']:7.1%}  {vote}")
    print(f"best     {summary['best']:7.1%}  {best} with the test labels")
    if "by_category" in summary:
        print("\n    mean  by category")
        for name, accuracy in summary["by_category"].items():
            print(f"{accuracy:8.1%}  {name}")


def _check_page(path: Path | None, force: bool, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse a place for `--html` before any work is done."""
    if not path:
        return
    if path.is_dir():
        raise InputError(f"--html needs a file's name, and {path} is a folder")
    if not path.exists():
        return
    if any(path.samefile(each) for each in inputs if each and each.exists()):
        raise InputError(f"--html would overwrite {path}, which is being scored")
    from compgen_utils.display.report import HEADING

    with path.open("rb") as file:
        start = file.read(2**16)
    ours = start.startswith(b"<!doctype html>") and HEADING.encode() in start
    if start and not ours and not force:
        raise InputError(
            f"--html would overwrite {path}, which is not a compgen report; "
            "choose another name, or pass --force"
        )
