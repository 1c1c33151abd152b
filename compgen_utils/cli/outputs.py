"""What the commands print, and which files they may replace: only those that they wrote."""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from compgen_utils.data.fetching import cache_folder
from compgen_utils.data.files import make_folder, write_atomically
from compgen_utils.errors import InputError


def print_summary(summary: dict[str, Any], as_json: bool) -> None:
    """A run's summary, as `train` and `report` print it."""
    from compgen_utils.runs.summary import caveats, unfinished_note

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
        note = "" if step is None else f"  diverged at step {step}"
        print(f"{seed:8} " + " ".join(f"{scores[seed]:7.1%}" for scores in shown.values()) + note)
    best = "seed {best_seed} at step {best_step:,}, picked from {checkpoints:,} checkpoints"
    _print_figures(summary, "the seeds' vote at the last checkpoint", best.format(**summary))
    for caveat in caveats(summary):
        print(f"\n{caveat}")


def print_scores(summary: dict[str, Any], as_json: bool) -> None:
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


def check_page(path: Path | None, force: bool, inputs: Iterable[Path | None] = ()) -> None:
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


def _receipt(path: Path, contents: bytes) -> Path:
    """An empty file in the cache, which says that these contents were written there by us."""
    digest = hashlib.sha256(bytes(path.resolve()) + b"\0" + contents).hexdigest()
    return cache_folder() / "exported" / digest


def write_own(folder: Path, files: Mapping[str, bytes | None], force: bool) -> None:
    """Write all of `files` or none. One that is None goes, if an earlier call left it there."""
    paths = {folder / name: contents for name, contents in files.items()}
    existing = {path: path.read_bytes() for path in paths if path.exists()}
    ours = {path for path, old in existing.items() if _receipt(path, old).exists()}
    changed = [path for path, old in existing.items() if paths[path] not in (old, None)]
    others = [path for path in changed if path not in ours]
    if others and not force:
        raise InputError(
            f"{folder} holds other versions of {', '.join(path.name for path in others)}; "
            "choose another folder, or pass --force to replace them"
        )
    make_folder(folder)
    for path, contents in paths.items():
        if contents is None:
            if path in ours:
                path.unlink()
        elif existing.get(path) != contents:
            write_atomically(path, contents)
            with suppress(OSError):  # without a receipt, the next change needs --force
                _receipt(path, contents).parent.mkdir(parents=True, exist_ok=True)
                _receipt(path, contents).touch()
