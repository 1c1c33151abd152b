"""Pictures and tables of a pool of seeds and its votes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from compgen_utils.analysis.pool import Scores
from compgen_utils.analysis.statistics import expected_best
from compgen_utils.display.style import COLOURS, INK, OTHER_COLOUR, TEST_COLOUR, brief
from compgen_utils.studies.scan import conditions, paper
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.scan.votes import Votes

_BLUE = COLOURS["ptr-luong"]


def _accuracy_figure(across: str, up: str = "test accuracy") -> tuple[Figure, Axes]:
    figure, axes = plt.subplots(figsize=(7, 3.5))
    axes.set(xlabel=across, ylabel=up)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y")
    return figure, axes


def plot_checkpoints(votes: Votes, ensembles: bool = False) -> Figure:
    """Each seed of `votes` at each checkpoint, with the fit, or the two votes if `ensembles`."""
    figure, axes = _accuracy_figure("step", "test accuracy" if ensembles else "accuracy")
    pool, places = votes.sample, np.arange(len(votes.sample.steps))
    sns.boxplot(
        pool.accuracy, ax=axes, color=INK, fill=False, showfliers=False, width=0.55, linewidth=0.9
    )
    offsets = np.random.default_rng(0).uniform(-0.2, 0.2, (len(pool.seeds), 1))
    axes.scatter(
        (places + offsets).ravel(),
        pool.accuracy.ravel(),
        7 if len(pool.seeds) > 30 else 16,
        _BLUE,
        alpha=0.55,
        linewidths=0,
        label="a seed's test accuracy",
    )
    if ensembles:
        axes.plot(places, votes.ensemble, "o-", color=OTHER_COLOUR, label="vote at this checkpoint")
        axes.plot(places, votes.cumulative, "s--", color=TEST_COLOUR, label="cumulative vote")
    else:
        axes.plot(
            places, pool.train_accuracy.mean(axis=0), ":", color=INK, label="mean training accuracy"
        )
    axes.set_xticks(places, [f"{step:,}" for step in pool.steps])
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def _panels(steps: Sequence[int], accuracies: Mapping[str, Scores], **style: Any) -> Figure:
    figure, panels = plt.subplots(1, len(accuracies), figsize=(8, 3), sharey=True)
    for axes, (title, accuracy) in zip(panels, accuracies.items(), strict=True):
        axes.plot(steps, accuracy.T, color=_BLUE, **style)
        axes.plot(steps, accuracy.mean(axis=0), color=INK, linewidth=2.4)
        axes.set(title=title, xlabel="step")
        axes.grid(axis="y")
    panels[0].set_ylabel("test accuracy")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def plot_curves(steps: Sequence[int], accuracies: Mapping[str, Scores]) -> Figure:
    """A panel for each title, of test accuracies (seeds, checkpoints) and their mean."""
    return _panels(steps, accuracies, linewidth=0.9, alpha=0.55)


def plot_spreads(steps: Sequence[int], accuracies: Mapping[str, Scores]) -> Figure:
    """A panel for each title in `accuracies`, with a point for each seed at each of `steps`."""
    return _panels(steps, accuracies, linestyle="", marker=".", markersize=4, alpha=0.35)


def plot_best_of(votes: Votes) -> Figure:
    """The score to expect from trying k of the seeds in `votes` and keeping the best."""
    figure, axes = _accuracy_figure("seeds tried, k", "expected best test accuracy")
    accuracy, tries = votes.sample.accuracy, range(1, len(votes.sample.seeds) + 1)
    for scores, colour, label in (
        (accuracy.max(axis=1), TEST_COLOUR, "best seed at its best checkpoint"),
        (accuracy[:, -1], _BLUE, "best seed at the last checkpoint"),
    ):
        axes.plot(tries, [expected_best(scores, k) for k in tries], color=colour, label=label)
    axes.axhline(accuracy[:, -1].mean(), color=INK, linestyle=":", label="mean of the seeds")
    axes.set(xscale="log", ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()
    return figure


def plot_sizes(recorded: Recorded, constant: bool = False) -> Figure:
    """On each task, the `recorded` vote's accuracy against the number of seeds that take part.

    `constant` takes the pools that were trained at a constant rate.
    """
    figure, panels = plt.subplots(2, 3, figsize=(8, 4.4))
    for axes, task in zip(panels.flat, conditions.TASKS, strict=True):
        votes = recorded.votes(task + conditions.CONSTANT * constant)
        drawn = [votes.sample.accuracy[:, -1], *votes.by_size[1:]]  # a vote of one is each seed
        for size, each in zip(votes.sizes, drawn, strict=True):
            axes.plot([size] * len(each), each, ".", color=_BLUE, markersize=4, alpha=0.35)
        axes.plot(votes.sizes, [each.mean() for each in drawn], color=OTHER_COLOUR)
        axes.set(xscale="log", title=task)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
        axes.grid(axis="y")
    figure.supxlabel("seeds in the vote", fontsize=10)
    figure.supylabel("test accuracy (the scales differ)", fontsize=10)
    return figure


def plot_confidence(votes: Votes) -> Figure:
    """How many right and wrong winners got each number of `votes`."""
    figure, axes = plt.subplots(figsize=(7, 3))
    bins = np.linspace(0, votes.sample.accuracy.size, 26).tolist()
    groups, colours = [votes.counts[votes.right], votes.counts[~votes.right]], [_BLUE, TEST_COLOUR]
    axes.hist(groups, bins, color=colours, label=["right", "wrong"], log=True, rwidth=0.9)
    axes.set(xlabel="votes for the winning answer", ylabel="test commands")
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.legend()
    return figure


def pool_table(recorded: Recorded, constant: bool = False) -> pd.DataFrame:
    """The `recorded` mean, ensemble and best test accuracy in percent, and then the paper's.

    `constant` takes the pools that were trained at a constant rate.
    """
    rows = []
    for task in conditions.TASKS:
        votes = recorded.votes(task + conditions.CONSTANT * constant)
        accuracy = votes.sample.accuracy
        ours = 100 * np.array([accuracy[:, -1].mean(), votes.ensemble[-1], accuracy.max()])
        rows.append([len(accuracy), *(f"{value:.1f}" for value in (*ours, *paper.POOLS[task]))])
    names = ("mean", "ensemble", "best")
    columns = [("ours", name) for name in ("seeds", *names)]
    columns += [("paper, 100 seeds", name) for name in names]
    return pd.DataFrame(rows, list(conditions.TASKS), pd.MultiIndex.from_tuples(columns))


def vote_table(votes: Votes, right: bool, top: int = 6) -> pd.DataFrame:
    """The `top` winners with most `votes`, the median and the last: `right` ones, or wrong."""
    rows = [row for row in votes.most_voted() if votes.right[row] == right]
    shown = list(dict.fromkeys(rows[:top] + rows[len(rows) // 2 :][:1] + rows[-1:]))
    table = [
        (votes.counts[row], votes.commands[row], brief(votes.winners[row].split())) for row in shown
    ]
    ranks = pd.Index([f"{rows.index(row) + 1:,}" for row in shown])
    frame = pd.DataFrame(table, ranks, ["votes", "command", "winning answer"])
    return frame.rename_axis(columns="rank")
