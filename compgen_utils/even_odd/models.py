"""The paper's five models and some variants, and full-batch Adam on many seeds of one at once."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from compgen_utils.compute.machine import resolve
from compgen_utils.errors import InputError, check_count, unknown
from compgen_utils.even_odd.tasks import CHALLENGES, Task, digits, number

RATE = 0.03
MAX_SEEDS, MAX_EPOCHS = 200, 100_000
_KEPT_EPOCHS = (0, 1, 2, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000)
Floats = NDArray[np.float64]


class Weights:
    """A network's weights, for many seeds at once: `weights("W", 5, 5)` is a (seeds, 5, 5) tensor.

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


class Answers(NamedTuple):
    output: Floats  # (seeds, numbers, units), in the model's own code
    read: Floats  # (seeds, numbers): the number that each output is read as
    error: Floats  # (seeds,): squared error, summed over units and averaged over numbers
    accuracy: Floats  # (seeds,): the share of numbers that are read exactly right


@dataclass(frozen=True, repr=False)
class Trained:
    """The `seeds` of one `model` on one `task`, as `train` gives them.

    `history[epoch][name]` is a (seeds, ...) tensor of weights.

    >>> len(cg.even_odd.train(cg.even_odd.MODELS["SLP"], seeds=range(2), epochs=5).seeds)
    2
    """

    model: Model
    task: Task
    seeds: tuple[int, ...]
    history: Mapping[int, Mapping[str, Tensor]]

    def __repr__(self) -> str:
        return f"<{len(self.seeds)} seeds trained for {max(self.history):,} epochs>"

    @property
    def train(self) -> Answers:
        return self.answer(self.task.train)

    @property
    def test(self) -> Answers:
        return self.answer(self.task.test)

    def answer(
        self, numbers: Iterable[int], width: int | None = None, epoch: int | None = None
    ) -> Answers:
        """Run every seed on `numbers`, by default at the task's width and the last epoch."""
        numbers = list(numbers)
        if not numbers:
            raise InputError("give at least one number to answer")
        width = self.task.width if width is None else width
        x, y = _encoded(self.model, numbers, width, self.task.factor)
        output = self._run(x, epoch)
        read = self.model.decode(output).double().numpy()
        accuracy = (read == self.task.factor * np.array(numbers, np.int64)).mean(axis=1)
        return Answers(output.numpy(), read, _error(output, y).numpy(), accuracy)

    def matrix(self, epoch: int | None = None) -> Floats:
        """(seeds, from, to): the output for each input unit alone, which is a linear layer's W."""
        units = self.model.encode(digits([0], self.task.width)).shape[-1]
        return self._run(torch.eye(units, dtype=torch.float64), epoch).numpy()

    def _run(self, x: Tensor, epoch: int | None) -> Tensor:
        epoch = max(self.history) if epoch is None else epoch
        if epoch not in self.history:
            raise unknown("kept epoch", epoch, map(str, self.history))
        weights = Weights(self.seeds, self.history[epoch])
        return self.model.network(x.expand(len(self.seeds), -1, -1), weights)


def train(
    model: Model,
    task: Task = CHALLENGES["odd numbers"],
    seeds: Iterable[int] = range(20),
    epochs: int = 1000,
    device: str = "cpu",
) -> Trained:
    """Train up to 200 `seeds` of `model` on `task`, for `epochs` steps on all its numbers.

    Up to rounding, a seed's result does not depend on which others are trained beside it. Whichever
    `device` they trained on, the weights come back on the CPU.
    The models are so small that "auto" is the CPU.

    >>> trained = cg.even_odd.train(cg.even_odd.MODELS["CONV"], seeds=range(2), epochs=5)
    """
    chosen, device = _checked_seeds(seeds), resolve(device, small=True)
    epochs = check_count("epochs", epochs, 1, MAX_EPOCHS)
    if device.startswith("mps"):
        raise InputError("these models train in double precision, which mps lacks; use the cpu")
    x, y = (side.to(device) for side in _encoded(model, task.train, task.width, task.factor))
    x, weights = x.expand(len(chosen), -1, -1).contiguous(), Weights(chosen, device=device)
    # As the default device, so that a constant in a reader's network is made there too.
    with nullcontext() if device == "cpu" else torch.device(device):
        return Trained(model, task, chosen, _descend(model, x, y, weights, epochs))


def _descend(
    model: Model, x: Tensor, y: Tensor, weights: Weights, epochs: int
) -> dict[int, dict[str, Tensor]]:
    if (shape := model.network(x, weights).shape) != x.shape:
        raise InputError(f"the network turned shape {tuple(x.shape)} into {tuple(shape)}")
    if not (parameters := list(weights.values.values())):
        raise InputError("the network asked for no weights, so there is nothing to train")
    weights.dropout = model.dropout
    optimiser = torch.optim.Adam(parameters, RATE, weight_decay=2 * model.l2, fused=True)

    def gradients() -> Sequence[Tensor]:
        # A sum over seeds, so that each seed's weights get the gradient of its own loss.
        loss = _error(model.network(weights.drop(x), weights), y).sum()
        return torch.autograd.grad(loss, parameters)

    history = {}
    for epoch in range(epochs):
        if epoch in _KEPT_EPOCHS:
            history[epoch] = _copy(weights)
        grads = gradients()
        if model.sam:
            here = weights.values
            weights.values = _sam_step(here, grads, model.sam)
            grads, weights.values = gradients(), here
        for parameter, grad in zip(parameters, grads, strict=True):
            parameter.grad = grad.contiguous()  # the fused step reads memory in order
        optimiser.step()
    return history | {epochs: _copy(weights)}


def _checked_seeds(seeds: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds must be a collection, such as range(20), not {seeds!r}")
    chosen = tuple(
        check_count("a seed", seed, 0, 2**32 - 1) for seed in islice(seeds, MAX_SEEDS + 1)
    )
    if not 1 <= len(chosen) <= MAX_SEEDS:
        raise InputError(f"give from 1 to {MAX_SEEDS} seeds")
    return chosen


def _encoded(
    model: Model, numbers: Sequence[int], width: int, factor: int
) -> tuple[Tensor, Tensor]:
    inputs = model.encode(digits(numbers, width))
    return inputs, model.encode(digits([factor * value for value in numbers], width))


def _error(output: Tensor, target: Tensor) -> Tensor:
    return (output - target).square().sum((1, 2)) / len(target)


def _copy(weights: Weights) -> dict[str, Tensor]:
    return {name: value.detach().to("cpu", copy=True) for name, value in weights.values.items()}


def _sam_step(values: dict[str, Tensor], grads: Sequence[Tensor], step: float) -> dict[str, Tensor]:
    """Each seed's weights, moved a distance `step` along that seed's gradient."""
    length = torch.cat([grad.reshape(len(grad), -1) for grad in grads], 1).norm(dim=1)
    scale = step / (length + 1e-12)
    return {
        name: value + grad * scale.view(-1, *[1] * (grad.ndim - 1))
        for (name, value), grad in zip(values.items(), grads, strict=True)
    }
