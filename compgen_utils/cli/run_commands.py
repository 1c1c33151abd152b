"""The commands that make and use one run: train, report, select and predict."""

import ast
import json
import os
import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from compgen_utils.cli.options import (
    AsJson,
    Device,
    ExampleColumns,
    Folder,
    Force,
    Html,
    Jobs,
    OwnModel,
    Preset,
    Regenerate,
    Scheduler,
    SplitName,
    TestColumns,
    TestFile,
)
from compgen_utils.cli.outputs import check_page, print_summary
from compgen_utils.data.example_files import read_commands, read_examples, read_split
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError, InputWarning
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
        if test_columns or (columns and not dev):
            raise InputError("--columns and --test-columns are for your own files, not --split")
        data = load_split(split, regenerate)
        data = replace(data, dev=read_examples(dev, columns)) if dev else data
    elif train and test and not split:
        data = read_split(train, test, dev, columns=columns, test_columns=test_columns)
    else:
        raise InputError("give either --split, or both --train and --test")
    run = plan.train(data, wanted, out)
    print_summary(summarise(run), as_json)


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
    check_page(html, force)
    summary = summarise(run)
    if html:
        from compgen_utils.display.report import write_report

        write_report(run, html)
    print_summary(summary, as_json)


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
    from compgen_utils.runs.run import Run
    from compgen_utils.runs.summary import unfinished_note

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
