"""The networks as boxes and arrows. Each is narrow enough to read on a phone."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from compgen_utils.display.style import INK

_WIDTH = 4.5  # inches
_BLUE, _ORANGE, _GREEN, _GREY = "#cfe5f5", "#fbdfb8", "#c9ecdf", "#eceef1"
_READ = "#b34700"  # what attention reads, or whatever else a diagram is about


class _Sheet:
    """Places are in inches from the top left corner."""

    def __init__(self, height: float) -> None:
        self.figure = plt.figure(figsize=(_WIDTH, height), layout="none")
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
        self.axes.set_axis_off()

    def box(self, x: float, y: float, text: str, fill: str = "none", **style: Any) -> Text:
        edge = "none" if fill == "none" else "#6b7280"
        frame = {"boxstyle": "round,pad=0.35", "facecolor": fill, "edgecolor": edge, "lw": 0.8}
        return self.axes.text(x, y, text, ha="center", va="center", bbox=frame, **style)

    def note(self, x: float, y: float, text: str, colour: str = INK) -> None:
        self.box(x, y, text, color=colour, size=9, style="italic")

    def join(self, *boxes: Text, colour: str = INK, width: float = 1, both: bool = False) -> None:
        """An arrow from each box to the next."""
        style = {"arrowstyle": "<|-|>" if both else "-|>", "color": colour, "lw": width}
        style |= {"shrinkA": 0, "shrinkB": 1, "mutation_scale": 9}
        for a, b in pairwise(boxes):
            ends = {"patchA": a.get_bbox_patch(), "patchB": b.get_bbox_patch()}
            arrow = self.axes.annotate(
                "", b.get_position(), a.get_position(), arrowprops=style | ends
            )
            arrow.set_zorder(4)  # after the boxes, whose outlines are known once they are drawn


def _encoder(sheet: _Sheet, xs: list[float], y: float, both: bool) -> list[list[Text]]:
    """For each word of the command: the word, its embedding and its state, from the bottom up."""
    columns = []
    for j, (x, word) in enumerate(zip(xs, ("walk", "left", "twice"), strict=True), start=1):
        parts = [(word, "none"), (f"$e_{j}$", _GREY), (f"$h_{j}$", _BLUE)]
        columns.append([sheet.box(x, y - 0.55 * up, *part) for up, part in enumerate(parts)])
        sheet.join(*columns[-1])
    sheet.join(*(column[-1] for column in columns), both=both)
    return columns


def encoder_decoder() -> Figure:
    """An encoder that hands its last state to a decoder."""
    sheet = _Sheet(2.3)
    states = [_encoder(sheet, [0.3, 0.9, 1.5], 1.9, both=False)[-1][-1]]
    written = ["start", "LTURN", "WALK", "LTURN"]
    for i, x in enumerate((2.5, 3.25, 4.0), start=1):
        states.append(sheet.box(x, 0.8, f"$s_{i}$", _ORANGE))
        sheet.join(sheet.box(x, 1.5, written[i - 1]), states[-1], sheet.box(x, 0.2, written[i]))
    sheet.join(*states[:2], colour=_READ, width=2.2)
    sheet.join(*states[1:], sheet.box(4.47, 0.8, "…"))
    sheet.note(1.95, 0.5, "the only link", _READ)
    sheet.note(0.9, 2.2, "encoder")
    sheet.note(3.25, 1.95, "decoder: each action\nis its next input")
    return sheet.figure


def attention(pointer: bool = False) -> Figure:
    """One step of the decoder. With `pointer`, it reads embeddings and not states."""
    sheet, xs, weights = _Sheet(3.6), [0.35, 1.3, 2.25], (0.1, 0.8, 0.1)
    columns = _encoder(sheet, xs, 3.4, both=True)
    context, query = (
        sheet.box(1.3, 0.7, "context $c_i$", _GREEN),
        sheet.box(3.7, 1.5, "$s_i$", _ORANGE),
    )
    shares = []
    for x, column, weight in zip(xs, columns, weights, strict=True):
        shares.append(sheet.box(x, 1.5, f"× {weight}", "white"))
        style = {"arrowstyle": "-|>", "color": _READ, "lw": 1 + 2 * weight, "shrinkA": 11}
        style |= {"shrinkB": 11, "connectionstyle": f"arc3,rad={0.45 * pointer}"}
        value = column[1 if pointer else 2].get_position()
        sheet.axes.annotate("", (x, 1.5), value, arrowprops=style)
        sheet.join(shares[-1], context, colour=_READ, width=1 + 2 * weight)
    sheet.join(query, shares[-1])
    merged = sheet.box(3.7, 0.7, r"$\tilde s_i$", _ORANGE)
    sheet.join(context, merged, colour=_READ, width=2)
    sheet.join(sheet.box(3.7, 2.4, "previous action\nand $\\tilde s_{i-1}$"), query, merged)
    sheet.join(merged, sheet.box(3.7, 0.12, "LTURN"))
    sheet.note(3.02, 1.2, "weights from\n$s_i$ and each $h_j$")
    sheet.note(3.6, 3.15, f"values: the {'embeddings' if pointer else 'states'}", _READ)
    return sheet.figure


def even_odd() -> Figure:
    """Each model's weights from five input digits to five outputs. One label is one weight."""
    figure, panels = plt.subplots(2, 3, figsize=(_WIDTH + 0.3, 4.1))
    across, down = np.meshgrid(range(5), range(5))
    drawn = {
        "SLP\nlast row unused": np.where(down < 4, 1, 3),
        "FLIP\nlast input always on": np.ones((5, 5)),
        "ORTHO\nlast row is forced": np.where(down < 4, 1, 2),
        "CONV\nrows share a filter": np.where(abs(across - down) > 2, 0, np.where(down < 4, 1, 2)),
        "PROJ\none weight": np.pad([[1.0]], 2, constant_values=np.nan),
    }
    colours = ListedColormap(["white", "#7db8e0", "#e69f00", "#4b5563"])
    for axes, (title, kinds) in zip(panels.flat, drawn.items(), strict=False):
        axes.pcolormesh(kinds, cmap=colours, vmin=-0.5, vmax=3.5, edgecolors="white", lw=1.5)
        axes.set(aspect="equal", ylim=(5, 0))
        axes.set_title(title, size=9.5)
    for row, column in np.argwhere(abs(across - down) <= 2):
        panels[1, 0].text(
            column + 0.5, row + 0.55, "abcde"[row - column + 2], ha="center", va="center"
        )
    panels[1, 1].text(2.5, 1.1, "digits → number", ha="center", size=9)
    keys = [Rectangle((0, 0), 1, 1, color=colours(kind)) for kind in (1, 2, 3)]
    names = ["learned from\nthe data", "tied to weights\nthat are learned", "never learned"]
    panels[1, 2].legend(keys, names, loc="center", fontsize=9, handlelength=1, labelspacing=1)
    for axes in panels.flat:
        axes.set_axis_off()
    return figure


