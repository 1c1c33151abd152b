"""What each study of CBOW trains: the rows of `conditions.toml`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from compgen_utils.errors import InputError
from compgen_utils.studies.tables import Row, read_table

WORD2VEC_RATE = 0.05
# How many passes over the text, by preset and by a condition's `length`.
PASSES = {
    "smoke": {"bench": 1, "short": 1, "table": 1, "literal": 1},
    "quick": {"bench": 1, "short": 1, "table": 2, "literal": 2},
    "book": {"bench": 2, "short": 3, "table": 5, "literal": 15},
    "paper": {"bench": 15, "short": 15, "table": 15, "literal": 15},
}


@dataclass(frozen=True)
class Condition:
    """A model, and how long it trains. The fields are the table's columns."""

    model: str
    length: str = "short"  # "table" trains on the whole text, and "literal" as word2vec does
    dimensions: int = 100
    rate: float = WORD2VEC_RATE
    start: float = 0.0  # these three are the broken stick's settings
    offset_rate: float = 0.0
    bend: float = 1.0
    seeds: range = range(3)  # in the table, how many

    @property
    def name(self) -> str:
        """Its record's name."""
        name = f"{self.length}.{self.model}.d{self.dimensions}.rate-{self.rate:g}"
        if self.model == "linear":
            return name
        return f"{name}.start-{self.start:g}.offset-{self.offset_rate:g}.bend-{self.bend:g}"

    @property
    def holds_out(self) -> bool:
        return self.length != "table"

    def at(self, preset: str) -> "Condition":
        """At `paper`, Table 3 has word2vec's rate in place of ours, and is named for it."""
        as_published = (self.length, preset) == ("table", "paper")
        return replace(self, rate=WORD2VEC_RATE) if as_published else self

    def settings(self, preset: str) -> dict[str, Any]:
        """The arguments of `word2vec.train`."""
        names = ("model", "dimensions", "rate", "start", "offset_rate", "bend")
        settings = {name: getattr(self.at(preset), name) for name in names}
        if self.length == "literal" or (self.length, preset) == ("table", "paper"):
            settings["shared"] = 1  # each position has its own negatives, as in word2vec
        return settings | {"passes": PASSES[preset][self.length]}


def _condition(row: Row) -> Condition:
    seeds = range(row.pop("seeds", 3))
    return Condition(**row, seeds=seeds)


STUDIES: dict[str, list[Condition]] = {
    study: [_condition(row) for row in rows]
    for study, rows in read_table(Path(__file__).with_suffix(".toml")).items()
}
BY_NAME = {each.name: each for study in STUDIES.values() for each in study}  # with its most seeds


def named(name: str) -> Condition:
    """The condition whose record has this `name`, such as "short.linear.d100.rate-0.1"."""
    if name not in BY_NAME:
        raise InputError(f"no study of CBOW has a condition named {name!r}")
    return BY_NAME[name]


def table(model: str, dimensions: int) -> Condition:
    """A cell of Table 3: the tuned `model` with that many `dimensions`."""
    for each in STUDIES["table3"]:
        if (each.model, each.dimensions) == (model, dimensions):
            return each
    raise InputError(f"Table 3 has no {model!r} model with {dimensions!r} dimensions")
