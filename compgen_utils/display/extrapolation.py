"""Chapter 7's figures: a training manifold, equivalent kernels and the planets."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from compgen_utils.display.strips import draw_strips
from compgen_utils.display.style import INK, OTHER_COLOUR, TEST_COLOUR
from compgen_utils.extrapolation import orbits
from compgen_utils.extrapolation.fits import Curve, Floats
from compgen_utils.extrapolation.kernels import QUERIES, Kernel
from compgen_utils.extrapolation.manifold import BANDWIDTHS, Arc, slope

_COLOURS = {
    "smoother": "#8a8a8a",
    "spline": "#56b4e9",
    "random forest": "#e69f00",
    "sigmoid network": "#cc79a7",
    "polynomial": "#d55e00",
    "plane": "#0072b2",
    "power law": "#0072b2",
    "exponential": "#5b4a42",
}
_WAYS = {"along": "#0072b2", "across": TEST_COLOUR}
# In points from each body, to keep its name clear of the curves and of its neighbour's name.
_NAME_OFFSETS = {"Saturn": (-24, 20), "Uranus": (-2, 16)}


def colour(model: str) -> str:
    return _COLOURS.get(model, OTHER_COLOUR)


def _plane_grid() -> Floats:
    """(rows, columns, 2) points that cover the arc and its surroundings."""
    return np.stack(np.meshgrid(*[np.linspace(-1.8, 1.8, 90)] * 2), axis=-1)


def plot_manifold(arc: Arc, x: Floats) -> Figure:
    """The training points `x` over the rule's contours, with steps along and across `arc`."""
    figure, axes = plt.subplots(figsize=(5.6, 3.6))
    grid = _plane_grid()
    rule = slope(grid.reshape(-1, 2)).reshape(grid.shape[:2])
    contours = axes.contour(
        *grid.transpose(2, 0, 1), rule, range(-3, 4), colors="#aab0bb", linewidths=0.7
    )
    axes.clabel(contours, colors="#6b7280", manual=[(y / 2, y / 2) for y in contours.levels])
    axes.plot(*x.T, ".", color=INK, label="training points")
    shares = np.array([1, 3, 5]) / 6
    outwards = arc.at(shares)
    steps = {"along": outwards[:, ::-1] * [-1, 1], "across": outwards}
    for name, shade in _WAYS.items():
        arrows = (*outwards.T, *(arc.distance * steps[name]).T)
        axes.quiver(*arrows, color=shade, scale=1, scale_units="xy", width=0.012, zorder=3)
        axes.plot([], [], color=shade, label=f"a step {name}")
    axes.set(aspect="equal", xlabel="$u$", ylabel="$v$")
    figure.legend(loc="outside right center")
    return figure


