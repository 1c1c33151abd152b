"""A run's summary on the terminal."""

import json
import sys
from typing import Any


def print_summary(summary: dict[str, Any], as_json: bool) -> None:
    from compgen_utils.runs.summary import caveats, unfinished_note

    if as_json:
        print(json.dumps(summary))
        if summary.get("unfinished"):
            print(f"compgen: {unfinished_note(summary['unfinished'])}", file=sys.stderr)
        return
    if "files" in summary:
        print(f"{summary['label']}\n\n    seed    test")
        for seed, accuracy in summary["accuracy"].items():
            column = f", column {name}" if (name := summary["columns"][seed]) else ""
            print(f"{seed:8} {accuracy:7.1%}  {summary['files'][seed]}{column}")
        voted, best = "the files' vote", f"seed {summary['best_seed']}, picked"
    else:
        keys = {"train": "train_accuracy", "dev": "dev_accuracy", "test": "accuracy"}
        shown = {name: summary[key] for name, key in keys.items() if key in summary}
        print(f"{summary['label']}; {' and '.join(summary['backends'])}\n")
        print("    seed", *(f"{name:>7}" for name in shown))
        for seed in summary["accuracy"]:
            step = summary["diverged"].get(seed)
            note = "" if step is None else f"  diverged at step {step}"
            print(f"{seed:8} " + " ".join(f"{x[seed]:7.1%}" for x in shown.values()) + note)
        voted = "the seeds' vote at the last checkpoint"
        best = "seed {best_seed} at step {best_step:,}, picked from {checkpoints:,} checkpoints"
        best = best.format(**summary)
    spread = "(one seed shows no spread)"
    if summary["sem"] is not None:
        spread = "± {:.1%} SEM; 95% interval {:.1%} to {:.1%}".format(
            summary["sem"], *summary["interval"]
        )
    print(f"\nmean     {summary['mean']:7.1%}  {spread}")
    print(f"ensemble {summary['ensemble']:7.1%}  {voted}")
    print(f"best     {summary['best']:7.1%}  {best} with the test labels")
    if "by_category" in summary:
        print("\n    mean  by category")
        for name, accuracy in summary["by_category"].items():
            print(f"{accuracy:8.1%}  {name}")
    for caveat in caveats(summary):
        print(f"\n{caveat}")
