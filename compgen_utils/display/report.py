"""The report of a run, or of predictions made elsewhere, as one page that needs no other file."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from compgen_utils.analysis.ensembles import accuracy_by_size, vote, voters
from compgen_utils.analysis.pool import Pool, by_construction, by_length
from compgen_utils.data.files import write_atomically
from compgen_utils.display.explorers import explore_ensemble, explore_seeds
from compgen_utils.display.style import COLOURS, OTHER_COLOUR
from compgen_utils.errors import unknown
from compgen_utils.runs.run import Run
from compgen_utils.runs.summary import caveats, summarise

HEADING = "<h1>compgen report</h1>"  # by which a page is known to be ours
_SIZES = (1, 3, 5, 10, 30, 100)


def error_table(source: Run | Pool, by: str = "construction") -> pd.DataFrame:
    """The share of `source`'s last answers that are wrong, in groups.

    `by` is "construction", "length" or, if the test set has them, "category".

    >>> int(cg.error_table(run, by="length")["commands"].sum())
    4
    """
    pool = source if isinstance(source, Pool) else source.pool(source.steps[-1:])
    if by == "construction":
        kind, groups = by_construction(pool)
    elif by == "length":
        kind, groups = "actions", by_length(pool)
    elif by == "category" and pool.categories:
        kind, groups = by, dict(pool.categories)
    else:
        groupings = ["construction", "length", "category"]
        raise unknown("grouping", by, groupings if pool.categories else groupings[:2])
    ballots = voters(pool, -1)
    wrong, vote_wrong = ballots != pool.truth, vote(ballots)[0] != pool.truth
    table = []
    for rows in groups.values():
        seeds = wrong[:, rows].mean(axis=1)
        table.append((len(rows), seeds.mean(), seeds.min(), seeds.max(), vote_wrong[rows].mean()))
    columns = ["commands", "wrong", "lowest", "highest", "vote"]
    return pd.DataFrame(table, pd.Index(list(groups), name=kind), columns)


def write_report(source: Run | Pool, path: str | Path, names: Sequence[str] = ()) -> None:
    """Write the page for `source` to `path`. `names` go beside the seeds, in place of files'.

    >>> cg.write_report(run, "report.html")
    """
    summary = summarise(source)
    pool = source if isinstance(source, Pool) else source.pool()
    style = (files("compgen_utils.display") / "report.css").read_text(encoding="utf-8")
    checkpoint = f", at the last checkpoint (step {pool.steps[-1]:,})" if pool.steps[-1] else ""
    parts = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>{escape(source.label)}</title><link rel="icon" href="data:,">',
        f"<style>{style}:root {{ --model: {COLOURS.get(pool.model, OTHER_COLOUR)}; }}</style>",
        f"</head><body><main>{HEADING}",
        _paragraph(
            f"{source.label}. An answer is right only if all of it is. Tables are on all "
            f"{pool.test_size:,} test commands{checkpoint}."
        ),
        *map(_paragraph, (*caveats(summary), *summary.get("warnings", ()))),
        *_spread(summary, names or list(summary.get("files", {}).values())),
        *_ensembles(pool, summary),
        *(
            _errors(pool, "category", "The categories are the test set's own.")
            if pool.categories
            else _errors(pool, "construction", "A command counts in every row that it belongs to.")
        ),
        *_errors(pool, "length", "Commands are grouped by the length of the right answer."),
        "<h2>Explore</h2>",
        explore_seeds(pool).html(),
        explore_ensemble(pool).html(),
        "</main></body></html>\n",
    ]
    write_atomically(path, "\n".join(parts).encode(errors="replace"))


def _spread(summary: dict[str, Any], names: Sequence[str]) -> Iterable[str]:
    yield "<h2>Spread over seeds</h2>"
    spread = "; one seed shows no spread"
    if summary["sem"] is not None:
        low, high = summary["interval"]
        spread = f" ± {summary['sem']:.1%} SEM, with a 95% interval from {low:.1%} to {high:.1%}"
    yield _paragraph(
        f"The mean accuracy is {summary['mean']:.1%}{spread}. The best checkpoint of any seed, "
        f"picked with the test labels, has {summary['best']:.1%}."
    )
    labels = [str(seed) for seed in summary["accuracy"]]
    for row, seed in enumerate(summary["accuracy"]):
        labels[row] += f": {names[row]}" if names else ""
        if column := summary.get("columns", {}).get(seed):
            labels[row] += f" (column {column})"
        if seed in summary.get("diverged", ()):
            labels[row] += f" (diverged at step {summary['diverged'][seed]:,})"
        elif seed in summary.get("unfitted", ()):
            labels[row] += " (never fitted)"
    keys = {"test": "accuracy", "dev": "dev_accuracy", "train": "train_accuracy"}
    columns = {name: list(summary[key].values()) for name, key in keys.items() if key in summary}
    yield _table(pd.DataFrame(columns, pd.Index(labels, name="seed")), "test")


def _ensembles(pool: Pool, summary: dict[str, Any]) -> Iterable[str]:
    yield "<h2>Ensembles</h2>"
    yield _paragraph(
        f"The vote of all seeds scores {summary['ensemble']:.1%}. A tie goes to the answer with "
        "the fewest actions, then by the alphabet. A vote of one is each seed in turn, and any "
        "other that is smaller than the whole is drawn 20 times."
    )
    sizes = [*(size for size in _SIZES if size < len(pool.seeds)), len(pool.seeds)]
    votes = [pool.accuracy[:, -1], *accuracy_by_size(pool, sizes[1:])]
    rows = [(each.mean(), each.min(), each.max()) for each in votes]
    columns = ["accuracy", "lowest", "highest"]
    yield _table(pd.DataFrame(rows, pd.Index(sizes, name="voters"), columns), "accuracy")


def _errors(pool: Pool, by: str, remark: str) -> Iterable[str]:
    yield f"<h2>Errors by {by}</h2>"
    table = error_table(pool, by)
    if table.index.name == "word":
        remark = f"These are not SCAN's commands, so the rows are their commonest words. {remark}"
    yield _paragraph(
        "The share of answers that are wrong: the seeds' mean, their lowest and highest, and "
        f"their vote's. {remark}"
    )
    yield _table(table, "wrong")


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(frame: pd.DataFrame, drawn: str) -> str:
    """Counts as they are and shares in percent, with a bar beside the column `drawn`."""
    head = ""
    for name in (frame.index.name, *frame.columns):
        if name == drawn:
            head += '<td class="bar"></td>'
        head += f'<th scope="col">{escape(name)}</th>'
    body = []
    for name, *values in frame.itertuples():
        body.append(f'<tr><th scope="row">{escape(str(name))}</th>')
        for column, value in zip(frame.columns, values, strict=True):
            if column == drawn:
                body.append(
                    f'<td class="bar"><div><div style="width:{value:.1%}"></div></div></td>'
                )
            text = f"{value:,}" if column == "commands" else f"{value:.1%}"
            body.append(f"<td>{text}</td>")
        body.append("</tr>")
    wide = " wide" if "commands" in frame else ""
    return (
        f'<div class="table{wide}"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(body)}</tbody></table></div>"
    )
