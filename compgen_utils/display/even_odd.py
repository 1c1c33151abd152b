"""Chapter 6's figures: errors over seeds, learned weights, and models against challenges."""

import math
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from compgen_utils.display.strips import draw_strips
from compgen_utils.display.style import INK, OTHER_COLOUR, TEST_COLOUR, TRAIN_COLOUR
from compgen_utils.even_odd import CHALLENGES, Trained
from compgen_utils.even_odd.tasks import MAX_WIDTH, sample
from compgen_utils.even_odd.training import Floats
from compgen_utils.studies.even_odd import TABLE_1, Quantities

FLOOR = 1e-8  # smaller errors are drawn here, or they would take up most of a log axis
SMALL = 0.1  # the grid's test of an error: a tenth of one wrong digit
_COLOURS = {
    "SLP": "#8a8a8a",
    "MLP": "#5b4a42",
    "FLIP": "#e69f00",
    "ORTHO": "#56b4e9",
    "CONV": "#d55e00",
    "PROJ": "#0072b2",
    "PROJ-MLP": "#cc79a7",
}
_OUTCOMES = {
    "passes the test": "#7fd6bb",
    "fits training, fails the test": TEST_COLOUR,
    "fails both": TRAIN_COLOUR,
}


class Errors(NamedTuple):
    train: Floats  # (seeds,)
    test: Floats

    def outcomes(self) -> Floats:
        """(seeds,): 0 if the test error is small, 1 if only the training error is, else 2."""
        return np.select([self.test < SMALL, self.train < SMALL], [0.0, 1.0], 2.0)


def colour(model: str) -> str:
    return _COLOURS.get(model.partition(" + ")[0], OTHER_COLOUR)


def errors(runs: Mapping[str, Trained]) -> dict[str, Errors]:
    """Each seed's final errors, for each of the named `runs`."""
    return {name: Errors(run.train.error, run.test.error) for name, run in runs.items()}


def recorded_errors(study: Quantities) -> dict[str, dict[str, Errors]]:
    """The errors in the recorded even/odd `study`, by challenge and then by model."""
    return {
        challenge: {
            name: Errors(study[challenge, name, "train_error"], test)
            for name, test in study.of(challenge, "test_error").items()
        }
        for challenge in CHALLENGES
    }


def _written(error: float) -> str:
    if error < FLOOR:
        return "0"
    return f"{error:.2f}" if 0.01 <= error < 100 else f"{error:.0e}"


