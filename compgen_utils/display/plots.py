"""The plots that the chapters share.

Each takes `panels`, a dictionary from a panel's title to its data, and returns a figure for `show`.
A single panel may have the title "". Further keywords go to `grid`, which lays the panels out.

    plots.strips({"jump": {"luong": [0.1, 0.3]}, "length": {"luong": [0.1, 0.2]}}, xlim=(0, 1))

A panel, a row or a curve that is named after a model gets that model's title and colour. `colours`
overrules this, with a model's name or a matplotlib colour for each row or curve.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import cycle
from textwrap import fill
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from compgen_utils.analysis.statistics import sem
from compgen_utils.display.style import BLUE, INK, NAMES, PALETTE, colour_of

Rows = Mapping[str, ArrayLike]  # under each name, a value for each seed
Curve = Mapping[Any, ArrayLike]  # at each x, one value or a value for each seed

_BARS = {"sem": "our mean ± SEM", "mean": "our mean", "median": "our median"}
_MOST_MARKED = 12  # a line of single values with more points than this is drawn without them


def grid(
    titles: Collection[str],
    height: float = 3,
    *,
    width: float | None = None,
    columns: int = 4,
    sharex: bool = False,
    sharey: bool = True,
    title_as: Literal["title", "xlabel", "ylabel"] = "title",
    **settings: Any,
) -> tuple[Figure, list[Axes]]:
    """A figure with an empty panel for each of `titles`, and at most `columns` panels in a row.

    A row is `height` inches high, and the figure `width` inches wide. `sharex` and `sharey` give
    the panels one scale. `title_as` can write each title as the label of an axis. `settings`, such
    as `xlabel`, `ylim` and `xscale`, go to every panel's `Axes.set`.
    """
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    size = (width or (7 if columns < 3 else 8), rows * height)
    figure, cells = plt.subplots(
        rows, columns, figsize=size, sharex=sharex, sharey=sharey, squeeze=False
    )
    figure.set_layout_engine("constrained", wspace=0.06, hspace=0.08)
    panels = list(cells.flat)
    for spare in panels[len(titles) :]:
        spare.remove()
    if len(titles) > 1:  # write each label once, for the whole figure
        if "xlabel" in settings:
            figure.supxlabel(settings.pop("xlabel"), fontsize=10)
        if "ylabel" in settings:
            figure.supylabel(settings.pop("ylabel"), fontsize=10)
    for axes, title in zip(panels, titles, strict=False):
        axes.set(**{title_as: NAMES.get(title, title)}, **settings)
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() == "log":
                axis.set_major_formatter("{x:g}")
    return figure, panels[: len(titles)]


def legend(figure: Figure) -> None:
    """Put one legend above `figure`, for all that has a label. It replaces any earlier one."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legends.clear()
    if len(entries) > 1:
        figure.legend(entries.values(), list(entries), loc="outside upper center", ncols=4)


def strips(
    panels: Mapping[str, Rows],
    colours: Sequence[str] | None = None,
    bar: Literal["sem", "mean", "median"] = "sem",
    published: Mapping[tuple[str, str], float] | None = None,
    percent: bool = True,
    **layout: Any,
) -> Figure:
    """A row of points for each name, with a point for each seed and a bar at their centre.

    `bar` is the mean with its standard error, the mean alone, or the median. `published` adds a
    diamond at a paper's figure, for any (title, name). `percent` writes fractions as percentages.
    """
    margin = 0.8 if len(panels) == 1 else 1.05  # inches, for the axis and any title
    figure, all_axes = grid(panels, margin + 0.36 * max(map(len, panels.values())), **layout)
    for axes, (title, rows) in zip(all_axes, panels.items(), strict=True):
        names = _names(panels) if layout.get("sharey", True) else list(rows)
        colour = _colours(_names(panels), colours, others=[colour_of(title, BLUE)])
        for name, scores in rows.items():
            row, values = names.index(name), np.asarray(scores)
            places = row + _jitter(len(values))
            axes.scatter(values, places, 14, colour[name], alpha=0.8, lw=0, label="our seeds")
            centre = np.median(values) if bar == "median" else values.mean()
            error = sem(values) if bar == "sem" and len(values) > 1 else None
            mark: dict[str, Any] = {"marker": "|", "markersize": 12, "ls": "", "lw": 1.2}
            axes.errorbar(centre, row, xerr=error, color=INK, label=_BARS[bar], **mark)
            if published and (title, name) in published:
                axes.plot(published[title, name], row, "D", c=INK, mfc="none", label="the paper's")
        _name_rows(axes, names)
        if percent:
            _as_percent(axes.xaxis, 5 if len(panels) == 1 else 4)
    if published:
        legend(figure)
    return figure


