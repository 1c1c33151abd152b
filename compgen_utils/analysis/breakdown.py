"""A pool's test commands in groups, to show where the errors are."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from compgen_utils.analysis.pool import Pool
from compgen_utils.data.grammar import RULES, GrammarError, Phrase, parse

MOST_GROUPS = 24
Groups = dict[str, NDArray[np.intp]]  # a name, and the rows of its commands


def by_construction(pool: Pool) -> tuple[str, Groups]:
    """The commands that use each "construction" of SCAN, or else each common "word"."""
    try:
        kind, parts = "construction", [set(_rules(parse(text))) for text in pool.commands]
    except GrammarError:
        kind, parts = "word", [set(text.split()) for text in pool.commands]
    rows = defaultdict(list)
    for row, names in enumerate(parts):
        for name in names:
            rows[name].append(row)
    common = sorted(rows, key=lambda name: (-len(rows[name]), name))[:MOST_GROUPS]
    names_in_order = common if kind == "word" else [rule for rule in RULES if rule in rows]
    return kind, {name: np.array(rows[name]) for name in names_in_order}


def by_length(pool: Pool) -> Groups:
    """The commands by the number of actions in their right answers, in bands of equal width."""
    lengths = np.array([len(pool.answers[answer].split()) for answer in pool.truth])
    shortest = int(lengths.min())
    width = int(lengths.max() - shortest) // MOST_GROUPS + 1
    lows = shortest + (lengths - shortest) // width * width
    return {
        f"{low}" + f"–{low + width - 1}" * (width > 1): np.flatnonzero(lows == low)
        for low in np.unique(lows)
    }


def _rules(phrase: Phrase) -> Iterator[str]:
    yield phrase.rule
    for part in phrase.parts:
        yield from _rules(part)
