"""Chapter 9's figures and tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from compgen_utils.display.scores import mean_sem
from compgen_utils.display.style import OTHER_COLOUR
from compgen_utils.studies.cbow import conditions as studies
from compgen_utils.studies.cbow.conditions import Condition
from compgen_utils.studies.cbow.results import PAPER, CbowResults
from compgen_utils.word2vec.vectors import Vectors

NAMES = {"linear": "Linear", "broken-stick": "Broken stick"}
_COLOURS = {"Linear": "#0072b2", "Broken stick": "#d55e00"}
_MEASURES = {  # each one's name, and how it is written
    "loss": ("held-out loss", "{:.3f}"),
    "training_loss": ("training loss", "{:.3f}"),
    "relu_size": ("relu part's size", "{:.0%}"),
    "bent_share": ("non-linear share", "{:.1%}"),
    "accuracy": ("analogies right", "{:.1%}"),
    "unaided_accuracy": ("right with a, b, c allowed", "{:.1%}"),
    "parallel": ("cosine of offsets", "{:.3f}"),
}


def colour(name: str) -> str:
    return _COLOURS.get(name, OTHER_COLOUR)


def _legend_above(figure: Figure) -> None:
    """One legend for panels that all draw the same two models."""
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


def plot_sticks(g: Callable[..., Sequence[float]]) -> Figure:
    """One dimension's `g(x, m, n, c)`, with its kink among the contexts and to each side."""
    figure, panels = plt.subplots(1, 3, figsize=(7, 2.9), sharey=True)
    x, (m, n) = np.linspace(-2, 2, 201), (-0.4, 1.2)
    cases = {"kink among the contexts": 0.2, "relu always off": -1.7, "relu always on": 1.7}
    for axes, (title, c) in zip(panels, cases.items(), strict=True):
        axes.axvspan(-1, 1, color="#eef0f3")
        axes.plot(x, m * x, "--", color=colour("Linear"), label="linear: m x")
        axes.plot(x, g(x, m, n, c), color=colour("Broken stick"), label="broken stick")
        axes.set(title=f"{title}\nc = {c:g}".replace("-", "−"), xlabel="x")
    panels[0].set_ylabel("g(x)")
    _legend_above(figure)
    return figure


def neighbours_table(models: Mapping[str, Vectors], words: Sequence[str]) -> pd.DataFrame:
    """The four nearest neighbours of each of `words`, in each of `models`."""
    return pd.DataFrame(
        {
            name: {w: ", ".join(near for near, _ in vectors.neighbours(w, 4)) for w in words}
            for name, vectors in models.items()
        }
    )


def measures_table(
    results: CbowResults, rows: Mapping[str, Condition], keys: Sequence[str]
) -> pd.DataFrame:
    """The mean in `results` of each measure in `keys`, for each named condition in `rows`."""
    return pd.DataFrame(
        {
            _MEASURES[key][0]: {
                name: _MEASURES[key][1].format(results.scores(condition, key).mean())
                for name, condition in rows.items()
            }
            for key in keys
        }
    )


def tuning_table(results: CbowResults, key: str) -> pd.DataFrame:
    """The measure `key` in `results`, over the grid of starts and learning rates."""
    rows = {"Linear": studies.LINEAR}
    rows |= {
        f"n in ±{s:g}" if s else "n = 0": replace(studies.STICK, start=s) for s in studies.STARTS
    }
    return pd.DataFrame(
        {
            f"rate {rate:g}": measures_table(
                results, {name: studies.once(row, rate=rate) for name, row in rows.items()}, [key]
            ).iloc[:, 0]
            for rate in studies.RATES
        }
    )


def table_3(results: CbowResults) -> pd.DataFrame:
    """Our `results` beside the paper's, in percent."""
    sizes, columns = studies.DIMENSIONS, {}
    for model, name in NAMES.items():
        columns["ours", name] = [mean_sem(results.scores(studies.table(model, d))) for d in sizes]
    for model, name in NAMES.items():
        columns["the paper's", name] = [f"{100 * PAPER[model][d]:.2f}" for d in sizes]
    return pd.DataFrame(columns, [f"D = {d}" for d in sizes])


def _seeds(axes: Axes, values: Sequence[np.ndarray], name: str, places: Sequence[str]) -> None:
    axes.plot(np.array(values), "o", color=colour(name), markersize=4, alpha=0.6)
    axes.plot(np.mean(values, axis=1), color=colour(name), label=name)
    axes.set_xticks(range(len(places)), places)
    axes.grid(axis="y", visible=True)


def plot_table_3(results: CbowResults) -> Figure:
    """Accuracy on analogies against size: our `results`, and the paper's."""
    figure, (ours, theirs) = plt.subplots(1, 2, figsize=(7, 3), sharey=True)
    sizes = studies.DIMENSIONS
    for model, name in NAMES.items():
        found = [results.scores(studies.table(model, d)) for d in sizes]
        _seeds(ours, found, name, list(map(str, sizes)))
        _seeds(theirs, [np.array([PAPER[model][d]]) for d in sizes], name, list(map(str, sizes)))
    ours.set(title="ours", xlabel="dimensions, D", ylabel="analogies right")
    theirs.set(title="the paper's", xlabel="dimensions, D")
    ours.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _legend_above(figure)
    return figure


def plot_dial(
    results: CbowResults, conditions: Sequence[Condition], setting: str, linear: Condition
) -> Figure:
    """Three measures in `results` against the `setting` in which the `conditions` differ.

    The seeds of `linear` are level lines.
    """
    figure, panels = plt.subplots(1, 3, figsize=(8, 3), gridspec_kw={"wspace": 0.06})
    places = [f"{getattr(each, setting):g}" for each in conditions]
    for axes, key in zip(panels, ("bent_share", "loss", "accuracy"), strict=True):
        _seeds(axes, [results.scores(each, key) for each in conditions], "Broken stick", places)
        lines = [
            axes.axhline(value, color=colour("Linear"), linestyle="--", linewidth=1)
            for value in results.scores(linear, key)
        ]
        lines[0].set_label("Linear, a line for each seed")
        axes.set(xlabel=setting, ylabel=_MEASURES[key][0])
        if key != "loss":
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    _legend_above(figure)
    return figure