def plot_strips(
    rows: Rows, models: Sequence[str] | None = None, label: str = "test accuracy"
) -> Figure:
    """For each name in `rows`, its seeds' scores with their mean and SEM.

    `models` gives the rows' colours, and `label` names the axis.

    >>> figure = cg.plot_strips({"Luong": run.accuracy[:, -1]}, models=["luong"])
    """
    colours = [colour_of(model, BLUE) for model in models or rows]
    return strips({"": rows}, colours, percent="accuracy" in label, xlabel=label)


def intervals(
    panels: Mapping[str, pd.DataFrame], groups: Mapping[str, str], **layout: Any
) -> Figure:
    """A point on a line, for each row of a table whose columns are value, low end and high end.

    `groups` gives each row's entry in the legend, and so its colour and marker.
    """
    names, kinds = list(groups), list(dict.fromkeys(groups.values()))
    figure, all_axes = grid(panels, 1.2 + 0.24 * len(names), **layout)
    for axes, table in zip(all_axes, panels.values(), strict=True):
        for name, value, low, high in table.itertuples():
            row, kind = names.index(name), kinds.index(groups[name])
            axes.hlines(row, low, high, PALETTE[kind], linewidth=1.3)
            axes.scatter(value, row, 24, PALETTE[kind], marker="oDs^"[kind], label=groups[name])
        _name_rows(axes, names)
    legend(figure)
    return figure


def curves(
    panels: Mapping[str, Mapping[str, Curve]],
    colours: Sequence[str] | None = None,
    each_seed: bool = False,
    dashed: Collection[str] = (),
    percent: bool = True,
    **layout: Any,
) -> Figure:
    """Named curves, with a point for each seed at each x and a line through their means.

    A curve maps each x to its seeds' values, as a table (seeds, x) does, or to a single value. If x
    is text, its places are evenly spaced. `each_seed` draws a line for each seed instead. So does
    `dashed`, for the curves that it names. `percent` writes fractions as percentages.
    """
    colour = _colours(_names(panels), colours, others=PALETTE)
    figure, all_axes = grid(panels, **layout)
    for axes, named in zip(all_axes, panels.values(), strict=True):
        for name, curve in named.items():
            x = list(curve)
            seeds = [np.atleast_1d(curve[place]) for place in x]
            style: dict[str, Any] = {"color": colour[name], "label": NAMES.get(name, name)}
            if name in dashed:
                axes.plot(x, seeds, "--", linewidth=1, **style)
            elif each_seed:
                axes.plot(x, seeds, marker="." if len(x) <= _MOST_MARKED else "", lw=1, **style)
            else:
                _draw_means(axes, x, seeds, **style)
        axes.grid(axis="y")
        if percent:
            _as_percent(axes.yaxis)
    legend(figure)
    return figure


def _draw_means(axes: Axes, x: list[Any], seeds: list[NDArray[Any]], **style: Any) -> None:
    counts = [len(values) for values in seeds]
    if max(counts) > 1 or len(x) <= _MOST_MARKED:
        opacity = 0.6 if max(counts) <= 10 else 0.25
        points = np.repeat(x, counts), np.concatenate(seeds)
        axes.scatter(*points, 16, style["color"], alpha=opacity, linewidths=0)
    axes.plot(x, [values.mean() for values in seeds], **style)


def boxes(steps: Sequence[int], accuracy: ArrayLike, lines: Rows, **layout: Any) -> Figure:
    """One panel of test `accuracy` (seeds, steps), with a box round the middle half of the seeds.

    `lines` are drawn over it, and each has a value at each of the `steps`.
    """
    figure, (axes,) = grid([""], 3.5, xlabel="step", **layout)
    scores, places = np.asarray(accuracy), np.arange(len(steps))
    axes.boxplot(scores, positions=places, widths=0.55, showfliers=False, medianprops={"c": INK})
    across = places + _jitter(len(scores))[:, None]
    axes.scatter(across, scores, 8, BLUE, alpha=0.55, linewidths=0, label="a seed's test accuracy")
    for (name, values), form, colour in zip(
        lines.items(), cycle(["s--", "o-"]), cycle(PALETTE[1:])
    ):
        axes.plot(places, values, form, color=colour, markersize=5, label=name)
    axes.set_xticks(places, [f"{step:,}" for step in steps])
    axes.grid(axis="y")
    _as_percent(axes.yaxis)
    legend(figure)
    return figure


def scatter(
    panels: Mapping[str, Iterable[ArrayLike]], percent: bool = False, **layout: Any
) -> Figure:
    """A cloud of points in each panel, from a pair (x, y). `percent` writes y as a percentage."""
    figure, all_axes = grid(panels, **layout)
    for axes, (title, (x, y)) in zip(all_axes, panels.items(), strict=True):
        axes.scatter(x, y, 6, colour_of(title, BLUE), alpha=0.4, linewidths=0)
        axes.grid()
        if percent:
            _as_percent(axes.yaxis)
    return figure


