"""The attention models' weights by name, as plain arrays that either engine can train."""

import numpy as np

from compgen_utils.seq2seq.attention.settings import AttentionSettings
from compgen_utils.seq2seq.engines import Weights
from compgen_utils.seq2seq.randomness import init_stream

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
