"""The claims of Mitchell et al. (2018) about the even/odd task and about local models."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal

import numpy as np

from compgen_utils.analysis.pool import Scores
from compgen_utils.studies import even_odd
from compgen_utils.studies.claims import rule
from compgen_utils.studies.claims.rule import MORE, NEAR, Band, Claim, Estimate
from compgen_utils.studies.even_odd import TABLE_1, Quantities
from compgen_utils.studies.scan.results import Recorded

# The paper's "almost perfectly": the power of ten above every such error in its Table 1.
SOLVED, UNSOLVED = (0.0, 1e-3), (1e-3, math.inf)
NONE, ALL = (0.0, NEAR), (1 - NEAR, 1.0)
_ODD = "odd numbers"
_LOCAL = ("spline", "random forest", "sigmoid network")
Unit = Literal["fraction", "number"]


def claims(recorded: Recorded) -> Iterator[Claim]:
    read = cache(partial(even_odd.recorded_quantities, results=recorded.folder))
    numbers, curves = partial(read, "even-odd"), partial(read, "local-global")
    yield from _arguments(_Group("even-odd", "The even/odd task", numbers))
    yield from _table_1(_Group("even-odd/table1", "Table 1 of Mitchell et al.", numbers))
    local = _Group("local-global", "Local and global models", curves)
    for section in (_manifold, _kernels, _comet):
        yield from section(local)


class _Group:
    """Claims that share a heading and a study."""

    def __init__(self, prefix: str, heading: str, study: Callable[[], Quantities]) -> None:
        self._prefix, self._heading, self._study = prefix, heading, study

    def claim(
        self,
        name: str,
        statement: str,
        quantity: str,
        band: Band,
        scores: Callable[[Quantities], Scores],
        unit: Unit = "number",
        paper: float | None = None,
    ) -> Claim:
        """Fractions are averaged over seeds. Errors span many powers of ten, and get a median."""

        def estimate() -> Estimate:
            values = scores(self._study())
            if len(values) == 1:  # one seed says nothing about spread
                return Estimate(float(values[0]), (math.nan, math.nan), 1)
            if unit != "fraction":
                return rule.bootstrap(np.median, values)
            return rule.mean(values) if band[1] > 1 else rule.share(values)  # a gap, or a share

        def data() -> str:
            return self._study().label

        key = f"{self._prefix}/{name}".lower().replace(" ", "-")
        quantity = quantity if unit == "fraction" else f"median {quantity}"
        return Claim(key, self._heading, statement, quantity, paper, band, data, estimate, unit)


def _row(*key: str) -> Callable[[Quantities], Scores]:
    return lambda study: study[key]


def _ratio(top: tuple[str, ...], bottom: tuple[str, ...]) -> Callable[[Quantities], Scores]:
    return lambda study: study[top] / study[bottom]


def _table_1(group: _Group) -> Iterator[Claim]:
    for model, errors in TABLE_1.items():
        for part, numbers, theirs in zip(("train", "test"), ("even", "odd"), errors, strict=True):
            band = SOLVED if theirs < SOLVED[1] else (theirs - NEAR, theirs + NEAR)
            statement, row = f"{model} on the {numbers} numbers", _row(_ODD, model, f"{part}_error")
            yield group.claim(f"{model}/{part}", statement, "error", band, row, paper=theirs)


def _arguments(group: _Group) -> Iterator[Claim]:
    def at_best(kind: str, study: Quantities) -> Scores:
        found = study.of(_ODD, "test_accuracy")
        rows = [row for name, row in found.items() if f"+ {kind} " in name]
        return max(rows, key=lambda row: float(row.mean()))

    def on(challenge: str, model: str, statement: str, band: Band) -> Claim:
        quantity, row = f"{model} error, {challenge}", _row(challenge, model, "test_error")
        return group.claim(f"{model}/{challenge}", statement, quantity, band, row)

    row = _row(_ODD, "MLP", "test_accuracy")
    yield group.claim("mlp", "An MLP does not help", "odd numbers right", NONE, row, "fraction")
    for kind, words in {"L2": "L2", "dropout": "Dropout", "SAM": "A flatter optimum"}.items():
        quantity, best = "odd numbers right, at the best setting", partial(at_best, kind)
        yield group.claim(kind, f"{words} does not help", quantity, NONE, best, "fraction")
    for model in ("FLIP", "ORTHO"):
        yield on("two fixed digits", model, f"{model} fails with two fixed digits", UNSOLVED)
    for factor in (2, 4, 8):
        yield on(f"times {factor}", "CONV", "CONV can multiply by powers of two", SOLVED)
    for factor in (3, 8):
        yield on(f"times {factor}", "PROJ", "PROJ can learn other linear functions", SOLVED)
    for model, statement, band in (
        ("CONV", "CONV carries to any width", ALL),
        ("PROJ", "PROJ carries to any magnitude", ALL),
        ("PROJ-MLP", "A sigmoid MLP in PROJ's place does not", NONE),
    ):
        quantity, row = "40-digit numbers right", _row("40 digits", model, "test_accuracy")
        yield group.claim(f"{model}/40 digits", statement, quantity, band, row, "fraction")


def _manifold(group: _Group) -> Iterator[Claim]:
    worse = (1.0, math.inf)
    for model in ("smoother", *_LOCAL[1:]):
        statement = "A local model is worse across the manifold than along it"
        ratio = _ratio(("manifold", model, "across"), ("manifold", model, "along"))
        yield group.claim(f"across/{model}", statement, f"{model} across ÷ along", worse, ratio)
    statement = "A global model does better across the manifold than a local one"
    ratio = _ratio(("manifold", "smoother", "across"), ("manifold", "plane", "across"))
    yield group.claim("across/plane", statement, "error across, smoother ÷ plane", worse, ratio)
    # Read as: the best bandwidth leaves at least half of the error.
    ratio = _ratio(("manifold", "smoother", "across_at_best"), ("manifold", "smoother", "across"))
    statement, quantity = "No amount of smoothing helps", "error across, best bandwidth ÷ usual"
    yield group.claim("smoothing", statement, quantity, (0.5, math.inf), ratio)


def _kernels(group: _Group) -> Iterator[Claim]:
    def gap(model: str, study: Quantities) -> Scores:
        shares = study.of("kernel", "far_share_inside")
        return shares["polynomial"] - shares[model]

    for model in _LOCAL:
        statement = f"A {model}'s kernel is more local than a polynomial's"
        quantity = f"weight on the far half, polynomial − {model}"
        yield group.claim(
            f"kernel/{model}", statement, quantity, MORE, partial(gap, model), "fraction"
        )
    for model in _LOCAL:
        statement = f"Beyond the data, a {model} ignores distant points"
        row = _row("kernel", model, "far_share_beyond")
        yield group.claim(
            f"beyond/{model}", statement, "weight on the far half", NONE, row, "fraction"
        )


def _comet(group: _Group) -> Iterator[Claim]:
    years = 75  # the paper's figure for how far ahead Halley looked
    low, high, quantity = years * (1 - NEAR), years * (1 + NEAR), "period in years"
    statement, row = (
        "A power law of the planets predicts the comet",
        _row("comet", "power law", "years"),
    )
    yield group.claim("comet/power law", statement, quantity, (low, high), row, paper=years)
    for model in _LOCAL:
        statement, row = f"A {model} of the planets falls short", _row("comet", model, "years")
        yield group.claim(f"comet/{model}", statement, quantity, (-math.inf, low), row)