def heat_maps(
    panels: Mapping[str, pd.DataFrame],
    label: str = "attention",
    signed: bool = False,
    **layout: Any,
) -> Figure:
    """Tables of numbers from 0 to 1, as shades of blue. `label` names the colour bar.

    `signed` is for small tables from about -1 to 1, and writes each number in its cell.
    """
    most_rows = max(len(table) for table in panels.values())
    figure, all_axes = grid(panels, 1.6 + 0.22 * most_rows, sharey=False, **layout)
    shades, low, high = ("RdBu", -1.3, 1.3) if signed else ("Blues", 0, 1)
    for axes, table in zip(all_axes, panels.values(), strict=True):
        image = axes.imshow(table, cmap=shades, vmin=low, vmax=high, aspect="auto")
        axes.spines["bottom"].set_position(("data", len(table) - 0.5))  # the labels follow it
        axes.set_xticks(range(table.shape[1]), table.columns, parse_math=False)
        axes.set_yticks(range(len(table)), table.index, parse_math=False, fontsize=9)
        axes.set_ylim(most_rows - 0.5, -0.5)  # so that cells are equally high in every panel
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if signed:
            for (row, column), value in np.ndenumerate(table):
                text = f"{value:.2f}".replace("0.", ".") if abs(value) >= 0.005 else "0"
                ink = "white" if abs(value) > 0.7 else INK
                axes.text(column, row, text, ha="center", va="center", size=8, color=ink)
        else:
            plt.setp(axes.get_xticklabels(), rotation=60, ha="right", rotation_mode="anchor")
    figure.colorbar(image, ax=all_axes, label=label, aspect=25, pad=0.02)
    return figure


def tiles(
    panels: Mapping[str, pd.DataFrame],
    colours: Mapping[str, str],
    notes: Mapping[tuple[str, str], str] | None = None,
    **layout: Any,
) -> Figure:
    """Tables of categories, with a tile for each cell in the colour that `colours` gives it.

    Neighbouring rows or columns with the same label form a block, which is labelled once. `notes`
    has a text to write on any block, by the labels of its rows and its columns.
    """
    figure, all_axes = grid(panels, **layout)
    number = {category: place for place, category in enumerate(colours)}
    shades = ListedColormap(list(colours.values()))
    for axes, table in zip(all_axes, panels.values(), strict=True):
        numbers = table.map(number.__getitem__)
        axes.imshow(
            numbers, shades, vmin=0, vmax=len(colours) - 1, aspect="auto", interpolation="nearest"
        )
        across = _label_blocks(axes.xaxis, table.columns)
        down = _label_blocks(axes.yaxis, table.index)
        for (row, column), text in (notes or {}).items():
            ground = {"facecolor": "white", "linewidth": 0, "pad": 1.5}
            axes.text(
                across[column], down[row], text, ha="center", va="center", size=8, bbox=ground
            )
        axes.tick_params(which="both", length=0, labelsize=9)
        axes.spines[:].set_visible(False)
    used = {cell for table in panels.values() for cell in table.to_numpy().flat}
    keys = [Patch(color=colour, label=name) for name, colour in colours.items() if name in used]
    figure.legend(handles=keys, loc="outside upper center", ncols=3)
    return figure


def _label_blocks(axis: Axis, labels: pd.Index) -> dict[str, float]:
    """Label each run of equal `labels` at its middle, and return those middles."""
    starts = np.flatnonzero([True, *(labels[1:] != labels[:-1])])
    ends = np.append(starts[1:], len(labels))
    middles = (starts + ends - 1) / 2
    axis.set_ticks(middles, [fill(label, 12) for label in labels[starts]])
    axis.set_ticks(starts[1:] - 0.5, minor=True)
    axis.grid(which="minor", color="white", linewidth=1.2)
    axis.set_zorder(2)  # the white lines go over the tiles
    return dict(zip(labels[starts], middles, strict=True))


def _names(panels: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The names of the rows or curves in all the panels, once each."""
    return list(dict.fromkeys(name for named in panels.values() for name in named))


def _colours(
    names: Sequence[str], chosen: Sequence[str] | None, others: Sequence[str]
) -> dict[str, str]:
    """Each name's colour. Unless they are `chosen`, names that are no model's take the `others`."""
    if chosen:
        return {name: colour_of(each, each) for name, each in zip(names, chosen, strict=True)}
    return {name: colour_of(name, other) for name, other in zip(names, cycle(others))}


def _jitter(count: int) -> NDArray[np.float64]:
    """Small shifts that keep equal scores apart."""
    shifts = np.linspace(-0.2, 0.2, count) if count > 1 else np.zeros(count)
    return np.random.default_rng(0).permutation(shifts)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [NAMES.get(name, name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="x")


def _as_percent(axis: Axis, most_gaps: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(most_gaps, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%".replace("-", "−"))
