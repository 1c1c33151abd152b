"""The figures that describe a run: each seed's accuracy, their spread, and their vote."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from compgen_utils.analysis.ensembles import vote, voters
from compgen_utils.analysis.pool import Pool
from compgen_utils.analysis.statistics import accuracy_interval, sem
from compgen_utils.data.examples import Split
from compgen_utils.runs.run import Run


def summarise(run: Run | Pool) -> dict[str, Any]:
    """What `compgen report --json` prints: the accuracies of `run` at the end, as fractions.

    `best` alone is over every seed and checkpoint, so it is chosen with the test labels.
    One seed has no spread: its `sem` and `interval` are None. A pool, such as `compgen score`
    makes, has none of the keys that describe training.

    >>> list(cg.summarise(run)["accuracy"])
    [0, 1]
    """
    accuracy, seeds = run.accuracy, run.seeds
    final, spread = accuracy[:, -1], sem(accuracy[:, -1])
    row, column = np.unravel_index(accuracy.argmax(), accuracy.shape)
    pool = run if isinstance(run, Pool) else run.pool(run.steps[-1:])
    summary = {
        "label": run.label,
        "accuracy": dict(zip(seeds, final.tolist(), strict=True)),
        "mean": float(final.mean()),
        "sem": None if math.isnan(spread) else spread,
        "interval": None if math.isnan(spread) else accuracy_interval(final),
        "ensemble": float(np.mean(vote(voters(pool, -1))[0] == pool.truth)),
        "best": float(accuracy.max()),
        "best_seed": seeds[row],
        "best_step": run.steps[column],
        "checkpoints": accuracy.size,
        "test_size": pool.test_size,
    }
    if pool.categories:
        right = (voters(pool, -1) == pool.truth).mean(axis=0)
        summary["by_category"] = {k: float(right[x].mean()) for k, x in pool.categories.items()}
    if isinstance(run, Pool):
        columns = dict(zip(seeds, run.columns, strict=False))
        return summary | ({"columns": columns, "warnings": list(run.doubts)} if columns else {})
    if run.has_dev:
        dev = run.curve("dev_accuracy")[:, -1].tolist()
        summary["dev_accuracy"] = dict(zip(seeds, dev, strict=True))
    return summary | {
        "preset": run.preset,
        "changes": run.changes,
        "unfinished": list(run.unfinished),
        "train_accuracy": dict(zip(seeds, run.train_accuracy[:, -1].tolist(), strict=True)),
        "diverged": run.diverged,
        "backends": run.backends,
        **_out_of_reach(run.split, run.config.max_actions),
    }


def unfinished_note(seeds: Sequence[int]) -> str:
    shown = ", ".join(map(str, seeds[:20])) + f" and {len(seeds) - 20:,} more" * (len(seeds) > 20)
    return (
        f"{'Seeds' if len(seeds) > 1 else 'Seed'} {shown}: unfinished or missing, and in none of "
        "these figures. Repeat the command that made the run to finish it"
    )


def caveats(summary: dict[str, Any]) -> list[str]:
    """A sentence for missing seeds, and for each thing tested that training could not teach."""
    found = [unfinished_note(summary["unfinished"])] if summary.get("unfinished") else []
    for kind, part, fate in (
        ("word", "commands", "all are read as one unknown word"),
        ("action", "answers", "no model can write them"),
    ):
        if unseen := summary.get(f"unseen_{kind}s"):
            listed = ", ".join(token[:40] for token in list(unseen)[:10]) + ", …" * (
                len(unseen) > 10
            )
            found.append(
                f"{len(unseen):,} test {kind}{'s' * (len(unseen) > 1)} unseen in training, in "
                f"{summary[f'{part}_with_unseen']:,} of {summary['test_size']:,} {part} "
                f"({fate}): {listed}"
            )
    if summary.get("answers_past_limit"):
        found.append(
            "{answers_past_limit:,} of {test_size:,} test answers are longer than the decoding "
            "limit of {decoding_limit:,} actions, which is set from the training data".format(
                **summary
            )
        )
    return found


def _out_of_reach(split: Split, limit: int) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for side, (kind, part) in enumerate((("words", "commands"), ("actions", "answers"))):
        known = set().union(*(example[side] for example in split.train))
        unseen = [sorted(set(example[side]) - known) for example in split.test]
        found[f"unseen_{kind}"] = dict(
            Counter(t for tokens in unseen for t in tokens).most_common()
        )
        found[f"{part}_with_unseen"] = sum(map(bool, unseen))
    too_long = sum(len(example.actions) > limit for example in split.test)
    return found | {"decoding_limit": limit, "answers_past_limit": too_long}
