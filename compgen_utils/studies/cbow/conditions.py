"""What each study of CBOW trains."""

from dataclasses import dataclass, replace
from typing import Any

DIMENSIONS = (100, 200, 400)
RATES = (0.05, 0.075, 0.1, 0.15)
STARTS = (0.0, 0.3, 1.0)
OFFSET_RATES = (0.01, 0.1, 1.0)
BENDS = (0.0, 0.25, 0.5, 0.75, 1.0)

PASSES = {
    "smoke": {"bench": 1, "short": 1, "table": 1, "literal": 1},
    "quick": {"bench": 1, "short": 1, "table": 2, "literal": 2},
    "book": {"bench": 2, "short": 3, "table": 5, "literal": 15},
    "paper": {"bench": 15, "short": 15, "table": 15, "literal": 15},
}


@dataclass(frozen=True)
class Condition:
    """A model, and how long it trains. Only "table" trains on the whole text."""

    model: str
    length: str = "short"
    dimensions: int = 100
    rate: float = 0.05
    start: float = 0.0
    offset_rate: float = 0.0
    bend: float = 1.0
    seeds: range = range(3)

    @property
    def name(self) -> str:
        stick = f".start-{self.start:g}.offset-{self.offset_rate:g}.bend-{self.bend:g}"
        shared = f"{self.length}.{self.model}.d{self.dimensions}.rate-{self.rate:g}"
        return shared + stick * (self.model != "linear")

    @property
    def holds_out(self) -> bool:
        return self.length != "table"

    def settings(self, preset: str) -> dict[str, Any]:
        names = ("model", "dimensions", "rate", "start", "offset_rate", "bend")
        passes = PASSES[preset][self.length]
        literal = self.length == "literal" or (self.length, preset) == ("table", "paper")
        recipe = {"shared": 1, "rate": 0.05} if literal else {}  # word2vec's own
        return {name: getattr(self, name) for name in names} | {"passes": passes} | recipe


def once(condition: Condition, **changes: Any) -> Condition:
    """One seed of `condition`, with `changes` to its fields."""
    return replace(condition, seeds=range(1), **changes)


# The lowest held-out loss in GRID, and then in BY_OFFSET. A test holds these to the record.
LINEAR = Condition("linear", rate=0.1)
STICK = Condition("broken-stick", rate=0.1, start=1.0, offset_rate=0.01)
CHOSEN = {"linear": LINEAR, "broken-stick": STICK}
# At word2vec's own rate, where the same start leaves the stick most bent.
SLOW_LINEAR, SLOW_STICK = (replace(each, rate=0.05) for each in (LINEAR, STICK))
OBVIOUS = once(SLOW_STICK, start=0.0, offset_rate=1.0)
WIDER = replace(LINEAR, dimensions=200)


def table(model: str, dimensions: int) -> Condition:
    """A cell of Table 3: the tuned `model` with that many `dimensions`."""
    return replace(CHOSEN[model], length="table", dimensions=dimensions)


GRID = [once(LINEAR, rate=rate) for rate in RATES]
GRID += [once(STICK, start=start, rate=rate) for start in STARTS for rate in RATES]
BY_OFFSET = [once(STICK, offset_rate=offset_rate) for offset_rate in OFFSET_RATES]
BY_START = [replace(STICK, start=start) for start in (*STARTS, 2.0)]
BY_BEND = [replace(SLOW_STICK, bend=bend) for bend in BENDS]
# word2vec's own recipe: a position's own negatives, a rate of 0.05 and 15 passes.
LITERAL_STARTS = [
    once(Condition("broken-stick", "literal", start=start, offset_rate=offset_rate))
    for start, offset_rate in ((0.0, 1.0), (0.1, 1.0), (1.0, 1.0), (1.0, 0.1), (1.0, 0.01))
]
LITERAL_LINEAR = once(Condition("linear", "literal"))
# The stick among those with the lowest held-out loss. A test holds it to the record.
LITERAL_SIZES = {
    size: [
        replace(x, dimensions=size, seeds=range(3)) for x in (LITERAL_LINEAR, LITERAL_STARTS[-1])
    ]
    for size in DIMENSIONS
}
NON_LINEAR = 0.05  # the least non-linear share of a stick that counts as one
SHOWN = [table(model, 100) for model in CHOSEN]  # in the explorer

STUDIES = {
    "cbow-tuning": [*GRID, *BY_OFFSET, OBVIOUS],
    "cbow-starts": [LINEAR, WIDER, SLOW_LINEAR, *BY_START, *BY_BEND],
    "cbow-literal": [*LITERAL_STARTS, LITERAL_LINEAR],
    "cbow-literal-sizes": [each for pair in LITERAL_SIZES.values() for each in pair],
    "table3": [table(model, dimensions) for dimensions in DIMENSIONS for model in CHOSEN],
}
