"""Accuracies over seeds, drawn with every seed as a point."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from compgen_utils.analysis.pool import Scores
from compgen_utils.analysis.statistics import sem, spread_within
from compgen_utils.display.strips import draw_strips, offsets
from compgen_utils.display.style import COLOURS, INK, NAMES
from compgen_utils.studies.scan import conditions, paper
from compgen_utils.studies.scan.results import Recorded


def mean_sem(scores: ArrayLike) -> str:
    """The mean of `scores` and its standard error, in percent.

    >>> cg.mean_sem([0.1, 0.3])
    '20.0 ± 10.0'
    """
    values = 100 * np.asarray(scores)
    return f"{values.mean():.1f}" + (f" ± {sem(values):.1f}" if len(values) > 1 else "")


def _strips(axes: Axes, rows: Mapping[str, ArrayLike], colours: Sequence[str]) -> None:
    names = [NAMES.get(name, name) for name in rows]
    draw_strips(axes, zip(names, rows.values(), colours, strict=True), error=sem)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])


def plot_strips(
    rows: Mapping[str, ArrayLike], models: Sequence[str] | None = None, label: str = "test accuracy"
) -> Figure:
    """For each name in `rows`, its seeds' scores with their mean and SEM.

    `models` gives the rows' colours, and `label` names the axis.

    >>> figure = cg.plot_strips({"Luong": run.accuracy[:, -1]}, models=["luong"])
    """
    figure, axes = plt.subplots(figsize=(7, 0.8 + 0.36 * len(rows)))
    _strips(axes, rows, [COLOURS.get(model, COLOURS["ptr-luong"]) for model in models or rows])
    axes.set_xlabel(label)
    if "accuracy" not in label:
        axes.xaxis.set_major_formatter("{x:g}")
    return figure


def plot_variance(sources: Mapping[str, Scores]) -> Figure:
    """A panel for each of the `sources` of chance, with a column of points for each group."""
    figure, panels = plt.subplots(1, len(sources), figsize=(8, 3), sharey=True)
    for axes, (name, groups) in zip(panels, sources.items(), strict=True):
        places = np.arange(1, len(groups) + 1)
        across = np.add(places[:, None], offsets(groups.shape[1]))
        axes.scatter(across, groups, 16, COLOURS["ptr-luong"], alpha=0.8, linewidths=0)
        axes.hlines(groups.mean(axis=1), places - 0.3, places + 0.3, INK, linewidth=1)
        spread, low, high = (100 * value for value in spread_within(groups))
        title = f"{name}\nSD {spread:.1f} ({low:.1f} to {high:.1f})"
        axes.set(title=title, xticks=places, xlim=(0.4, len(groups) + 0.6), xlabel="group")
        axes.grid(axis="y")
    panels[0].set(ylabel="test accuracy", ylim=(0, None))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def plot_table_1(recorded: Recorded, models: Sequence[str], as_published: bool = False) -> Figure:
    """The `recorded` seeds of `models` on each task, and Kliegl and Xu's mean.

    With `as_published`, a model has teacher forcing only if its source had it.
    """
    scores = recorded.as_published if as_published else recorded.scores
    size, apart = (8, 2.1 + 0.62 * len(models)), {"hspace": 0.1, "wspace": 0.06}
    figure, panels = plt.subplots(2, 3, figsize=size, sharey=True, gridspec_kw=apart)
    for axes, task in zip(panels.flat, conditions.TASKS, strict=True):
        rows = {model: scores(task, model) for model in models}
        _strips(axes, rows, [COLOURS[model] for model in models])
        theirs = [paper.TABLE_1[task, model][0] / 100 for model in models]
        marks = axes.scatter(theirs, range(len(models)), 34, "none", marker="D", edgecolors=INK)
        axes.set_title(task)
    figure.supxlabel("test accuracy (the scales differ)", fontsize=10)
    handles = [panels[0, 0].collections[0], panels[0, 0].containers[0], marks]
    labels = ["one of our seeds", "our mean ± SEM", "the published mean"]
    figure.legend(handles, labels, loc="outside upper center", ncols=3)
    return figure


def table_1(
    recorded: Recorded,
    models: Sequence[str],
    free_running: bool = False,
    *,
    condition: Callable[[str, str], conditions.Condition] = conditions.plain,
) -> pd.DataFrame:
    """The `recorded` accuracy of `models` above the paper's, as mean ± SEM in percent.

    `condition(task, model)` names our runs. `free_running` adds those without teacher forcing.
    """
    rows, ours = {}, "ours, forced" if free_running else "ours"
    for task in conditions.TASKS:
        rows[task, ours] = [mean_sem(recorded.of(condition(task, x), task=task)) for x in models]
        if free_running:
            scores = (recorded.free_running(task, model) for model in models)
            rows[task, "ours, not forced"] = list(map(mean_sem, scores))
        cells = [paper.TABLE_1[task, model] for model in models]
        rows[task, "paper"] = [
            f"{mean} ± {error}" if error else f"{mean:g}" for mean, error in cells
        ]
    index = pd.MultiIndex.from_tuples(list(rows))
    return pd.DataFrame(list(rows.values()), index, [NAMES[model] for model in models])


def plot_data_efficiency(recorded: Recorded) -> Figure:
    """`recorded` test accuracy against the amount of data: of every kind, and of the new verb."""
    figure, panels = plt.subplots(1, 2, figsize=(8, 3.3), sharey=True)
    series = (
        (conditions.PERCENTS, recorded.with_percent, "percent of all commands in training"),
        (conditions.COMPOSITES, recorded.with_composites, "composite jump commands in training"),
    )
    for axes, (amounts, read, label) in zip(panels, series, strict=True):
        for shift, model in zip((-0.1, 0, 0.1), conditions.FIGURE_MODELS, strict=True):
            scores = np.stack([read(amount, model) for amount in amounts])  # (amounts, runs)
            places, colour = np.arange(len(amounts)) + shift, COLOURS[model]
            axes.plot(places, scores, ".", color=colour, markersize=5, alpha=0.6)
            axes.plot(places, scores.mean(axis=1), color=colour, label=NAMES[model])
        axes.set_xticks(range(len(amounts)), list(map(str, amounts)))
        axes.set_xlabel(label)
        axes.grid(axis="y")
    panels[0].set_ylabel("test accuracy")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].legend(loc="lower right")
    return figure
