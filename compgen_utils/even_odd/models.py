"""The paper's five models, and the others that it argues about."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace

import torch
from torch import Tensor

from compgen_utils.errors import InputError
from compgen_utils.even_odd.tasks import number
from compgen_utils.even_odd.weights import Weights


def _as_written(digits: Tensor) -> Tensor:
    return digits


def _read_digits(output: Tensor) -> Tensor:
    return number(output > 0.5)


@dataclass(frozen=True)
class Model:
    """A network, the code in which it reads and writes numbers, and its regularisers.

    `encode` turns (numbers, width) digits into (numbers, units), for inputs and targets alike.
    `network(x, weights)` maps (seeds, numbers, units) to the same shape, and the loss is taken
    there. `decode` reads that output as (seeds, numbers) whole numbers.

    `l2` weighs a penalty on the weights, `dropout` is the share of inputs dropped, and `sam` the
    radius of sharpness-aware steps.

    >>> model = cg.even_odd.Model(cg.even_odd.MODELS["SLP"].network, l2=0.01)
    """

    network: Callable[[Tensor, Weights], Tensor]
    encode: Callable[[Tensor], Tensor] = _as_written
    decode: Callable[[Tensor], Tensor] = _read_digits
    _: KW_ONLY
    l2: float = 0.0  # the sum of squared weights joins the loss with this factor
    dropout: float = 0.0  # on the inputs, and wherever the network calls `weights.drop`
    sam: float = 0.0  # the radius of sharpness-aware minimisation, which seeks flat optima

    def __post_init__(self) -> None:
        for name, limit in (("l2", math.inf), ("dropout", 1), ("sam", math.inf)):
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 <= value < limit:
                raise InputError(f"{name} must be at least 0 and below {limit}, not {value!r}")


def _linear(x: Tensor, weights: Weights) -> Tensor:
    return x @ weights("W", x.shape[-1], x.shape[-1])


def _mlp(x: Tensor, weights: Weights) -> Tensor:
    units, hidden = x.shape[-1], 32
    h = torch.sigmoid(x @ weights("U", units, hidden, sd=0.3) + weights("b", 1, hidden))
    return weights.drop(h) @ weights("V", hidden, units) + weights("c", 1, units)


def _orthogonal(x: Tensor, weights: Weights) -> Tensor:
    # The Q of a Gaussian matrix is uniformly random but for its columns' signs, which abs drops.
    q: Tensor = torch.linalg.qr(weights("M", x.shape[-1], x.shape[-1], sd=1)).Q
    return (x @ q).abs()


def _convolution(x: Tensor, weights: Weights) -> Tensor:
    windows = torch.nn.functional.pad(x, (2, 2)).unfold(-1, 5, 1)  # (seeds, numbers, places, 5)
    return (windows * weights("filter", 1, 1, 5)).sum(-1)


def _project(digits: Tensor) -> Tensor:
    """The paper's equation 1 with n = 1 and beta = ln 2: the number's value."""
    return number(digits)[..., None]


_SLP, _MLP = Model(_linear), Model(_mlp)
_PROJ = Model(_linear, _project, lambda r: r[..., 0].round())
MODELS = {
    "SLP": _SLP,
    "MLP": _MLP,
    "FLIP": Model(_linear, lambda d: 1 - d, lambda output: number(output < 0.5)),
    "ORTHO": Model(_orthogonal),
    "CONV": Model(_convolution),
    "PROJ": _PROJ,
    "PROJ-MLP": replace(_PROJ, network=_mlp),
}
