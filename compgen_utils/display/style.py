"""The look of every figure: one name and one colour for each model, throughout the book."""

from collections.abc import Sequence

from compgen_utils.seq2seq.custom.family import CUSTOM
from compgen_utils.seq2seq.families import LOOKS

NAMES = {model: look.title for model, look in LOOKS.items()}
NLI_LOOKS = {  # each one's name and colour
    "dam": ("DAM", "#d55e00"),
    "s-dam": ("S-DAM", "#0072b2"),
    "dam-symmetrised": ("DAM, averaged at test time", "#56b4e9"),
    "dam-reversed": ("DAM + reversed contradictions", "#e69f00"),
    "dam-both-ways": ("DAM + all pairs reversed", "#cc79a7"),
    "hypothesis-only": ("Hypothesis only", "#8a8a8a"),
}
COLOURS = {model: look.colour for model, look in LOOKS.items()}
COLOURS |= {model: colour for model, (_, colour) in NLI_LOOKS.items()}
OTHER_COLOUR = COLOURS[CUSTOM]  # for any model of a reader's own
TRAIN_COLOUR = "#c3c8d0"
TEST_COLOUR = "#882255"  # much darker than TRAIN_COLOUR, so hue is never needed
INK = "#222832"
_CYCLE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8a8a")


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
