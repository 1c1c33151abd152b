"""The ledger as tables for the book: the headline claims, and then every row."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from compgen_utils.studies.ledger import format_value, ledger
from tools.evidence import evidence

_ROUNDING = 1e-8  # a smaller error is shown as 0, as in chapter 6
_HEADER = ("Claim", "Verdict", "Ours", "Band", "Paper")
_VERDICTS = ("holds", "differs", "unclear", "untested")
# By id: the verdict that the sentence explains, which a test holds to the ledger's, and why.
HEADLINES = {
    "attention/simple_p1": (
        "holds",
        "From 1% of the language, attention gets most commands right and the LSTM almost none.",
    ),
    "pointer/jump": (
        "unclear",
        "Ptr-Luong leads, by too little for ten seeds. With teacher forcing its lead is clear.",
    ),
    "length/luong": ("holds", "Four in five of that split's test commands hold the pattern."),
    "jump/variance": ("holds", "The training set leaves open what the new verb does in context."),
    "jump/decline": ("holds", "The seeds become unwilling to write JUMP in a longer answer."),
    "vote/addprim_jump": (
        "unclear",
        "Our vote declines with the seeds, and ends a little above their mean.",
    ),
    "jump/cumulative-gain": (
        "holds",
        "They are from before the decline, when the errors differed.",
    ),
    "jump/confident-errors": ("holds", "The seeds share a training set, and so its false lessons."),
    "selection/validation/addprim_jump": (
        "holds",
        "It is drawn like the training set, on which the seeds do not differ.",
    ),
    "even-odd/table1/slp/test": ("holds", "It fails: a digit that is always 0 gives no gradient."),
    "even-odd/table1/conv/test": ("holds", "It succeeds: one filter serves every digit."),
    "snli/dam-falls": ("holds", "Every seed falls, though by half as much as theirs on average."),
    "snli/s-dam-extrapolates": (
        "holds",
        "Its probability of contradiction is the same in both orders, whatever its weights.",
    ),
    "cbow/gap/100": (
        "untested",
        "Training straightens our stick, even with word2vec's recipe, so both models are linear.",
    ),
}


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _anchor(row: dict[str, Any]) -> str:
    return "claim-" + re.sub(r"\W", "-", row["id"])


def _linked(row: dict[str, Any]) -> str:
    place = evidence(row["id"])
    link = place and f'<a href="../notebooks/{place[0]}.html#{_anchor(row)}">{row["statement"]}</a>'
    return link or str(row["statement"])


def _badge(row: dict[str, Any]) -> str:
    return '<span class="verdict {verdict}">{verdict}</span>'.format(**row)


def _claim(row: dict[str, Any], statement: str) -> list[object]:
    def shown(value: float | None) -> str:
        value = 0 if value and abs(value) < _ROUNDING else value
        return format_value(value, row["unit"]).replace("-", "−")

    low, high = map(shown, row["band"])
    band = f"{low} to {high}" if low and high else f"≥ {low}" if low else f"≤ {high}"
    ours = shown(row["ours"]) or row["data"]
    if row["seeds"]:
        low, high = map(shown, row["interval"])
        ours += f"<br><small>{low} to {high}<br>{row['seeds']} seeds</small>"
    claim = f"{statement}<br><small>{row['quantity']}</small>"
    return [claim, _badge(row), ours, band, shown(row["paper"])]


def _scales(rows: Iterable[dict[str, Any]]) -> str:
    """The rows' data and sizes, with whatever they all begin with said once."""
    scales = [scale.split(", ") for scale in dict.fromkeys(row["data"] for row in rows)]
    columns = zip(*scales, strict=False)
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, columns)))
    first, *others = scales
    return "; or ".join(map(", ".join, [first, *(scale[shared:] for scale in others)]))


_ledger = cache(ledger)


def headlines() -> str:
    rows = {row["id"]: row for row in _ledger()}
    cells = ([_linked(rows[name]), _badge(rows[name]), why] for name, (_, why) in HEADLINES.items())
    return markdown_table(["Claim", "Verdict", "Why"], cells)


def verdicts() -> str:
    counts = Counter((row["group"], row["verdict"]) for row in _ledger())
    groups = dict.fromkeys(group for group, _ in counts)
    rows = ([group, *(counts[group, kind] for kind in _VERDICTS)] for group in groups)
    return markdown_table(["Claims about", "Hold", "Differ", "Unclear", "Untested"], rows)


def claims() -> str:
    """A fold for each group of rows."""
    parts = []
    for group in dict.fromkeys(row["group"] for row in _ledger()):
        members = [row for row in _ledger() if row["group"] == group]
        counts = Counter(row["verdict"] for row in members)
        tally = ", ".join(f"{kind} {counts[kind]}" for kind in _VERDICTS if counts[kind])
        table = markdown_table(_HEADER, (_claim(row, _linked(row)) for row in members))
        parts.append(
            f"<details>\n<summary>{group} <small>({tally})</small></summary>\n\n"
            f"Ours: {_scales(members)}.\n\n{table}\n\n</details>"
        )
    return "\n\n".join(parts)


def beneath(chapter: str, cell: str) -> str:
    """A fold for a chapter, with the rows that are computed from what one of its cells shows."""
    rows = [row for row in _ledger() if evidence(row["id"]) == (chapter, cell)]
    lines = (_claim(row, f'<span id="{_anchor(row)}">{row["statement"]}</span>') for row in rows)
    return (
        "<details>\n<summary>The claims that rest on this result</summary>\n\n"
        f"{markdown_table(_HEADER, lines)}\n\nOurs has its 95% interval beneath it. "
        '<a href="../book/claims.html">The ledger</a> says how a claim is judged.\n\n</details>'
    ) * bool(rows)
