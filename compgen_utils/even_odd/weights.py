"""The weights of many seeds of one network, stacked so that they train as one."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from compgen_utils.errors import InputError


class Weights:
    """What a network asks for its weights: `weights("W", 5, 5)` is a (seeds, 5, 5) tensor.

    The first request for a name draws it from a normal distribution, each seed's part from
    that seed's own generator. Later requests return the same tensor.
    """

    def __init__(
        self, seeds: Sequence[int], values: Mapping[str, Tensor] | None = None, device: str = "cpu"
    ) -> None:
        self.values, self._device = dict(values or {}), device
        self.dropout = 0.0  # raised only while training
        self._generators = [np.random.default_rng(seed) for seed in seeds]

    def __call__(self, name: str, *shape: int, sd: float = 0.01) -> Tensor:
        if name not in self.values:
            draws = np.stack([generator.normal(0, sd, shape) for generator in self._generators])
            self.values[name] = torch.from_numpy(draws).to(self._device).requires_grad_()
        if (held := tuple(self.values[name].shape[1:])) != shape:
            raise InputError(
                f"the weights {name!r} have shape {held} and cannot serve as {shape}; "
                "a network whose weights depend on the width works at one width only"
            )
        return self.values[name]

    def drop(self, units: Tensor) -> Tensor:
        """Dropout on (seeds, numbers, units). Outside training it changes nothing."""
        if not self.dropout:
            return units
        draws = np.stack([generator.random(units.shape[1:]) for generator in self._generators])
        mask = torch.from_numpy((draws >= self.dropout) / (1 - self.dropout))
        return units * mask.to(units.device)