def plot_error_maps(curves: Mapping[str, Curve], x: Floats) -> Figure:
    """How far each of `curves` is from the linear rule, around the training points `x`."""
    size = (1.75 * len(curves) + 0.6, 2.4)
    figure, panels = plt.subplots(1, len(curves), figsize=size, sharey=True, squeeze=False)
    grid = _plane_grid()
    points = grid.reshape(-1, 2)
    for axes, (name, curve) in zip(panels[0], curves.items(), strict=True):
        miss = np.abs(curve(points) - slope(points)).reshape(grid.shape[:2])
        image = axes.pcolormesh(*grid.transpose(2, 0, 1), miss, cmap="RdPu", vmin=0, vmax=1)
        axes.plot(*x.T, ".", color=INK, markersize=2.5)
        axes.set(aspect="equal", title=name, xlabel="$u$", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    panels[0, 0].set_ylabel("$v$")
    figure.colorbar(image, ax=panels, label="error", shrink=0.6, extend="max")
    return figure


def plot_bandwidths(
    smoother: Callable[[Floats, Floats, float], Curve], arc: Arc, seeds: list[int]
) -> Figure:
    """The error of `smoother(x, y, bandwidth)` along and across `arc`, for each of `seeds`."""
    figure, axes = plt.subplots(figsize=(7, 2.8))
    samples = [arc.sample(seed) for seed in seeds]
    found = [[arc.errors(smoother(x, y, width)) for x, y in samples] for width in BANDWIDTHS]
    for way, shade in _WAYS.items():
        values = [[errors[way] for errors in row] for row in found]
        axes.plot(BANDWIDTHS, values, color=shade, linewidth=1)[0].set_label(f"{way} the arc")
    axes.set(xscale="log", xlabel="bandwidth", ylabel="root mean squared error", ylim=(0, None))
    axes.legend()
    return figure


def plot_kernels(kernels: Mapping[str, Kernel], x: Floats, y: Floats, query: float) -> Figure:
    """Each of `kernels`, fitted to `x` and `y`, over the weight of each point at `query`."""
    size = (1.85 * len(kernels) + 0.4, 3.6)
    figure, panels = plt.subplots(2, len(kernels), figsize=size, sharex=True, squeeze=False)
    at = int(np.abs(QUERIES - query).argmin())
    for (above, below), (name, kernel) in zip(panels.T, kernels.items(), strict=True):
        above.plot(x, y, ".", color=INK, markersize=3)
        above.plot(QUERIES, kernel.prediction, color=colour(name))
        above.set(title=name, ylim=(-2.5, 2.5))
        below.vlines(x, 0, kernel.weights[at], color=colour(name), linewidth=1.3)
        below.axhline(0, color=INK, linewidth=0.5)
        below.set(xlabel="$x$", xticks=[0, 0.5, 1])
        for axes in (above, below):
            axes.axvline(QUERIES[at], color=INK, linestyle=":", linewidth=1)
    panels[0, 0].set_ylabel("$y$")
    panels[1, 0].set_ylabel("weight")
    return figure


def plot_seeds(panels: Mapping[str, Mapping[str, Floats]]) -> Figure:
    """For each axis label in `panels`, a row of seeds for each model, with their mean."""
    size = (7.2, 1 + 0.36 * max(map(len, panels.values())))
    figure, grid = plt.subplots(
        1, len(panels), figsize=size, sharex=True, sharey=True, squeeze=False
    )
    for axes, (label, rows) in zip(grid[0], panels.items(), strict=True):
        draw_strips(axes, [(name, values, colour(name)) for name, values in rows.items()])
        axes.set_xlabel(label)
    return figure


def plot_orbits(curves: Mapping[str, Curve]) -> Figure:
    """`curves` fitted to the planets out to Saturn, and the bodies that they never saw."""
    figure, axes = plt.subplots(figsize=(7, 3.6))
    sizes = np.linspace(0.3, 32, 400)
    saturn = orbits.KNOWN["Saturn"]
    axes.axvspan(0, saturn.size, color="#f0f1f4")
    axes.text(saturn.size / 2, 178, "range of the\ntraining data", ha="center", va="top")
    for name, curve in curves.items():
        axes.plot(sizes, curve(sizes), color=colour(name), label=name)
    axes.plot(*orbits.planets(), "o", color=INK, markersize=4)
    for orbit in orbits.BEYOND.values():
        axes.plot(orbit.size, orbit.period, "o", color=INK, markerfacecolor="white")
    for name, orbit in ({"Saturn": saturn} | orbits.BEYOND).items():
        axes.annotate(
            name,
            (orbit.size, orbit.period),
            _NAME_OFFSETS.get(name, (-12, 6)),
            textcoords="offset points",
            ha="right",
            arrowprops={"arrowstyle": "-", "linewidth": 0.6, "relpos": (1, 0), "shrinkB": 4},
        )
    axes.set(xlim=(0, 32), ylim=(-20, 185), xlabel="size of orbit (AU)", ylabel="period (years)")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def orbit_table(curves: Mapping[str, Curve]) -> pd.DataFrame:
    """For each of `curves`: its worst miss on the six planets, and the unseen bodies' periods."""
    x, y = orbits.planets()
    sizes, periods = np.array([(each.size, each.period) for each in orbits.BEYOND.values()]).T
    rows = {"observed": ["", *(f"{years:,.1f}" for years in periods)]}
    for name, curve in curves.items():
        miss = np.abs(curve(x) - y).max()
        rows[name] = [f"{miss:.2f}", *(f"{years:,.1f}".replace("-", "−") for years in curve(sizes))]
    return pd.DataFrame(list(rows.values()), list(rows), ["training error", *orbits.BEYOND])