def table_1(study: Quantities) -> pd.DataFrame:
    """The paper's errors beside our medians in `study`, where 0 stands for anything under 1e-8."""
    rows = {}
    for name, theirs in TABLE_1.items():
        train, test, right = (
            study["odd numbers", name, key]
            for key in ("train_error", "test_error", "test_accuracy")
        )
        rows[name] = {
            "paper: train": f"{theirs[0]:.2e}",
            "paper: test": f"{theirs[1]:.2e}" if theirs[1] < SMALL else str(theirs[1]),
            "median train": _written(float(np.median(train))),
            "median test": _written(float(np.median(test))),
            "worst test": _written(test.max()),
            "seeds under 0.001": f"{(test < 1e-3).sum()} of {len(test)}",
            "odd numbers right": f"{right.mean():.1%}",
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def plot_errors(rows: Mapping[str, Errors], paper: bool = False) -> Figure:
    """Each seed's two errors, for each model in `rows`. `paper` adds the paper's Table 1."""
    largest = max(
        np.max(e, initial=1, where=np.isfinite(e)) for both in rows.values() for e in both
    )
    size = (7, 1.3 + 0.36 * len(rows))
    figure, panels = plt.subplots(1, 2, figsize=size, sharex=True, sharey=True)
    for part, (axes, title) in enumerate(zip(panels, ("training", "test"), strict=True)):
        strips = [
            (name, np.maximum(both[part], FLOOR), colour(name)) for name, both in rows.items()
        ]
        draw_strips(axes, strips, np.median)
        for row, name in enumerate(rows):
            if paper and name in TABLE_1:
                axes.plot(TABLE_1[name][part], row, "D", color=INK, markerfacecolor="none")
        axes.set(xscale="log", xlabel=f"{title} error")
        axes.set_xticks([FLOOR, 1e-6, 1e-4, 1e-2, 1], ["≤ 1e-8", "1e-6", "1e-4", "0.01", "1"])
        axes.minorticks_off()
    panels[0].set_xlim(FLOOR / 5, 5 * largest)
    marks = {"a seed": "o", "median": "|"} | ({"the paper's Table 1": "D"} if paper else {})
    keys = [
        Line2D([], [], color=INK, marker=m, ls="", fillstyle="none" if m == "D" else "full")
        for m in marks.values()
    ]
    figure.legend(keys, list(marks), loc="outside upper center", ncols=3)
    return figure


def plot_weights(runs: Mapping[str, Trained]) -> Figure:
    """The first seed of each model as a matrix, from input units to output units."""
    side = max(run.task.width for run in runs.values()) / 5
    columns = min(len(runs), 2)
    lines = math.ceil(len(runs) / columns)
    size = (2.4 * side * columns, 2.5 * side * lines)
    figure, panels = plt.subplots(lines, columns, figsize=size, squeeze=False)
    for axes in panels.flat[len(runs) :]:
        axes.set_axis_off()
    for axes, (name, run) in zip(panels.flat, runs.items(), strict=False):
        matrix = run.matrix()[0]
        axes.imshow(matrix, cmap="RdBu", vmin=-1.3, vmax=1.3)
        for (row, column), value in np.ndenumerate(matrix):
            words = f"{value:.2f}".replace("0.", ".") if abs(value) >= 0.005 else "0"
            ink = "white" if abs(value) > 0.7 else INK
            axes.text(column, row, words, ha="center", va="center", size=8, color=ink)
        places = [str(2**place) for place in range(len(matrix))][::-1]
        labels = places if len(matrix) == run.task.width else [""] * len(matrix)
        axes.set_xticks(range(len(matrix)), labels)
        axes.set_yticks(range(len(matrix)), labels)
        axes.set(title=name, xlabel="to output", ylabel="from input")
    return figure


def plot_widths(runs: Mapping[str, Trained]) -> Figure:
    """The accuracy of `runs` on numbers of more and more digits, with no more training."""
    figure, axes = plt.subplots(figsize=(7, 2.8))
    widths = [5, 6, 7, 8, 10, 15, 20, 30, MAX_WIDTH]
    for order, (name, run) in enumerate(runs.items()):
        right = np.array([run.answer(sample(width), width).accuracy for width in widths])
        axes.plot(widths, right, ".", color=colour(name), alpha=0.4)
        thickness = max(1.5, 5 - 3 * order)  # so that equal lines both show
        axes.plot(widths, right.mean(axis=1), color=colour(name), label=name, linewidth=thickness)
    axes.set(xlabel="binary digits in the number", ylabel="numbers exactly right")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="center right")
    return figure


def plot_grid(results: Mapping[str, Mapping[str, Errors]]) -> Figure:
    """A square a seed, over the median test error, for the models that met every challenge.

    `results` are by challenge and then by model.
    """
    first, *others = results.values()
    models = [name for name in first if all(name in column for column in others)]
    figure, axes = plt.subplots(figsize=(1.7 + 0.85 * len(results), 1.1 + 0.62 * len(models)))
    palette = np.array(list(_OUTCOMES.values()))
    for left, column in enumerate(results.values()):
        for top, name in enumerate(models):
            outcomes = np.sort(column[name].outcomes()).astype(int)
            down, across = np.divmod(np.arange(len(outcomes)), 10)
            height = 0.56 / max(5, down[-1] + 1)
            edges = top - 0.16 + height * (down - (down[-1] + 1) / 2)
            x = left + 0.086 * (across - 4.5)
            axes.bar(x, 0.85 * height, 0.073, edges, color=palette[outcomes])
            words = _written(float(np.median(column[name].test)))
            axes.text(left, edges[-1] + height + 0.04, words, ha="center", va="top", size=8.5)
    axes.set_xticks(range(len(results)), [textwrap.fill(name, 9) for name in results])
    axes.set_yticks(range(len(models)), models)
    axes.set(xlim=(-0.5, len(results) - 0.5), ylim=(len(models) - 0.5, -0.5))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    keys = [Patch(color=shade, label=words) for words, shade in _OUTCOMES.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, fontsize=9)
    return figure
