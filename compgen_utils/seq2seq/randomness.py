"""A seed's three separate random streams: initial weights, data order and dropout.

Dropout's generator is counter-based: whether a unit is dropped is a hash of the seed, step, cell,
batch row, position and unit. So a seed gets the same masks on every engine and device, alone or
stacked with others, and after a restart, with no state to store.
"""

from typing import Any

import numpy as np

from compgen_utils.seq2seq.settings import GradientSettings, Settings

MULTIPLIERS = (0x85EBCA6B, 0xC2B2AE35)  # of MurmurHash3's finaliser
UNIT_STRIDE = 0x9E3779B1
ROW_STRIDE = 1 << 16  # more than the longest sequence


def _stream(number: int, pinned: int | None, seed: int) -> np.random.Generator:
    return np.random.default_rng([number, seed if pinned is None else pinned])


def init_stream(config: GradientSettings, seed: int) -> np.random.Generator:
    return _stream(1, config.init_seed, seed)


def order_stream(config: Settings, seed: int) -> np.random.Generator:
    return _stream(2, config.order_seed, seed)


def dropout_key(config: GradientSettings, seed: int) -> int:
    return int(_stream(3, config.dropout_seed, seed).integers(2**32))


def scramble(x: Any) -> Any:
    """A 32-bit hash of an int, or of each entry of an int64 array or tensor."""
    x = x & 0xFFFFFFFF
    x = ((x ^ (x >> 16)) * MULTIPLIERS[0]) & 0xFFFFFFFF
    x = ((x ^ (x >> 13)) * MULTIPLIERS[1]) & 0xFFFFFFFF
    return x ^ (x >> 16)


def step_key(key: int, step: int) -> int:
    return int(scramble(key ^ scramble(step)))


def drop_below(rate: float) -> int:
    """A unit is dropped when its hash is less than this."""
    return round(rate * 2**32)