def dam() -> Figure:
    """The decomposable attention model, from two sentences to its head."""
    sheet = _Sheet(3.9)
    scores = sheet.box(2.25, 2.85, r"attend: $e_{ij} = F(p_i) \cdot F(h_j)$", _GREEN)
    head = sheet.box(2.25, 0.75, "head", _ORANGE)
    for x, name, words, compared in (
        (1.0, "p", "premise\na red coat", r"$G(p_i; \beta_i)$"),
        (3.5, "h", "hypothesis\na blue coat", r"$G(h_j; \alpha_j)$"),
    ):
        compare = sheet.box(x, 2.1, f"compare: {compared}", _BLUE)
        total = sheet.box(x, 1.4, rf"aggregate: $\mathbf{{v}}_{name}$", _BLUE)
        sheet.join(sheet.box(x, 3.6, words), scores, compare, total, head)
    sheet.join(head, sheet.box(2.25, 0.15, "contradiction, entailment or neutral"))
    sheet.note(2.25, 1.75, "the same $G$")
    return sheet.figure


def symmetric_head() -> Figure:
    """S-DAM's head, which reads the two sentences in both orders."""
    sheet = _Sheet(2.7)
    total, layers = sheet.box(1.3, 0.95, "+", _GREEN), []
    for x, first, second in ((1.3, "h", "p"), (3.2, "p", "h")):
        layers.append(sheet.box(x, 1.7, "$t$", _ORANGE))
        sheet.join(sheet.box(x, 2.4, rf"$\mathbf{{v}}_{first}; \mathbf{{v}}_{second}$"), layers[-1])
        sheet.join(layers[-1], total, colour=_READ, width=1.8)
    sheet.join(total, sheet.box(1.3, 0.2, "contradiction or not?", _GREY), colour=_READ, width=1.8)
    sheet.join(layers[-1], sheet.box(3.2, 0.2, "entailment or neutral?", _GREY))
    sheet.note(2.25, 1.75, "the same weights")
    sheet.note(0.55, 0.95, "both orders", _READ)
    sheet.note(3.75, 0.95, "one order")
    return sheet.figure


