"""Tables and pictures of how well each criterion picks a checkpoint."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from compgen_utils.analysis.regret import pick
from compgen_utils.display.style import COLOURS, INK, TEST_COLOUR
from compgen_utils.runs.criteria import CRITERIA
from compgen_utils.studies.selection.results import Comparison, sign

_BLUE = COLOURS["ptr-luong"]
_CLASSES = {
    False: ("without pseudo-labels", _BLUE, "o"),
    True: ("with pseudo-labels", TEST_COLOUR, "D"),
}


def criteria_table(comparison: Comparison) -> pd.DataFrame:
    """Each criterion's rank correlation and regret in `comparison`, with 95% intervals."""
    rows = {}
    for name, each in comparison.judgements.items():
        rows[name + "*" * CRITERIA[name].builds_labels] = (
            CRITERIA[name].assumes,
            "{:.2f} ({:.2f} to {:.2f})".format(each.correlation, *each.correlation_interval),
            f"{each.accuracy:.1%}",
            "{:.1f} ({:.1f} to {:.1f})".format(
                *100 * np.array([each.regret, *each.regret_interval])
            ),
        )
    columns = ["reads or assumes", "rank correlation", "its choice", "regret, in points"]
    return pd.DataFrame(list(rows.values()), list(rows), columns)


def transfer_table(comparisons: Mapping[str, Comparison], names: Sequence[str]) -> pd.DataFrame:
    """By task of `comparisons`, in percent: the mean, what each of `names` chose, and the best."""
    rows = {}
    for task, each in comparisons.items():
        chosen = [each.judgements.get(name) for name in names]
        shares = (each.mean, *(found and found.accuracy for found in chosen), each.accuracy.max())
        rows[task] = ["–" if share is None else f"{100 * share:.1f}" for share in shares]
    return pd.DataFrame(list(rows.values()), list(rows), ["mean", *names, "oracle"])


def plot_criteria(comparison: Comparison) -> Figure:
    """Each criterion's rank correlation and regret in `comparison`, drawn with their intervals."""
    judged = comparison.judgements
    figure, panels = plt.subplots(1, 2, figsize=(8, 1.2 + 0.24 * len(judged)), sharey=True)
    marks = {}
    for row, (name, each) in enumerate(judged.items()):
        label, colour, marker = _CLASSES[CRITERIA[name].builds_labels]
        regrets = 100 * np.array([each.regret, *each.regret_interval])
        cells = ((each.correlation, *each.correlation_interval), regrets)
        for axes, (value, low, high) in zip(panels, cells, strict=True):
            axes.hlines(row, low, high, colour, linewidth=1.3)
            marks[label] = axes.scatter(value, row, 24, colour, marker=marker)
    panels[0].set_yticks(range(len(judged)), list(judged))
    panels[0].set(xlabel="rank correlation with test accuracy", xlim=(-1, 1.04))
    panels[0].set_ylim(len(judged) - 0.4, -0.6)
    panels[0].axvline(0, color=INK, linewidth=0.7)
    blind = 100 * (comparison.accuracy.max() - comparison.mean)
    line = panels[1].axvline(blind, color=INK, linestyle=":", linewidth=1.2)
    panels[1].set_xlabel("regret, in points (less is better)")
    for axes in panels:
        axes.grid(axis="x")
    labels = [*marks, "not choosing"]
    figure.legend([*marks.values(), line], labels, loc="outside upper center", ncols=3)
    return figure


def plot_scatter(comparison: Comparison, names: Sequence[str]) -> Figure:
    """For each criterion in `names`, the checkpoints of `comparison`, with a ring on its choice."""
    figure, panels = plt.subplots(1, len(names), figsize=(8, 3), sharey=True, squeeze=False)
    for axes, name in zip(panels[0], names, strict=True):
        values, accuracy = comparison.values[name], comparison.accuracy
        chosen = pick(sign(name) * values)
        axes.scatter(values, accuracy, 7, _BLUE, alpha=0.45, linewidths=0)
        axes.scatter(values[chosen], accuracy[chosen], 90, "none", edgecolors=INK, linewidths=1.6)
        axes.set(xlabel=name, title=f"picks {accuracy[chosen]:.1%}")
        axes.grid(axis="y")
    panels[0, 0].set(ylabel="test accuracy", ylim=(0, None))
    panels[0, 0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
