"""The settings of the NLI models, and their presets."""

import math
import sys
from dataclasses import dataclass, replace
from typing import Any

from compgen_utils.errors import InputError, check_amount, check_count, unknown

MODELS = ("dam", "s-dam", "dam-reversed", "dam-both-ways", "hypothesis-only")


@dataclass(frozen=True)
class Config:
    """A model and how to train it.

    `dam-reversed` also trains on each contradiction reversed. `dam-both-ways` also trains on every
    pair reversed, where the target is only whether it is a contradiction.
    """

    model: str = "dam"
    units: int = 80
    embedding: int = 80  # pretrained vectors fill the first dimensions
    embedding_norm: float = 7.0  # the length of a word's vector at the start
    embedding_rate: float = 2.0  # as a multiple of the learning rate; 0 freezes them
    attend_rate: float = 0.1  # likewise for F, whose ReLUs die at a rate that suits the rest
    unknown_vectors: int = 100
    min_count: int = 2  # a rarer word with no pretrained vector is treated as unknown
    stems: bool = True  # words that begin alike start with similar vectors
    dropout: float = 0.05
    optimiser: str = "adam"  # its rate rises and then falls to zero; "adagrad"'s is constant
    learning_rate: float = 3e-3
    batch: int = 128
    epochs: int = 4
    init_sd: float | None = None  # every layer starts normal with this SD, and F is no identity

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise unknown("model", self.model, MODELS)
        if self.optimiser not in ("adam", "adagrad"):
            raise unknown("optimiser", self.optimiser, ("adam", "adagrad"))
        for name in ("units", "embedding", "unknown_vectors", "min_count", "batch", "epochs"):
            object.__setattr__(self, name, check_count(name, getattr(self, name), 1, sys.maxsize))
        check_amount("embedding_rate", self.embedding_rate, 0, math.inf)
        check_amount("init_sd", self.init_sd or 0, 0, math.inf)
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout is {self.dropout}; it must be at least 0 and under 1")
        if not (self.learning_rate > 0 and self.embedding_norm > 0):
            raise InputError("learning_rate and embedding_norm must be above 0")


PRESETS = {
    "smoke": Config(units=16, embedding=16, batch=32, epochs=2, learning_rate=1e-2),
    "quick": Config(units=48, embedding=48, embedding_rate=4.0, learning_rate=5e-3, epochs=2),
    "book": Config(),
    "paper": Config(
        units=200,
        embedding=300,
        embedding_norm=1.0,
        embedding_rate=0.0,
        attend_rate=1.0,
        stems=False,
        dropout=0.2,
        optimiser="adagrad",
        learning_rate=0.05,
        batch=32,
        epochs=200,
        init_sd=0.01,
    ),
}


def configure(preset: str, model: str = "dam", **changes: Any) -> Config:
    """The settings of `model` at `preset`, with any of them replaced by `changes`.

    >>> cg.nli.configure("quick", "s-dam", epochs=4).epochs
    4
    """
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    for name in changes.keys() - Config.__dataclass_fields__.keys():
        raise unknown("setting", name, Config.__dataclass_fields__)
    return replace(PRESETS[preset], model=model, **changes)