def cbow() -> Figure:
    """CBOW, from a context's words to the scores of candidates for its gap."""
    sheet = _Sheet(3.0)
    mean = sheet.box(2.25, 1.55, "their mean, $x$", _GREEN)
    for x, word in zip((0.5, 1.35, 3.15, 4.0), ("the", "cat", "on", "the"), strict=True):
        sheet.join(sheet.box(x, 2.85, word), sheet.box(x, 2.3, "vector", _BLUE), mean)
    sheet.box(2.25, 2.85, "(sat)", color=_READ)
    for x, word in ((0.9, "sat"), (2.25, "piano"), (3.6, "of")):
        score = sheet.box(x, 0.8, rf"$m_\mathrm{{{word}}} \cdot x$", _ORANGE)
        aim = "true word:\nraise" if word == "sat" else "negative:\nlower"
        sheet.join(mean, score, sheet.box(x, 0.15, aim, color=_READ if word == "sat" else INK))
    return sheet.figure


def two_streams() -> Figure:
    """Roles decide where to attend, and meanings what is said."""
    sheet = _Sheet(3.3)
    words, mixed = (
        sheet.box(2.25, 3.15, "jump left twice"),
        sheet.box(2.25, 0.7, "weighted sum", _GREY),
    )
    roles = sheet.box(1.1, 2.5, "roles\n(verb) (side) twice", _BLUE)
    layers = sheet.box(1.1, 1.85, "encoder and decoder", _BLUE)
    sheet.join(words, roles, layers, sheet.box(1.1, 1.3, "attention: where to look", _GREEN), mixed)
    meanings = sheet.box(3.4, 2.5, "meanings\nJUMP  LTURN  –", _ORANGE)
    sheet.join(words, meanings, mixed, colour=_READ, width=1.8)
    sheet.join(mixed, sheet.box(2.25, 0.12, "next action"))
    sheet.note(3.75, 1.45, "what to say:\nno layer sees it", _READ)
    return sheet.figure


def transformer() -> Figure:
    """A Transformer's encoder beside its decoder."""
    sheet = _Sheet(3.9)
    encoder = [("command", "none"), ("embedding + position", _GREY), ("self-attention", _GREEN)]
    decoder = [("actions so far", "none"), encoder[1], ("masked self-attention", _GREEN)]
    encoder += [("feed-forward", _BLUE)]
    decoder += [("cross-attention", _GREEN), ("feed-forward", _ORANGE), ("next action", "none")]
    left, right = (
        [sheet.box(x, 3.7 - 0.7 * up, *part) for up, part in enumerate(stack)]
        for x, stack in ((0.95, encoder), (3.5, decoder))
    )
    sheet.join(*left)
    sheet.join(*right)
    sheet.join(left[3], right[3], colour=_READ, width=2)
    sheet.note(2.2, 1.3, "keys and\nvalues", _READ)
    sheet.note(1.1, 0.55, "each coloured block adds to\nits input: $x$ + block(norm($x$))")
    return sheet.figure


