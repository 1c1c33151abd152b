"""The settings and presets of Kliegl and Xu's models, and the weights that they give a model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.engines import Weights
from compgen_utils.seq2seq.randomness import init_stream
from compgen_utils.seq2seq.settings import GradientSettings, amount, choice, count, switch

MODELS = ("lstm", "bahdanau", "luong", "ptr-bahdanau", "ptr-luong")  # the paper's Table 1
PAPER_UNITS = 768


@dataclass(frozen=True, kw_only=True)
class AttentionSettings(GradientSettings):
    """The defaults are those of tensorflow/nmt under the paper's Table 2."""

    units: int = count(PAPER_UNITS, 1, 4096)
    layers: int = count(2, 1, 8)  # of the decoder; a two-way encoder has half in each direction
    encoder: str = choice("bi", "uni")
    pass_hidden_state: bool = switch(False)
    attending_layer: str = choice("top", "bottom")
    scaled: bool = switch(True)  # Luong's score times a learned number
    normed: bool = switch(False)  # Bahdanau's v as a learned length times a direction
    teacher_forcing: bool = switch(True)
    dropout: float = amount(0.5, 0.99)
    embedding_rate: float = amount(1e-3)
    init_scale: float = amount(0.1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model == "lstm" and not self.pass_hidden_state:
            raise InputError("lstm needs pass_hidden_state: nothing else shows it the command")

    def without_effect(self) -> Iterator[tuple[str, str]]:
        yield from super().without_effect()
        if self.score != "luong":
            yield "scaled", "it belongs to Luong's score"
        if self.score != "bahdanau":
            yield "normed", "it belongs to Bahdanau's score"
        if self.score is None or self.layers == 1:
            yield "attending_layer", "it needs attention, and two layers or more"
        if not self.dropout:
            yield "dropout_seed", "dropout is 0"

    @property
    def score(self) -> str | None:
        """The attention score, "bahdanau" or "luong"; None for the model without attention."""
        return None if self.model == "lstm" else self.model.removeprefix("ptr-")

    @property
    def pointer(self) -> bool:
        return self.model.startswith("ptr-")

    @property
    def directions(self) -> int:
        return 2 if self.encoder == "bi" else 1

    @property
    def encoder_depth(self) -> int:
        """Encoder layers in each direction."""
        return math.ceil(self.layers / self.directions)


def init_scale_for(units: int) -> float:
    """The scale at which a unit's input starts with the variance that it has in the paper."""
    return round(0.1 * math.sqrt(PAPER_UNITS / units), 3)


def _narrow(units: int, **settings: Any) -> dict[str, Any]:
    """Settings that fit a model far narrower than the paper's in a few seconds."""
    schedule = {"learning_rate": 2e-2, "warmup": 50, "anneal": 1.0, "final_rate": 0.05}
    shared = {"units": units, "init_scale": init_scale_for(units), "batch": 32, "dropout": 0.1}
    return shared | schedule | settings


PRESETS: dict[str, dict[str, Any]] = {
    "smoke": _narrow(16, layers=1, batch=8, steps=10, checkpoints=2, warmup=0),
    "quick": _narrow(32, layers=1, steps=3000),
    # Batches of mixed lengths fit in fewer steps, and cost the fused engine no padding.
    "book": _narrow(64, steps=1600, buckets=1, embedding_rate=3e-3, warmup=100),
    "paper": {"teacher_forcing": False, "partial_batches": True},
}
PRESETS["free-running"] = PRESETS["book"] | {"teacher_forcing": False}  # as the paper trains
# With `repeat_short`, nearly every seed gets all the short training commands right.
PRESETS["thorough"] = _narrow(64, layers=1, steps=4000, learning_rate=1e-2, embedding_rate=3e-3)
PRESETS["thorough"] |= {"warmup": 100, "final_rate": 0.0, "clip": 1.0}
# As many examples as the paper's training, and like it at a constant rate.
PRESETS["long"] = PRESETS["free-running"] | {"steps": 20_000, "batch": 64, "dropout": 0.3}
PRESETS["long"] |= {"learning_rate": 3e-3, "embedding_rate": 1e-3, "final_rate": 1.0, "clip": 1.0}
BASELINE: dict[str, Any] = {"encoder": "uni", "pass_hidden_state": True}
LAKE_AND_BARONI: dict[str, Any] = {"units": 200, "batch": 1, "steps": 100_000}
LAKE_AND_BARONI |= {"teacher_forcing": True, "partial_batches": False}


EMBEDDINGS = ("source_embedding", "target_embedding")


def cell_inputs(config: AttentionSettings) -> dict[str, int]:
    """Each LSTM cell's name, and how many vectors of `units` numbers it takes as input."""
    encoder = {f"encoder.{i}": 1 for i in range(config.directions * config.encoder_depth)}
    decoder = {f"decoder.{i}": 1 for i in range(config.layers)}
    return encoder | decoder | ({"decoder.0": 2} if config.score else {})


def shapes(config: AttentionSettings, words: int, actions: int) -> dict[str, tuple[int, ...]]:
    """The shape of every weight of a built-in model. A matrix is (inputs, outputs)."""
    units = config.units
    found: dict[str, tuple[int, ...]] = {
        "source_embedding": (words, units),
        "target_embedding": (actions, units),
        "output": (units, actions),
    }
    for cell, inputs in cell_inputs(config).items():
        found[f"{cell}.weight"] = ((inputs + 1) * units, 4 * units)
        found[f"{cell}.bias"] = (4 * units,)
    if config.score:
        states = config.directions * units
        found["key"] = (states, units)
        found["combine"] = (units + (units if config.pointer else states), units)
    if config.score == "luong" and config.scaled:
        found["score.gain"] = (1,)
    if config.score == "bahdanau":
        found |= {"score.query": (units, units), "score.vector": (units,)}
        if config.normed:
            found |= {"score.gain": (1,), "score.shift": (units,)}
    return found


def initial_weights(
    config: AttentionSettings, sized: dict[str, tuple[int, ...]], seed: int
) -> Weights:
    """The weights that `seed` starts from, for names and shapes like those of `shapes`."""
    rng = init_stream(config, seed)
    weights = {}
    for name, shape in sorted(sized.items()):
        value = np.zeros(shape, np.float32)
        if name.endswith(".bias"):
            value[config.units : 2 * config.units] = 1  # the forget gate starts open
        elif name == "score.gain":
            value[:] = 1 if config.score == "luong" else config.units**-0.5
        elif name != "score.shift":
            scale = 0.1 if name in EMBEDDINGS else config.init_scale
            value[:] = rng.uniform(-scale, scale, shape)
        weights[name] = value
    return weights
