"""Figures and tables of the sequence models' results, for more than one place in the book."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from compgen_utils.analysis.pool import Scores
from compgen_utils.data.derived import is_short
from compgen_utils.data.examples import Example
from compgen_utils.display import plots
from compgen_utils.display.style import COLOURS, NAMES, OTHER_COLOUR, brief, mean_sem, short
from compgen_utils.runs.criteria import CRITERIA
from compgen_utils.runs.run import Run, check_runs
from compgen_utils.seq2seq.engines import Floats, fits
from compgen_utils.studies.scan import paper
from compgen_utils.studies.scan.conditions import TASKS
from compgen_utils.studies.selection import Comparison

Translation = tuple[tuple[str, ...], tuple[str, ...], Floats]  # words, actions and attention
ReadScores = Callable[[str, str], Scores]  # from a task and a model, as `Recorded.scores` does

_LOSS_POINTS = 60  # the loss is averaged over this many stretches of training
_MOST_STEPS = 18  # rows of an attention map; an answer that never stops has fifty


def plot_learning(*runs: Run, own: Run | None = None) -> Figure:
    """The loss and both accuracies: a row for each of `runs`, and a line for each seed.

    `own` is drawn last, as the reader's.

    >>> figure = cg.plot_learning(run)
    """
    check_runs(*runs, *([] if own is None else [own]))
    named = [(run, NAMES[run.config.model], COLOURS[run.config.model]) for run in runs]
    named += [(own, "your cell", OTHER_COLOUR)] if own else []
    size = (7, 0.9 + 1.4 * len(named))
    figure, rows = plt.subplots(
        len(named), 3, figsize=size, sharex=True, sharey="col", squeeze=False
    )
    for (loss, train, test), (run, name, colour) in zip(rows, named, strict=True):
        parts = np.array_split(np.arange(run.config.steps), min(_LOSS_POINTS, run.config.steps))
        losses = run.losses
        smooth = np.stack([losses[:, part].mean(axis=1) for part in parts])
        style: dict[str, Any] = {"color": colour, "linewidth": 1.2, "alpha": 0.85}
        loss.plot([part[-1] + 1 for part in parts], smooth, **style)
        train.plot(run.steps, run.train_accuracy.T, marker=".", markersize=3, **style)
        test.plot(run.steps, run.accuracy.T, marker=".", markersize=3, **style)
        loss.set(yscale="log", ylabel=name)
        train.set_ylim(-0.03, 1.03)
    titles = ("training loss", "training accuracy", "test accuracy")
    for top, bottom, title in zip(rows[0], rows[-1], titles, strict=True):
        top.set_title(title)
        bottom.set_xlabel("step")
        bottom.xaxis.set_major_locator(MaxNLocator(3))
    for axes in rows.flat:
        axes.grid(axis="y")
    for axes in rows[0, 1:]:
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return figure


def plot_attention(maps: Mapping[str, Translation]) -> Figure:
    """A heat map for each title in `maps`, of a translation: words across, and steps down.

    >>> figure = cg.plot_attention({"seed 0": run.translate("jump twice")})
    """
    tables = {}
    for title, (words, actions, attention) in maps.items():
        steps = [*map(short, actions), "(end)"][: len(attention)]
        if len(steps) > _MOST_STEPS:
            steps[_MOST_STEPS - 1 :] = [f"+{len(steps) - _MOST_STEPS + 1} more"]
        tables[fill(title, 20)] = pd.DataFrame(attention[: len(steps)], steps, words)
    width = 0.9 + 2.0 * min(len(maps), 4)
    return plots.heat_maps(tables, width=width, xlabel="word attended to", ylabel="action written")


def right_and_wrong(run: Run) -> dict[str, Translation]:
    """Two right and two wrong answers of the first seed of `run`, to short test commands."""
    check_runs(run)
    pairs = list(zip(run.split.test, run.predictions(), strict=True))
    shuffled = [pairs[row] for row in np.random.default_rng(0).permutation(len(pairs))]
    shuffled.sort(key=lambda pair: len(pair[0].actions) > 8)
    found: dict[str, Translation] = {}
    for verdict, wanted in (("right", True), ("wrong", False)):
        commands = [truth.command for truth, answer in shuffled if (truth == answer) == wanted]
        for command in commands[:2]:
            found[f"{verdict}: {' '.join(command)}"] = run.translate(command)
    return found


def answer_table(command: str, *runs: Run) -> pd.DataFrame:
    """What each seed of each of `runs` answers to `command`."""
    check_runs(*runs)
    columns = {}
    for run in runs:
        answers = {seed: brief(run.translate(command, seed).actions) for seed in run.seeds}
        columns[NAMES[run.config.model]] = answers
    return pd.DataFrame(columns).rename_axis(columns="seed")


def training_fit(*runs: Run) -> str:
    """A sentence on how well the worst seeds of `runs` know their short and long SCAN commands."""
    check_runs(*runs)
    distinct = sorted(set(runs[0].split.train))
    short = [example for example in distinct if is_short(example)]
    long = [example for example in distinct if not is_short(example)]

    def fewest_right(examples: list[Example]) -> int:
        return min(
            int(fits(run.engine(), run.weights(seed), run.vocabulary.pairs(examples)).sum())
            for run in runs
            for seed in run.seeds
        )

    return (
        f"The worst of these seeds get {fewest_right(short)} of the {len(short)} training commands "
        f"of one clause right, and {fewest_right(long) / len(long):.1%} of the others."
    )


def seeds_table(rows: Mapping[str, Scores]) -> pd.DataFrame:
    """For each name in `rows`: its number of seeds, their mean ± SEM and the worst, in percent."""
    table = [(len(each), mean_sem(each), f"{100 * each.min():.1f}") for each in rows.values()]
    return pd.DataFrame(table, list(rows), ["seeds", "mean", "worst"])


def plot_table_1(models: Sequence[str], scores: ReadScores) -> Figure:
    """The seeds of `models` on each task, read by `scores`, beside Kliegl and Xu's mean."""
    panels = {task: {model: scores(task, model) for model in models} for task in TASKS}
    published = {cell: mean / 100 for cell, (mean, _) in paper.TABLE_1.items()}
    label = "test accuracy (the scales differ)"
    return plots.strips(panels, published=published, columns=3, xlabel=label)


def table_1(models: Sequence[str], ours: Mapping[str, ReadScores]) -> pd.DataFrame:
    """Accuracy of `models` in percent. A task has a row for each of `ours`, and the paper's."""
    rows = {}
    for task in TASKS:
        for name, scores in ours.items():
            rows[task, name] = [mean_sem(scores(task, model)) for model in models]
        rows[task, "paper"] = [paper.as_printed(task, model) for model in models]
    return pd.DataFrame(rows, [NAMES[model] for model in models]).T


def criteria_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each selection criterion in `comparison`, with what it assumes and how it did.

    Its rank correlation, and its regret in points, come with the ends of their 95% intervals.
    """
    rows = {}
    for name, judged in comparison.judgements.items():
        rows[name] = {
            "assumes": CRITERIA[name].assumes,
            "builds_labels": CRITERIA[name].builds_labels,
            "accuracy": judged.accuracy,
            "correlation": judged.correlation,
            "correlation_low": judged.correlation_interval[0],
            "correlation_high": judged.correlation_interval[1],
            "regret": 100 * judged.regret,
            "regret_low": 100 * judged.regret_interval[0],
            "regret_high": 100 * judged.regret_interval[1],
        }
    return pd.DataFrame.from_dict(rows, orient="index")
