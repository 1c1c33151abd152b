"""The book's look: one name and one colour for each model, and how results are written."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from compgen_utils.analysis.statistics import sem
from compgen_utils.seq2seq.custom import CUSTOM
from compgen_utils.seq2seq.families import LOOKS

# Each model's title and colour. Models that never share a figure may share a colour.
_LOOKS: dict[str, tuple[str, str]] = {
    **LOOKS,
    # Even and odd numbers
    "SLP": ("SLP", "#8a8a8a"),
    "MLP": ("MLP", "#5b4a42"),
    "FLIP": ("FLIP", "#e69f00"),
    "ORTHO": ("ORTHO", "#56b4e9"),
    "CONV": ("CONV", "#d55e00"),
    "PROJ": ("PROJ", "#0072b2"),
    "PROJ-MLP": ("PROJ-MLP", "#cc79a7"),
    # Fitted curves
    "smoother": ("smoother", "#8a8a8a"),
    "spline": ("spline", "#56b4e9"),
    "random forest": ("random forest", "#e69f00"),
    "sigmoid network": ("sigmoid network", "#cc79a7"),
    "polynomial": ("polynomial", "#d55e00"),
    "plane": ("plane", "#0072b2"),
    "power law": ("power law", "#0072b2"),
    "exponential": ("exponential", "#5b4a42"),
    # Natural language inference
    "dam": ("DAM", "#d55e00"),
    "s-dam": ("S-DAM", "#0072b2"),
    "dam-symmetrised": ("DAM, averaged at test time", "#56b4e9"),
    "dam-reversed": ("DAM + reversed contradictions", "#e69f00"),
    "dam-both-ways": ("DAM + all pairs reversed", "#cc79a7"),
    "hypothesis-only": ("Hypothesis only", "#8a8a8a"),
    # Word vectors
    "linear": ("Linear", "#0072b2"),
    "broken-stick": ("Broken stick", "#d55e00"),
}
NAMES = {model: title for model, (title, _) in _LOOKS.items()}
COLOURS = {model: colour for model, (_, colour) in _LOOKS.items()}
_COLOURS_BY_TITLE = dict(_LOOKS.values())

OTHER_COLOUR = COLOURS[CUSTOM]  # for any model of a reader's own
TRAIN_COLOUR = "#c3c8d0"
TEST_COLOUR = "#882255"  # much darker than TRAIN_COLOUR, so hue is never needed
INK = "#222832"
BLUE = "#0072b2"
PALETTE = (BLUE, TEST_COLOUR, OTHER_COLOUR, "#e69f00")  # for curves that are not models
_CYCLE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8a8a")


def colour_of(model: str, default: str = OTHER_COLOUR) -> str:
    """The colour of the `model` with this name or title. A variant, "MLP + L2", has its model's."""
    known = _COLOURS_BY_TITLE | COLOURS
    return known.get(model) or known.get(model.partition(" + ")[0], default)


def mean_sem(scores: ArrayLike) -> str:
    """The mean of `scores` and its standard error, in percent.

    >>> cg.mean_sem([0.1, 0.3])
    '20.0 ± 10.0'
    """
    values = 100 * np.asarray(scores)
    return f"{values.mean():.1f}" + (f" ± {sem(values):.1f}" if len(values) > 1 else "")


def short(action: str) -> str:
    """An `action` as the paper writes it: LTURN for I_TURN_LEFT, JUMP for I_JUMP."""
    return {"I_TURN_LEFT": "LTURN", "I_TURN_RIGHT": "RTURN"}.get(action, action.removeprefix("I_"))


def brief(actions: Sequence[str], most: int = 7) -> str:
    """`actions` in short names for a table's cell, cut off after about `most`.

    >>> cg.brief(cg.interpret("jump left"))
    'LTURN JUMP'
    """
    rest = f" … ({len(actions)} in all)" if len(actions) > most else ""
    return " ".join(map(short, actions[:most])) + rest or "(nothing)"


def use_style() -> None:
    """Give the figures drawn from now on the book's look."""
    # Imported here so that tables and explorers can take the colours without loading matplotlib.
    from matplotlib import rcsetup, style

    style.use(
        {
            # A figure brings its own white ground, so one image reads in light and dark themes.
            "figure.facecolor": "white",
            "axes.facecolor": "white",
            "figure.figsize": (7.0, 3.2),
            "figure.constrained_layout.use": True,
            "font.size": 10,
            "text.color": INK,
            "axes.labelcolor": INK,
            "axes.edgecolor": "#6b7280",
            "axes.titlesize": 10.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": rcsetup.cycler(color=_CYCLE),
            "axes.axisbelow": True,
            "xtick.color": INK,
            "ytick.color": INK,
            "grid.color": "#e5e7eb",
            "legend.frameon": False,
            "lines.linewidth": 1.8,
        }
    )
