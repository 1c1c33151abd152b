"""Full-batch Adam on every seed at once, and what the trained models then answer."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from compgen_utils.compute.machine import resolve
from compgen_utils.errors import InputError, check_count, unknown
from compgen_utils.even_odd.models import Model
from compgen_utils.even_odd.tasks import CHALLENGES, Task, digits
from compgen_utils.even_odd.weights import Weights

RATE = 0.03
MAX_SEEDS, MAX_EPOCHS = 200, 100_000
_KEPT_EPOCHS = (0, 1, 2, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000)
Floats = NDArray[np.float64]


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
        x, y = _coded(self.model, numbers, width, self.task.factor)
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
    They are so few that "auto" is the CPU.

    >>> trained = cg.even_odd.train(cg.even_odd.MODELS["CONV"], seeds=range(2), epochs=5)
    """
    chosen, device = _listed(seeds), resolve(device, small=True)
    epochs = check_count("epochs", epochs, 1, MAX_EPOCHS)
    if device.startswith("mps"):
        raise InputError("these models train in double precision, which mps lacks; use the cpu")
    x, y = (side.to(device) for side in _coded(model, task.train, task.width, task.factor))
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
        slopes = gradients()
        if model.sam:
            here = weights.values
            weights.values = _uphill(here, slopes, model.sam)
            slopes, weights.values = gradients(), here
        for parameter, slope in zip(parameters, slopes, strict=True):
            parameter.grad = slope.contiguous()  # the fused step reads memory in order
        optimiser.step()
    return history | {epochs: _copy(weights)}


def _listed(seeds: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds must be a collection, such as range(20), not {seeds!r}")
    chosen = tuple(
        check_count("a seed", seed, 0, 2**32 - 1) for seed in islice(seeds, MAX_SEEDS + 1)
    )
    if not 1 <= len(chosen) <= MAX_SEEDS:
        raise InputError(f"give from 1 to {MAX_SEEDS} seeds")
    return chosen


def _coded(model: Model, numbers: Sequence[int], width: int, factor: int) -> tuple[Tensor, Tensor]:
    inputs = model.encode(digits(numbers, width))
    return inputs, model.encode(digits([factor * value for value in numbers], width))


def _error(output: Tensor, target: Tensor) -> Tensor:
    return (output - target).square().sum((1, 2)) / len(target)


def _copy(weights: Weights) -> dict[str, Tensor]:
    return {name: value.detach().to("cpu", copy=True) for name, value in weights.values.items()}


def _uphill(values: dict[str, Tensor], slopes: Sequence[Tensor], step: float) -> dict[str, Tensor]:
    """Each seed's weights, moved a distance `step` along that seed's gradient."""
    length = torch.cat([slope.reshape(len(slope), -1) for slope in slopes], 1).norm(dim=1)
    scale = step / (length + 1e-12)
    return {
        name: value + slope * scale.view(-1, *[1] * (slope.ndim - 1))
        for (name, value), slope in zip(values.items(), slopes, strict=True)
    }
