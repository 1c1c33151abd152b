"""The table of `compare` as text, CSV or LaTeX."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from compgen_utils.errors import unknown

FORMATS = ("text", "csv", "latex")
_HEAD = ("run", "seeds", "mean (%)", "95% interval", "difference", "95% interval", "p")
_LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


def csv_text(cell: str) -> str:
    """Marked as text if it starts like a formula, which a spreadsheet would run."""
    return re.sub(r"^(?=\s*[-=+@])", "'", cell)


def format_comparison(table: pd.DataFrame, style: str = "text") -> str:
    """The `table` that `compare` gave, in the `style` "text", "csv" or "latex" (with booktabs).

    >>> cg.format_comparison(cg.compare([run, run]), "csv").split(",")[:3]
    ['run', 'seeds', 'mean']
    """
    if style not in FORMATS:
        raise unknown("format", style, FORMATS)
    if style == "csv":
        safe = table.reset_index().map(lambda x: csv_text(x) if isinstance(x, str) else x)
        return str(safe.to_csv(index=False, lineterminator="\n")).rstrip("\n")
    rows = [(" ".join(str(name).split()), *_numbers(row)) for name, row in table.iterrows()]
    if style == "latex":
        return _latex(rows)
    note = "Differences are from the first row, in points; p is from Welch's test."
    labels = [f"{name}: {label}" for name, label in table["label"].items() if name != label]
    return "\n".join([*_aligned([_HEAD, *rows]), "", note, *labels])


def _numbers(row: pd.Series) -> list[str]:
    """A row's cells after its name. One is empty where its number is nan."""

    def points(key: str, sign: str = "") -> str:
        return "" if math.isnan(row[key]) else f"{100 * row[key]:{sign}z.1f}"

    def interval(low: str, high: str, sign: str = "") -> str:
        return "" if math.isnan(row[low]) else f"[{points(low, sign)}, {points(high, sign)}]"

    p_value = "" if math.isnan(row["p_value"]) else f"{row['p_value']:.3f}"
    return [
        str(row["seeds"]),
        points("mean"),
        interval("low", "high"),
        points("difference", "+"),
        interval("difference_low", "difference_high", "+"),
        "<0.001" if row["p_value"] < 0.001 else p_value,
    ]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *numbers in rows:
        cells = [name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])]
        lines.append("  ".join(cells).rstrip())
    return lines


def _latex(rows: Sequence[Sequence[str]]) -> str:
    head = " & ".join(map(_escaped, _HEAD))
    lines = [r"\begin{tabular}{lrrrrrr}", r"\toprule", rf"{head} \\", r"\midrule"]
    for name, *numbers in rows:
        cells = [_escaped(name), *(f"${text}$" if text else "" for text in numbers)]
        lines.append(" & ".join(cells) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)
