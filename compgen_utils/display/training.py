"""Pictures of a live run: how it learned, and where it looks."""

import inspect
from collections.abc import Mapping
from textwrap import dedent, fill
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import Markdown
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from compgen_utils.display.style import COLOURS, NAMES, OTHER_COLOUR, brief, short
from compgen_utils.runs.run import Run
from compgen_utils.seq2seq.weights import Floats

Map = tuple[tuple[str, ...], tuple[str, ...], Floats]  # as `Run.translate` gives
_LOSS_POINTS = 60
_MOST_STEPS = 18  # of an attention map; a runaway answer has fifty


def source(code: Any) -> Markdown:
    """A function or class of the library, shown from its own file."""
    return Markdown(f"```python\n{dedent(inspect.getsource(code))}```")


def plot_learning(*runs: Run, own: Run | None = None) -> Figure:
    """The loss and both accuracies: a row for each of `runs`, and a line for each seed.

    `own` is drawn last, as the reader's.

    >>> figure = cg.plot_learning(run)
    """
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


def plot_attention(maps: Mapping[str, Map]) -> Figure:
    """A heat map for each title in `maps`, of a translation: words across, and steps down.

    >>> figure = cg.plot_attention({"seed 0": run.translate("jump twice")})
    """
    steps = min(_MOST_STEPS, max(len(attention) for _, _, attention in maps.values()))
    size = (0.9 + 2.0 * len(maps), 1.6 + 0.22 * steps)
    apart = {"wspace": 0.09}  # or a map's actions seem to label its neighbour's rows
    figure, panels = plt.subplots(1, len(maps), figsize=size, squeeze=False, gridspec_kw=apart)
    for axes, (title, (words, actions, attention)) in zip(panels[0], maps.items(), strict=True):
        said = [*map(short, actions), "(end)"][: len(attention)]
        if len(said) > steps:
            said[steps - 1 :] = [f"+{len(said) - steps + 1} more"]
        image = axes.imshow(attention[:steps], vmin=0, vmax=1, cmap="Blues", aspect="auto")
        axes.set_xticks(range(len(words)), words, rotation=60, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(said)), said, fontsize=8)
        axes.set_ylim(steps - 0.5, -0.5)
        axes.set_title(fill(title, 22), fontsize=9.5)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    figure.supxlabel("word attended to", fontsize=10)
    panels[0, 0].set_ylabel("action written")
    figure.colorbar(image, ax=panels, label="attention", aspect=25, pad=0.02)
    return figure


def right_and_wrong(run: Run, seed: int | None = None, count: int = 2) -> dict[str, Map]:
    """Maps of up to `count` right and `count` wrong short test answers, by a `seed` of `run`."""
    found: dict[str, Map] = {}
    pairs = list(zip(run.split.test, run.predictions(seed), strict=True))
    shuffled = [pairs[row] for row in np.random.default_rng(0).permutation(len(pairs))]
    shuffled.sort(key=lambda pair: len(pair[0].actions) > 8)
    for verdict, wanted in (("right", True), ("wrong", False)):
        commands = [truth.command for truth, answer in shuffled if (truth == answer) == wanted]
        for command in commands[:count]:
            found[f"{verdict}: {' '.join(command)}"] = run.translate(command, seed)
    return found


def answer_table(command: str, *runs: Run) -> pd.DataFrame:
    """What each seed of each of `runs` answers to `command`."""
    columns = {}
    for run in runs:
        answers = {seed: run.translate(command, seed).actions for seed in run.seeds}
        columns[NAMES[run.config.model]] = {seed: brief(a) for seed, a in answers.items()}
    return pd.DataFrame(columns).rename_axis(columns="seed")
