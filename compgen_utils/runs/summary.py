"""The figures that describe a run: each seed's accuracy, their spread, and their vote."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from compgen_utils.analysis.ensembles import vote, voters
from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.analysis.statistics import accuracy_interval, sem
from compgen_utils.data.examples import Split
from compgen_utils.errors import InputError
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
        "backends": run.backends,
        **_unlearnable(run.split, run.config.max_actions),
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


def _unlearnable(split: Split, limit: int) -> dict[str, Any]:
    """The test set's tokens that training never shows, and its answers longer than `limit`."""
    found: dict[str, Any] = {}
    for side, (kind, part) in enumerate((("words", "commands"), ("actions", "answers"))):
        known = set().union(*(example[side] for example in split.train))
        unseen = [sorted(set(example[side]) - known) for example in split.test]
        counts = Counter(token for tokens in unseen for token in tokens)
        found[f"unseen_{kind}"] = dict(counts.most_common())
        found[f"{part}_with_unseen"] = sum(map(bool, unseen))
    too_long = sum(len(example.actions) > limit for example in split.test)
    return found | {"decoding_limit": limit, "answers_past_limit": too_long}


def caveats(summary: dict[str, Any]) -> list[str]:
    """A sentence for missing seeds, and for each thing tested that training could not teach."""
    found = [unfinished_note(summary["unfinished"])] if summary.get("unfinished") else []
    for kind, part, consequence in (
        ("word", "commands", "all are read as one unknown word"),
        ("action", "answers", "no model can write them"),
    ):
        if unseen := list(summary.get(f"unseen_{kind}s", ())):
            shown = ", ".join(token[:40] for token in unseen[:10])
            if len(unseen) > 10:
                shown += ", …"
            noun = f"{kind}s" if len(unseen) > 1 else kind
            found.append(
                f"{len(unseen):,} test {noun} unseen in training, in "
                f"{summary[f'{part}_with_unseen']:,} of {summary['test_size']:,} {part} "
                f"({consequence}): {shown}"
            )
    if too_long := summary.get("answers_past_limit"):
        found.append(
            f"{too_long:,} of {summary['test_size']:,} test answers are longer than the decoding "
            f"limit of {summary['decoding_limit']:,} actions, which is set from the training data"
        )
    return found
