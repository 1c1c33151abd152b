"""The figures that describe a run: each seed's accuracy, their spread, and their vote."""

import math
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from compgen_utils.analysis.ensembles import vote, voters
from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.analysis.statistics import accuracy_interval, sem
from compgen_utils.errors import InputError
from compgen_utils.runs.audit import describe_classes, unlearnable
from compgen_utils.runs.run import Run, unfinished_note
from compgen_utils.runs.scoring import FilePool


def summarise(run: Run | Pool) -> dict[str, Any]:
    """What `compgen report --json` prints: the accuracies of `run` at the end, as fractions.

    `best` alone is over every seed and checkpoint, so it is chosen with the test labels.
    One seed has no spread: its `sem` and `interval` are None. A pool has none of the keys that
    describe training, and one from files has `files`, `columns` and `warnings`.

    >>> list(cg.summarise(run)["accuracy"])
    [0, 1]
    """
    return _summary(run)


@singledispatch
def _summary(source: object) -> dict[str, Any]:
    raise InputError(f"expected a Run or a Pool, not {type(source).__name__}")


@_summary.register
def _of_pool(pool: Pool) -> dict[str, Any]:
    return _figures(pool, pool)


@_summary.register
def _of_files(pool: FilePool) -> dict[str, Any]:
    return _figures(pool, pool) | {
        "files": dict(zip(pool.seeds, pool.files, strict=True)),
        "columns": dict(zip(pool.seeds, pool.columns, strict=True)),
        "warnings": list(pool.warnings),
    }


@_summary.register
def _of_run(run: Run) -> dict[str, Any]:
    summary = _figures(run, run.pool(run.steps[-1:]))
    if run.has_dev:
        summary["dev_accuracy"] = _last_by_seed(run.seeds, run.curve("dev_accuracy"))
    return summary | {
        "preset": run.preset,
        "changes": run.changes,
        "unfinished": list(run.unfinished),
        "train_accuracy": _last_by_seed(run.seeds, run.train_accuracy),
        "diverged": run.diverged,
        "unfitted": list(run.unfitted),
        "backends": run.backends,
        "findings": list(run.findings),
        "word_classes": run.word_classes,
        **unlearnable(run.split, run.config.max_actions),
    }


def _figures(source: Run | Pool, pool: Pool) -> dict[str, Any]:
    """The keys that every summary has. `pool` need only hold the last checkpoint's answers."""
    accuracy, answers = source.accuracy, voters(pool, -1)
    final, spread = accuracy[:, -1], sem(accuracy[:, -1])
    row, column = np.unravel_index(accuracy.argmax(), accuracy.shape)
    figures = {
        "label": source.label,
        "accuracy": _last_by_seed(source.seeds, accuracy),
        "mean": float(final.mean()),
        "sem": None if math.isnan(spread) else spread,
        "interval": None if math.isnan(spread) else accuracy_interval(final),
        "ensemble": float(np.mean(vote(answers)[0] == pool.truth)),
        "best": float(accuracy.max()),
        "best_seed": source.seeds[row],
        "best_step": source.steps[column],
        "checkpoints": accuracy.size,
        "test_size": pool.test_size,
    }
    if pool.categories:
        right = (answers == pool.truth).mean(axis=0)
        figures["by_category"] = {k: float(right[x].mean()) for k, x in pool.categories.items()}
    return figures


def _last_by_seed(seeds: Sequence[int], scores: Scores) -> dict[int, float]:
    return dict(zip(seeds, scores[:, -1].tolist(), strict=True))


def caveats(summary: dict[str, Any]) -> list[str]:
    """A sentence for missing seeds, for the word classes, and for each finding of the audit."""
    found = [unfinished_note(summary["unfinished"])] if summary.get("unfinished") else []
    if classes := summary.get("word_classes"):
        found.append(describe_classes(classes))
    return [*found, *summary.get("findings", ())]
