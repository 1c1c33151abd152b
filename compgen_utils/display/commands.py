"""One SCAN command as a parse tree and as a walk on a grid, still or interactive."""

import textwrap
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compgen_utils.data.grammar import CONJUNCTIONS, RULES, WORDS, Phrase, clauses, parse
from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.style import INK, short

# SCAN has no world, so how far an action moves is only our way of drawing it.
_STRIDES = {"I_WALK": 1, "I_JUMP": 1, "I_RUN": 2}
_QUARTER_TURNS = {"I_TURN_LEFT": -1, "I_TURN_RIGHT": 1}
_HEADINGS = ((0, 1), (1, 0), (0, -1), (-1, 0))  # north, then clockwise
_COLOURS = {"I_WALK": "#0072b2", "I_RUN": "#009e73", "I_JUMP": "#d55e00", "I_LOOK": "#cc79a7"}
_SHORT = {name: short(name) for name in ("I_TURN_LEFT", "I_TURN_RIGHT", *_COLOURS)}


def walk(actions: Iterable[str]) -> list[tuple[int, int, int]]:
    """The x, y and heading (0 is north, 1 is east) at the start and after each action."""
    poses = [(0, 0, 0)]
    for action in actions:
        x, y, heading = poses[-1]
        heading = (heading + _QUARTER_TURNS.get(action, 0)) % 4
        (east, north), stride = _HEADINGS[heading], _STRIDES.get(action, 0)
        poses.append((x + stride * east, y + stride * north, heading))
    return poses


def plot_command(command: str) -> Figure:
    """The parse tree of `command`, beside the path that its actions walk."""
    phrase = parse(command)
    figure, (tree, grid) = plt.subplots(1, 2, figsize=(7.4, 3.5), width_ratios=(3, 2))
    _draw_phrase(tree, phrase, x=0, depth=0)
    tree.set(xlim=(-2, 2), ylim=(3.5, -0.5), title=" ".join(phrase.words))
    tree.set_axis_off()
    _draw_walk(grid, phrase.actions)
    return figure


def explore_commands(command: str = "jump around left after walk twice") -> Explorer:
    """A box to type any command into, with its parse tree and its walk. It opens on `command`."""
    data = scan_data() | {"command": command}
    summary = f"{command} → {_short_names(parse(command).actions)}"
    return Explorer("command.js", data, title="Type a command", label="", summary=summary)


def scan_data() -> dict[str, object]:
    """What `grammar.js` and `walk.js` need."""
    return {
        "rules": RULES,
        "words": WORDS,
        "conjunctions": CONJUNCTIONS,
        "clauses": [_parse_tree(clause) for clause in clauses()],
        "strides": _STRIDES,
        "turns": _QUARTER_TURNS,
        "headings": _HEADINGS,
        "colours": _COLOURS,
        "short": _SHORT,
    }


def _parse_tree(phrase: Phrase) -> dict[str, object]:
    return {"rule": phrase.rule, "parts": [_parse_tree(part) for part in phrase.parts]}


def _short_names(actions: Iterable[str]) -> str:
    return " ".join(_SHORT.get(action, action) for action in actions)


def _draw_phrase(axes: Axes, phrase: Phrase, x: float, depth: int) -> None:
    meaning = textwrap.fill("→ " + (_short_names(RULES[phrase.rule].split()) or "nothing"), 18)
    box = {"boxstyle": "round,pad=0.35", "facecolor": "#f3f4f6", "edgecolor": "#9ca3af"}
    axes.text(x, depth, f"{phrase.rule}\n{meaning}", ha="center", va="center", size=9, bbox=box)
    offsets = (-1, 1) if len(phrase.parts) == 2 else (0,)
    for part, offset, slot in zip(phrase.parts, offsets, "xy", strict=False):
        axes.plot([x, x + offset], [depth, depth + 1], color="#9ca3af", linewidth=1.2)
        if offset:
            axes.text(x + 0.7 * offset, depth + 0.42, slot, ha="center", style="italic")
        _draw_phrase(axes, part, x + offset, depth + 1)


def _draw_walk(axes: Axes, actions: tuple[str, ...]) -> None:
    poses = walk(actions)
    handles = {}
    for action, (start, end) in zip(actions, pairwise(poses), strict=True):
        if action in _COLOURS:
            look = {"I_LOOK": "*", "I_JUMP": "--"}.get(action, "-")
            points = (start[0], end[0]), (start[1], end[1])
            style = {"color": _COLOURS[action], "linewidth": 2.5, "markersize": 20}
            (handles[_SHORT[action]],) = axes.plot(*points, look, **style)  # type: ignore[arg-type]
    x, y, heading = poses[-1]
    (handles["start"],) = axes.plot(0, 0, "o", color=INK, markerfacecolor="white", markersize=11)
    (handles["end"],) = axes.plot(x, y, "^>v<"[heading], color=INK, markersize=8)
    places = np.array(poses)[:, :2]
    low, side = places.min(axis=0) - 1, np.ptp(places, axis=0).max() + 2
    axes.set(xticks=low[0] + np.arange(side + 1), yticks=low[1] + np.arange(side + 1))
    axes.set(aspect="equal", xlabel="cells east", ylabel="cells north")
    axes.grid()
    axes.legend(
        handles.values(), handles, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), fontsize=9
    )
