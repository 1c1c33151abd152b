"""Chapter 8's figures and tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from compgen_utils.display.figures import show_table as show_table  # released under this name too
from compgen_utils.display.scores import mean_sem
from compgen_utils.display.strips import draw_strips
from compgen_utils.display.style import INK, NLI_LOOKS, OTHER_COLOUR
from compgen_utils.nli.classifier import Alignment
from compgen_utils.nli.measures import Answers
from compgen_utils.nli.pairs import tokenise
from compgen_utils.studies.nli.results import EXAMPLES, PAPER, NliResults

MODELS = NLI_LOOKS
MEASURES = {
    "whole": "whole test set",
    "contradictions": "contradictions",
    "reversed": "reversed contradictions",
    "false_alarms": "false alarms",
    "reversed_false_alarms": "reversed false alarms",
    "flips": "flips",
}
_TABLE_2 = ("whole", "contradictions", "reversed")


def _look(model: str) -> tuple[str, str]:
    return MODELS.get(model, (model, OTHER_COLOUR))


def live_table(answers: Mapping[str, Sequence[Answers]]) -> pd.DataFrame:
    """Table 2's rows and the flips, as mean ± SEM in percent, from each model's `answers`."""
    return pd.DataFrame(
        {
            _look(model)[0]: {
                MEASURES[measure]: mean_sem([each.scores()[measure] for each in seeds])
                for measure in (*_TABLE_2, "flips")
            }
            for model, seeds in answers.items()
        }
    )


def table_2(results: NliResults) -> pd.DataFrame:
    """Our `results` beside the paper's, in percent."""
    columns = {}
    for model in PAPER:
        columns["ours", _look(model)[0]] = [mean_sem(results.scores(model, m)) for m in _TABLE_2]
    for model, row in PAPER.items():
        columns["the paper's", _look(model)[0]] = [f"{100 * row[m]:.2f}" for m in _TABLE_2]
    return pd.DataFrame(columns, [MEASURES[measure] for measure in _TABLE_2])


def score_table(
    results: NliResults, models: Sequence[str], rows: Mapping[str, tuple[str, str]]
) -> pd.DataFrame:
    """A column for each of `models`, from `results`.

    `rows` maps a row's label to a measure and a test, as in `scores`.
    """
    return pd.DataFrame(
        {
            _look(model)[0]: [mean_sem(results.scores(model, *row)) for row in rows.values()]
            for model in models
        },
        list(rows),
    )


def recorded_alignment(results: NliResults, example: int, seed: int = 0) -> Alignment:
    """Where one `seed` in `results` attends, on the pair at index `example` of `EXAMPLES`."""
    premise, hypothesis = (["NULL", *tokenise(sentence)] for sentence in EXAMPLES[example][:2])
    return Alignment(premise, hypothesis, results.alignments(example)[seed].astype(np.float32))


def plot_alignments(alignments: Sequence[Alignment]) -> Figure:
    """A heat map for each of `alignments`, with a row for each word of the hypothesis."""
    widths = [len(each.premise) + 2 for each in alignments]
    height = max(len(each.hypothesis) for each in alignments)
    size = (min(1.2 + 0.29 * sum(widths), 12), min(1.2 + 0.29 * height, 9))
    figure, panels = plt.subplots(1, len(widths), figsize=size, width_ratios=widths, squeeze=False)
    for axes, (premise, hypothesis, weights) in zip(panels[0], alignments, strict=True):
        image = axes.imshow(weights, cmap="Blues", vmin=0, vmax=1)
        for axis, words in ((axes.xaxis, premise), (axes.yaxis, hypothesis)):
            axis.set_ticks(range(len(words)), [word[:20] for word in words], parse_math=False)
        plt.setp(axes.get_xticklabels(), rotation=50, ha="right", rotation_mode="anchor")
        axes.set(xlabel="premise", ylabel="hypothesis")
        axes.tick_params(length=0)
    figure.colorbar(image, ax=panels, label="attention", shrink=0.8, ticks=[0, 0.5, 1])
    return figure


def plot_both_ways(probabilities: Mapping[str, ArrayLike]) -> Figure:
    """A point a pair. `probabilities` has each model's p(contradiction) as (2 orders, pairs)."""
    count = len(probabilities)
    figure, panels = plt.subplots(
        1, count, figsize=(min(3.3 * count, 8.4), 3.3), sharey=True, squeeze=False
    )
    for axes, (model, values) in zip(panels[0], probabilities.items(), strict=True):
        (name, colour), (forwards, backwards) = _look(model), np.asarray(values)
        axes.scatter(forwards, backwards, 5, colour, alpha=0.3, linewidths=0)
        axes.axhline(0.5, color=INK, lw=0.6, ls=":")
        axes.axvline(0.5, color=INK, lw=0.6, ls=":")
        axes.set(title=name, xlabel="p(contradiction) forwards", aspect="equal")
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    panels[0, 0].set_ylabel("p(contradiction) backwards")
    return figure


def plot_reversal(results: NliResults) -> Figure:
    """A line for each seed in `results`, from its accuracy on contradictions to that reversed."""
    figure, panels = plt.subplots(1, 2, figsize=(6.6, 3.3), sharey=True)
    for axes, (model, theirs) in zip(panels, PAPER.items(), strict=True):
        name, colour = _look(model)
        ours = np.stack([results.scores(model, measure) for measure in _TABLE_2[1:]])
        axes.plot(ours, "o-", color=colour, lw=1, markersize=3.5, alpha=0.7)
        axes.plot([theirs[m] for m in _TABLE_2[1:]], "D--", color=INK, lw=1, markerfacecolor="w")
        axes.set_xticks([0, 1], ["as written", "reversed"])
        axes.set(title=name, xlim=(-0.3, 1.3), xlabel="contradictions")
        axes.grid(axis="y")
    panels[0].set_ylabel("accuracy")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panels[0].locator_params(axis="y", steps=[1, 2, 5, 10])
    handles = [panels[0].lines[0], panels[0].lines[-1]]
    figure.legend(handles, ["one of our seeds", "the paper's"], loc="outside upper center", ncols=2)
    return figure


def plot_measures(results: NliResults, models: Sequence[str], measures: Sequence[str]) -> Figure:
    """A panel for each of `measures` and a row for each of `models`, of the seeds in `results`."""
    rows = -(-len(measures) // 2)
    size = (7.6, rows * (0.7 + 0.32 * len(models)))
    figure, panels = plt.subplots(
        rows, 2, figsize=size, sharey=True, squeeze=False, gridspec_kw={"hspace": 0.08}
    )
    names, colours = zip(*map(_look, models), strict=True)
    for axes, measure in zip(panels.flat, measures, strict=False):
        scores = [results.scores(model, measure) for model in models]
        draw_strips(axes, zip(names, scores, colours, strict=True))
        axes.set_title(MEASURES[measure])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
    return figure
