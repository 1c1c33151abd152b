"""What a split of SCAN withholds: its sizes, a map of the language, and its lengths."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.grammar import VERBS, clauses
from compgen_utils.display.style import TEST_COLOUR, TRAIN_COLOUR

_LEFT_OUT_COLOUR = "#e69f00"
_ROLES = {"training": TRAIN_COLOUR, "test": TEST_COLOUR, "in neither": _LEFT_OUT_COLOUR}
_FIRST_WORDS = (*VERBS, "turn")
_CLAUSES = [
    clause.words
    for clause in sorted(clauses(), key=lambda c: (_FIRST_WORDS.index(c.words[0]), len(c.actions)))
]


def split_table(splits: Iterable[Split]) -> pd.DataFrame:
    """The sizes of `splits`, and where their examples came from."""
    rows = {
        split.name: (len(split.train), len(set(split.train)), len(split.test), split.source)
        for split in splits
    }
    columns = ["training lines", "distinct", "test lines", "source"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def plot_splits(*splits: Split) -> Figure:
    """For each of `splits`, every command "A and B" as a square, coloured by the set it is in.

    Clauses are grouped by their verb, and within a verb run from few actions to many.
    """
    size = (3.0 * len(splits) + 0.9, 3.9)
    figure, panels = plt.subplots(1, len(splits), figsize=size, sharey=True, squeeze=False)
    verbs = np.array([words[0] for words in _CLAUSES])
    centres = [np.flatnonzero(verbs == verb).mean() for verb in _FIRST_WORDS]
    maps = [_roles(split) for split in splits]
    colours = ListedColormap(list(_ROLES.values()))
    for axes, split, roles in zip(panels[0], splits, maps, strict=True):
        axes.imshow(roles, cmap=colours, vmin=0, vmax=2, interpolation="nearest")
        for edge in np.flatnonzero(verbs[1:] != verbs[:-1]) + 0.5:
            axes.axhline(edge, color="white", linewidth=0.6)
            axes.axvline(edge, color="white", linewidth=0.6)
        axes.set_xticks(centres, _FIRST_WORDS)
        axes.set_yticks(centres, _FIRST_WORDS)
        axes.tick_params(length=0, labelsize=9)
        axes.spines[:].set_visible(False)
        redrawn = " (regenerated)" if split.source == "regenerated" else ""
        axes.set(title=split.name + redrawn, xlabel="second clause")
    panels[0, 0].set_ylabel("first clause")
    patches = [Patch(color=colour, label=role) for role, colour in _ROLES.items()]
    used = [patches[role] for role in np.unique(maps)]
    figure.legend(handles=used, loc="outside lower center", ncols=3)
    return figure


def plot_lengths(split: Split, marked: Sequence[Example], label: str) -> Figure:
    """The lengths of the answers in `split`, with the `marked` tests apart under `label`."""
    figure, axes = plt.subplots(figsize=(7, 2.8))
    apart = set(marked)
    groups = [
        ("training", TRAIN_COLOUR, set(split.train)),
        (f"test, {label}", _LEFT_OUT_COLOUR, apart),
        ("test, the rest", TEST_COLOUR, set(split.test) - apart),
    ]
    below: Counter[int] = Counter()
    for name, colour, examples in groups:
        counts = Counter(len(example.actions) for example in examples)
        bottom = [below[length] for length in counts]
        axes.bar(list(counts), list(counts.values()), bottom=bottom, color=colour, label=name)
        below += counts
    axes.set(xlabel="actions in the answer", ylabel="commands")
    axes.legend()
    return figure


def _roles(split: Split) -> NDArray[np.int_]:
    role = {example.command: 1 for example in split.test}
    role |= {example.command: 0 for example in split.train}
    return np.array([[role.get((*a, "and", *b), 2) for b in _CLAUSES] for a in _CLAUSES])
