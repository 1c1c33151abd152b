"""The commands that make and read runs: train, report, score and select."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compgen_utils.cli.data_commands import AsJson, Regenerate
from compgen_utils.io.errors import InputError
from compgen_utils.scan import Split, load_split, read_examples
from compgen_utils.seq2seq.families import ALL_MODELS
from compgen_utils.seq2seq.settings import PRESETS

if TYPE_CHECKING:
    from compgen_utils.analysis.pool import Pool
    from compgen_utils.runs.run import Run

Preset = Annotated[str, typer.Option(help=f"The size: {', '.join(PRESETS)}.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Jobs = Annotated[
    int | None, typer.Option(help="Seeds to train at once on the CPU. [default: one a core]")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Train on this Dask scheduler's workers.")
]
Html = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the report as one web page.")
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
SplitName = Annotated[str | None, typer.Option(help="A split's name, such as addprim_jump.")]
TestFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Your own test file.")]


def train(
    model: Annotated[str, typer.Option(help=f"One of {', '.join(ALL_MODELS)}.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")],
    split: SplitName = None,
    train: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your own training file: SCAN's format, TSV, CSV or JSONL."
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
) -> None:
    """Train a model over several seeds. Repeat the command to finish or extend a run."""
    from compgen_utils.runs.summary import summarise
    from compgen_utils.runs.sweeps import parse_seeds, sweep
    from compgen_utils.seq2seq.backends import choose
    from compgen_utils.seq2seq.families import configure

    settings: dict[str, Any] = {} if steps is None else {"steps": steps}
    # A mistake in the options is reported before any download starts.
    configure(model, preset, **settings)
    choose(engine, device, local=scheduler is None)
    wanted = parse_seeds(seeds)
    if split and not (train or test):
        data = load_split(split, regenerate)
    elif train and test and not split:
        data = Split(train.name, read_examples(train), read_examples(test))
    else:
        raise InputError("give either --split, or both --train and --test")
    options: dict[str, Any] = {
        "device": device,
        "engine": engine,
        "jobs": jobs,
        "scheduler": scheduler,
    }
    _print(
        summarise(sweep(data, model, wanted, preset=preset, out=out, **options, **settings)),
        as_json,
    )


def report(folder: Folder, html: Html = None, as_json: AsJson = False) -> None:
    """Show a run's accuracy for each seed, its spread, and the vote of all seeds."""
    from compgen_utils.runs.run import Run
    from compgen_utils.runs.summary import summarise

    run = Run(folder)
    summary = summarise(run)
    _write_page(run, html)
    _print(summary, as_json)


def score(
    files: Annotated[
        list[Path], typer.Argument(metavar="PRED...", help="Predictions, a file for each seed.")
    ],
    split: SplitName = None,
    test: TestFile = None,
    html: Html = None,
    regenerate: Regenerate = False,
    as_json: AsJson = False,
) -> None:
    """Report on predictions made elsewhere.

    A file gives each command with its answer, in any order, or one answer a line in the test
    file's order.
    """
    from compgen_utils.runs.scoring import pool_from_files
    from compgen_utils.runs.summary import summarise

    scored = (path for path in (*files, test) if path and path.exists())
    if html and html.exists() and any(map(html.samefile, scored)):  # case need not count
        raise InputError(f"--html would overwrite {html}, which is being scored")
    ordered: list[object] = []
    if split and not test:
        data = load_split(split, regenerate)
        name = f"{split} ({data.source})"
        pool = pool_from_files(data.test, files, name, on_position=ordered.append)
        if ordered and data.source != "official":
            print(
                f"compgen: {ordered[0]} names no commands, and SCAN's official files are not here, "
                f"so its lines are taken in the order of `compgen export {split}`. If they follow "
                "another test file, name it with --test.",
                file=sys.stderr,
            )
    elif test and not split:
        pool = pool_from_files(read_examples(test), files, test.name)
    else:
        raise InputError("give either --split or --test")
    names = list(map(str, files))
    _write_page(pool, html, names)
    _print(summarise(pool) | {"files": dict(enumerate(names))}, as_json)


def select(
    folder: Folder,
    criterion: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Such as pseudo_accuracy, agreement or train_loss; a wrong name lists them all. "
            "[default: the best that applies]",
        ),
    ] = None,
    validation: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Held-out examples, for the validation criteria."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Pick a seed and a checkpoint without the test labels."""
    from compgen_utils.runs.run import Run
    from compgen_utils.selection import choice as selection

    held_out = read_examples(validation) if validation else ()
    choice = selection.select(Run(folder), criterion, validation=held_out)
    if as_json:
        print(json.dumps(choice._asdict()))
        return
    print(f"seed {choice.seed} at step {choice.step:,}\n")
    print(f"criterion   {choice.criterion} = {choice.value:.4g}")
    print(f"it was told {choice.told}")
    if choice.builds_labels:
        print("it builds   pseudo-labels: answers to test commands, from the training file")
    if choice.tied > 1:
        print(f"tied        {choice.tied:,} checkpoints; this is the first seed among the latest")
    for name, reason in choice.passed_over.items():
        print(f"passed over {name}: {reason}")


def _write_page(source: "Run | Pool", path: Path | None, names: Sequence[str] = ()) -> None:
    if path:
        from compgen_utils.display.report import write_report

        write_report(source, path, names)


def _print(summary: dict[str, Any], as_json: bool) -> None:
    from compgen_utils.runs.summary import caveats

    if as_json:
        print(json.dumps(summary))
        return
    if "files" in summary:
        print(f"{summary['label']}\n\n    seed    test")
        for seed, accuracy in summary["accuracy"].items():
            print(f"{seed:8} {accuracy:7.1%}  {summary['files'][seed]}")
        voted, best = "the files' vote", f"seed {summary['best_seed']}, picked"
    else:
        print(
            f"{summary['label']}; {' and '.join(summary['backends'])}\n\n    seed   train    test"
        )
        for seed, accuracy in summary["accuracy"].items():
            step = summary["diverged"].get(seed)
            note = "" if step is None else f"  diverged at step {step}"
            print(f"{seed:8} {summary['train_accuracy'][seed]:7.1%} {accuracy:7.1%}{note}")
        voted = "the seeds' vote at the last checkpoint"
        best = "seed {best_seed} at step {best_step:,}, picked from {checkpoints:,} checkpoints"
        best = best.format(**summary)
    spread = "(one seed shows no spread)"
    if summary["sem"] is not None:
        spread = "± {:.1%} SEM; 95% bootstrap interval {:.1%} to {:.1%}".format(
            summary["sem"], *summary["interval"]
        )
    print(f"\nmean     {summary['mean']:7.1%}  {spread}")
    print(f"ensemble {summary['ensemble']:7.1%}  {voted}")
    print(f"best     {summary['best']:7.1%}  {best} with the test labels")
    for caveat in caveats(summary):
        print(f"\n{caveat}")
