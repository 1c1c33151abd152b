"""What a checkpoint holds: plain arrays by name."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Weights = dict[str, Floats]

FIXED = "fixed:"  # begins the name of a stored array that no gradient changes, such as a buffer
ADAM_BETAS = (0.9, 0.999)
ADAM_EPSILON = 1e-8


def learned(weights: Weights) -> Weights:
    """The parameters alone: what a norm should measure, and noise may shake."""
    return {name: value for name, value in weights.items() if not name.startswith(FIXED)}


class State(NamedTuple):
    """A seed in mid-training: its weights, and Adam's two running averages of those it trains."""

    weights: Weights
    mean: Weights
    square: Weights

    @classmethod
    def fresh(cls, weights: Weights) -> "State":
        zeros = {name: np.zeros_like(value) for name, value in learned(weights).items()}
        return cls(weights, zeros, zeros)
