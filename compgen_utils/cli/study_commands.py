"""The commands behind the book's recorded numbers: reproduce and claims."""

import json
from pathlib import Path
from statistics import fmean, median
from typing import Annotated

import typer

from compgen_utils.cli.options import AsJson, Device, Jobs, Preset, Regenerate, Scheduler
from compgen_utils.errors import InputError, unknown
from compgen_utils.studies import runner
from compgen_utils.studies.runner import Request, Rows


def reproduce(
    study: Annotated[str, typer.Argument(help=f"One of {', '.join(runner.STUDIES)}.")],
    preset: Preset = "book",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: runs/studies-PRESET]")
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(
            metavar="official", help="Use SNLI or text8 in place of our unpublished data."
        ),
    ] = None,
    device: Device = "auto",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    regenerate: Regenerate = False,
    as_json: AsJson = False,
) -> None:
    """Train one of the book's studies and record it. Repeat the command to finish it."""
    if data not in (None, "official"):
        raise unknown("data", data, ["official"])
    out = out or Path("runs", f"studies-{preset}")
    options = data, device, jobs, scheduler, regenerate
    request = Request(study, preset, out / "runs", out / "results", *options)
    rows = runner.reproduce(request)
    _print_study(rows, request.results, runner.study_named(study).accuracies, as_json)


def _print_study(rows: Rows, results: Path, accuracies: bool, as_json: bool) -> None:
    from compgen_utils.analysis.statistics import sem

    if as_json:
        print(json.dumps({"results": str(results), "accuracy" if accuracies else "values": rows}))
        return
    for name, values in rows.items():
        centre = f"{fmean(values):7.1%}" if accuracies else f"{median(values):9.3g}"
        if len(values) > 1:
            centre += f" ± {sem(values):.1%} over" if accuracies else ", the median of"
            centre += f" {len(values)} seeds"
        print(f"{name:{max(map(len, rows))}} {centre}")
    print(f"\nrecorded in {results}")


def claims(
    results: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Judge the results folder of your own reproduction."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show each claim of the papers beside our result, with a verdict."""
    from compgen_utils.studies.ledger import format_value, ledger
    from compgen_utils.studies.scan.results import Recorded

    if results and not any(results.rglob("*.json")):
        raise InputError(f"{results} holds no results; reproduce writes them to DIR/results")
    rows = ledger(Recorded(results) if results else None)
    if as_json:
        print(json.dumps(rows))
        return
    width = max(len(row["id"]) for row in rows)
    print(f"{'claim':{width}}     paper      ours  95% interval        seeds  verdict")
    for row in rows:
        theirs, ours, *ends = (
            format_value(value, row["unit"])
            + "%" * (value is not None and row["unit"] == "fraction")
            for value in (row["paper"], row["ours"], *(row["interval"] or ()))
        )
        interval = " to ".join(ends) or ("one seed" if ours else row["data"])
        ending = f"{interval:21} {row['seeds']:3}  {row['verdict']}"
        print(f"{row['id']:{width}} {theirs:>9} {ours:>9}  {ending}")
    print("\nOurs:", *dict.fromkeys(row["data"] for row in rows), sep="\n  ")
