"""The table of `compare` as text, CSV or LaTeX."""

import math
import re

import pandas as pd

from compgen_utils.errors import unknown

FORMATS = ("text", "csv", "latex")
_HEAD = ("run", "seeds", "mean (%)", "95% interval", "difference", "95% interval", "p")
_LATEX = {x: f"\\{x}" for x in "&%$#_{}"} | {
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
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
        lines = [
            [_escaped(x) for x in _HEAD],
            *([_escaped(name), *map(_maths, rest)] for name, *rest in rows),
        ]
        head, *body = (" & ".join(line) + r" \\" for line in lines)
        parts = (r"\begin{tabular}{lrrrrrr}", r"\toprule", head, r"\midrule", *body, r"\bottomrule")
        return "\n".join([*parts, r"\end{tabular}"])
    widths = [max(map(len, column)) for column in zip(_HEAD, *rows, strict=True)]
    text = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for name, *rest in (_HEAD, *rows)
    ]
    note = "Differences are from the first row, in points; p is from Welch's test."
    labels = [f"{name}: {label}" for name, label in table["label"].items() if name != label]
    return "\n".join([*text, "", note, *labels])


def _numbers(row: pd.Series) -> list[str]:
    def points(*keys: str, sign: str = "") -> str:
        shown = ", ".join(f"{100 * row[key]:{sign}z.1f}" for key in keys)
        return "" if math.isnan(row[keys[0]]) else f"[{shown}]" if len(keys) > 1 else shown

    p = row["p_value"]
    return [
        *(str(row["seeds"]), points("mean"), points("low", "high")),
        *(points("difference", sign="+"), points("difference_low", "difference_high", sign="+")),
        "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}",
    ]


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def _maths(text: str) -> str:
    return f"${text}$" if text else ""