def recursion() -> Figure:
    """A command's phrases, each beside its answer."""
    sheet = _Sheet(2.9)
    levels = [("walk left twice", "LTURN WALK LTURN WALK"), ("walk left", "LTURN WALK")]
    levels += [("walk", "WALK")]
    phrases, answers = (
        [sheet.box(x, 0.6 + depth, level[side], fill) for depth, level in enumerate(levels)]
        for side, (x, fill) in enumerate(((0.7, _BLUE), (3.4, _ORANGE)))
    )
    sheet.join(*phrases)
    sheet.join(phrases[-1], *answers[::-1], colour=_READ, width=1.8)
    sheet.note(0.7, 0.15, "match a pattern")
    sheet.note(3.4, 0.15, "fill in its template")
    sheet.box(2.05, 1.1, r"$x_1$ twice $\to$ $x_1\,x_1$")
    sheet.box(2.05, 2.1, r"$x_1$ left $\to$ LTURN $x_1$")
    sheet.note(2.05, 2.77, "the lexicon")
    return sheet.figure


def compounds() -> Figure:
    """A parse tree, with one compound of its rules marked."""
    sheet = _Sheet(2.6)
    top, twice, left, jump = (
        sheet.box(x, 0.25 + 0.7 * depth, rule, _ORANGE if depth in (1, 2) else _BLUE)
        for depth, (x, rule) in enumerate(
            ((2.5, "x and y"), (1.7, "x twice"), (1.7, "x left"), (1.7, "jump"))
        )
    )
    walk = sheet.box(3.3, 0.95, "walk", _BLUE)
    for pair in ((top, twice), (top, walk), (left, jump)):
        sheet.join(*pair)
    sheet.join(twice, left, colour=_READ, width=2.2)
    sheet.note(0.7, 1.3, "a compound: one\nrule over another", _READ)
    sheet.note(3.3, 1.4, "an atom: one rule")
    return sheet.figure


def meta_learner() -> Figure:
    """The meta-learner's layers, from the study examples on."""
    sheet = _Sheet(4.3)
    steps = [
        ("study examples\ndax → RED\ndax fep → RED RED RED", "none"),
        ("attend within each example", _GREEN),
        ("attend among a word's uses", _BLUE),
        ("within each example, twice", _GREEN),
        ("among a word's uses", _BLUE),
        ("a vector for each word", _GREY),
    ]
    places = (3.9, 3.1, 2.5, 1.9, 1.3, 0.7)
    reader = [sheet.box(1.15, y, *step) for y, step in zip(places, steps, strict=True)]
    sheet.join(*reader)
    steps = [("query\nzup fep", "none"), ("its words' vectors", _GREY), ("3 blocks", _ORANGE)]
    steps += [("a colour or a blank\nin each of 8 slots", "none")]
    places_2 = (3.9, 2.5, 1.65, 0.7)
    answerer = [sheet.box(3.65, y, *step) for y, step in zip(places_2, steps, strict=True)]
    sheet.join(*answerer)
    elbow = {"arrowstyle": "-|>", "color": _READ, "lw": 2, "mutation_scale": 9}
    sheet.axes.plot([2.0, 2.5, 2.5], [0.7, 0.7, 2.5], color=_READ, lw=2)
    sheet.axes.annotate("", (3.0, 2.5), (2.5, 2.5), arrowprops=elbow | {"shrinkA": 0})
    sheet.note(1.15, 0.15, "the reader")
    sheet.note(3.65, 0.15, "the answerer")
    return sheet.figure


def pretraining() -> Figure:
    """Pretrained weights, and the ways to use them."""
    sheet = _Sheet(2.9)
    text, model = (
        sheet.box(2.25, 0.15, "text from the web"),
        sheet.box(2.25, 0.85, "weights", _BLUE),
    )
    sheet.join(text, model)
    sheet.note(2.8, 0.48, "pretraining")
    for x, name, change in (
        (1.1, "fine-tuning", "examples change\nthe weights"),
        (3.4, "prompting", "examples stand\nin the input"),
    ):
        way = sheet.box(x, 1.75, change, _ORANGE if x < 2 else _GREEN)
        sheet.join(model, way, sheet.box(x, 2.7, "jump twice → ?"))
        sheet.note(x + (-0.1 if x < 2 else 0.1), 1.15, name, _READ)
    return sheet.figure
