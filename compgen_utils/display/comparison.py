"""The table of `compare` as text, CSV or LaTeX."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from compgen_utils.errors import unknown

FORMATS = ("text", "csv", "latex")
_HEADS = {  # each column's heading, and its name as a row of the table of models by splits
    "seeds": ("seeds", "seeds"),
    "train_accuracy": ("train", "train (%)"),
    "dev_accuracy": ("dev", "dev (%)"),
    "mean": ("test (%)", "test (%)"),
    "interval": ("95% interval", "95% interval"),
    "difference": ("difference", "difference"),
    "difference_interval": ("95% interval", "its 95% interval"),
    "p_value": ("p", "p"),
    "p_holm": ("p (Holm)", "p (Holm)"),
    "notes": ("notes", "notes"),
}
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
        safe = table.reset_index().map(_csv_cell)
        return str(safe.to_csv(index=False, lineterminator="\n")).rstrip("\n")
    by_split, is_corrected = "split" in table.index.names, table["p_value"].count() > 1
    cells = [_cells(row, style == "latex") for _, row in table.iterrows()]
    keys = [key for key in _HEADS if any(each[key] for each in cells)]
    if by_split or not is_corrected:
        keys = [key for key in keys if key != ("p_value" if by_split else "p_holm")]
    text = _escaped if style == "latex" else _one_line
    if by_split:
        splits = list(table.index.unique("split"))
        head, alignment = ["model", "", *splits], "ll" + "r" * len(splits)
        by_name = dict(zip(table.index, cells, strict=True))
        groups = []
        for model in table.index.unique("run"):
            rows = [
                ["", text(_HEADS[key][1]), *found]
                for key in keys
                if any(found := [by_name.get((model, x), {}).get(key, "") for x in splits])
            ]
            rows[0][0] = text(model)
            groups.append(rows)
    else:
        head = ["run", *(_HEADS[key][0] for key in keys)]
        alignment = "l" + "".join("l" if key == "notes" else "r" for key in keys)
        named = zip(table.index, cells, strict=True)
        groups = [[[text(name), *(each[key] for key in keys)] for name, each in named]]
    notes = [_method(by_split, "p_holm" in keys), *_details(table)]
    write = _latex if style == "latex" else _text
    return write(list(map(text, head)), groups, alignment, notes)


def _csv_cell(value: object) -> object:
    if isinstance(value, tuple):
        value = "; ".join(map(str, value))
    return csv_text(value) if isinstance(value, str) else value


def _cells(row: pd.Series, as_maths: bool) -> dict[str, str]:
    """A row's cells, by the keys of `_HEADS`. One is empty where its number is nan."""

    def points(key: str, sign: str = "") -> str:
        return "" if math.isnan(row[key]) else f"{100 * row[key]:{sign}z.1f}"

    def interval(low: str, high: str, sign: str = "") -> str:
        return "" if math.isnan(row[low]) else f"[{points(low, sign)}, {points(high, sign)}]"

    def chance(key: str) -> str:
        return "" if math.isnan(row[key]) else "<0.001" if row[key] < 0.001 else f"{row[key]:.3f}"

    numbers = {
        "seeds": str(row["seeds"]),
        **{key: points(key) for key in ("train_accuracy", "dev_accuracy", "mean")},
        "interval": interval("low", "high"),
        "difference": points("difference", "+"),
        "difference_interval": interval("difference_low", "difference_high", "+"),
        **{key: chance(key) for key in ("p_value", "p_holm")},
    }
    if as_maths:
        numbers = {key: f"${text}$" if text else "" for key, text in numbers.items()}
    counts = {
        "diverged": len(row["diverged"]),
        "did not fit": len(set(row["unfitted"]) - set(row["diverged"])),
        "audit finding" if len(row["findings"]) == 1 else "audit findings": len(row["findings"]),
    }
    return numbers | {"notes": ", ".join(f"{n} {what}" for what, n in counts.items() if n)}


def _method(by_split: bool, is_corrected: bool) -> str:
    first = "the first model on the same split" if by_split else "the first row"
    correction = ", and Holm's correction is over the whole table" if is_corrected else ""
    return f"Differences are from {first}, in points; p is from Welch's test{correction}."


def _details(table: pd.DataFrame) -> Iterator[str]:
    """What each row is, the files that it counts, and its warnings."""
    for key, row in table.iterrows():
        name = " on ".join(map(str, key)) if isinstance(key, tuple) else key
        lines = [f"files: {', '.join(row['files'])}"] if row["files"] else []
        lines += row["warnings"]
        if lines or name != row["label"]:
            yield _one_line(name if name == row["label"] else f"{name}: {row['label']}")
        yield from (f"  {_one_line(line)}" for line in lines)


def _text(
    head: list[str], groups: Sequence[list[list[str]]], alignment: str, notes: list[str]
) -> str:
    rows = [head, *(row for group in groups for row in group)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str]) -> str:
        cells = zip(row, widths, alignment, strict=True)
        return "  ".join(x.ljust(n) if side == "l" else x.rjust(n) for x, n, side in cells).rstrip()

    body = "\n\n".join("\n".join(map(line, group)) for group in groups)
    return "\n".join([line(head), body, "", *notes])


def _latex(
    head: list[str], groups: Sequence[list[list[str]]], alignment: str, notes: list[str]
) -> str:
    """The notes are comments, for writing the caption from."""
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", " & ".join(head) + r" \\"]
    for group in groups:
        lines += [r"\midrule", *(" & ".join(row) + r" \\" for row in group)]
    return "\n".join([*(f"% {note}" for note in notes), *lines, r"\bottomrule", r"\end{tabular}"])


def _one_line(text: object) -> str:
    visible = (" " if unicodedata.category(x) == "Cc" else x for x in str(text))
    return " ".join("".join(visible).split())


def _escaped(text: object) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))
