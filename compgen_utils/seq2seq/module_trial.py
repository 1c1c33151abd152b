"""Trying a reader's module on made-up input, and refusing one that breaks the protocol."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from compgen_utils.compute.machine import one_thread, seeded
from compgen_utils.errors import InputError, as_input_error
from compgen_utils.seq2seq.corpus import END, PAD
from compgen_utils.seq2seq.family import PaddingError

_COMPARED = 8  # steps whose logits are compared
_DRAWS = 6  # of random numbers, to measure the noise of a module that has any when it is tested
_UPDATES, _RATE = 5, 0.01
_CPU_ROUNDING, _GPU_ROUNDING = 1e-3, 1e-2  # as shares of a logit; a GPU may multiply in 19 bits


@one_thread()
def try_module(
    module: Callable[..., Any],
    arguments: Mapping[str, Any],
    sizes: tuple[int, int],
    words: tuple[int, int],
    steps: int,
    device: str,
) -> None:
    """Run a module on the fewest and the most `words` of a command, and on `steps` steps."""
    name, (shortest, longest), actions = module.__name__, words, sizes[1]
    with as_input_error(f"{name}(words, actions)"), seeded(0, device):
        trial = _Trial(module(*sizes, **arguments).to(device).eval(), actions, device)
    source = torch.arange(2 * longest, device=device).reshape(2, -1) % (sizes[0] - 2) + 2
    source[1, shortest:] = PAD
    previous = torch.arange(2 * max(steps, 3), device=device).reshape(2, -1)
    previous = previous % max(actions - 1, 1) + min(actions - 1, 1)
    previous[:, 0] = END
    with torch.enable_grad():
        if not trial.logits(source, previous[:, :3]).requires_grad:
            raise InputError(
                f"the logits of {name} depend on no parameter, so nothing can be learned"
            )
    with torch.no_grad():
        trial.logits(source, previous)
    previous = previous[:, :_COMPARED]
    trial.check_order(source, previous)
    trial.update(source, previous)
    trial.check_order(source, previous)
    trial.check_padding(source, previous, shortest)


class _Trial:
    def __init__(self, model: nn.Module, actions: int, device: str) -> None:
        self._model, self._actions, self._device = model, actions, device
        self._name = type(model).__name__

    def logits(self, source: Tensor, previous: Tensor, seed: int = 0) -> Tensor:
        call = f"{self._name}.forward(source, previous)"
        given = f"{tuple(source.shape)} and {tuple(previous.shape)}"
        what = f"on {self._device}, {call} on the shapes {given}"
        with as_input_error(what), seeded(seed, self._device):
            logits: Tensor = self._model(source.clone(), previous.clone())
        found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        if found != (wanted := (*previous.shape, self._actions)):
            raise InputError(
                f"{call} must return logits (batch, steps, actions), here {wanted}, not {found}"
            )
        return logits

    def update(self, source: Tensor, previous: Tensor) -> None:
        """Train a little, since a layer that starts at zero hides all that lies before it.

        Noise would not do: it would also move weights that training never does, such as the
        embedding at a `padding_idx`.
        """
        learned = [x for x in self._model.parameters() if x.requires_grad]
        self._model.train()
        for step in range(_UPDATES):
            with torch.enable_grad():
                logits = self.logits(source, previous, step).flatten(0, 1)
                with as_input_error(f"on {self._device}, the gradient of {self._name}"):
                    loss = nn.functional.cross_entropy(logits, previous.roll(-1, dims=1).flatten())
                    gradients = torch.autograd.grad(loss, learned, materialize_grads=True)
            with torch.no_grad():
                for weight, gradient in zip(learned, gradients, strict=True):
                    weight.sub_(gradient.to_dense().nan_to_num().sign(), alpha=_RATE)
        self._model.eval()

    def _comparison(self, source: Tensor, previous: Tensor) -> tuple[Tensor, Callable[..., bool]]:
        """The logits, and a test of equality that allows for rounding and the module's noise."""
        logits, *again = (self.logits(source, previous, seed).float() for seed in range(_DRAWS))
        rounding = _CPU_ROUNDING if self._device == "cpu" else _GPU_ROUNDING
        noise = (logits - torch.stack(again)).nan_to_num(0, 0, 0).abs().max().item()
        usual = logits.nan_to_num(0, 0, 0).abs().median().item()
        slack = rounding * min(max(usual, 0.01), 10) + 4 * noise
        return logits, lambda a, b: torch.allclose(a.float(), b, rounding, slack, equal_nan=True)

    @torch.no_grad()
    def check_order(self, source: Tensor, previous: Tensor) -> None:
        whole, same = self._comparison(source, previous)
        for steps in range(1, previous.shape[1]):
            if not same(self.logits(source, previous[:, :steps]), whole[:, :steps]):
                raise InputError(
                    f"the logits of {self._name} at one step depend on later steps of `previous`, "
                    "which hold the answer; mask those, as with "
                    "nn.Transformer.generate_square_subsequent_mask"
                )

    @torch.no_grad()
    def check_padding(self, source: Tensor, previous: Tensor, words: int) -> None:
        """The second command, which has this many `words`, must be answered as if it were alone."""
        whole, same = self._comparison(source, previous)
        if not same(self.logits(source[1:], previous[1:]), whole[1:]):
            cause, cure = "the other commands of its batch", "check each layer's batch_first"
        elif not same(self.logits(source[1:, :words], previous[1:]), whole[1:]):
            cause = "its padding, and so on the longest command of its batch"
            cure = "mask the places where `source` is 0, or use pack_padded_sequence"
        else:
            return
        raise PaddingError(f"the answer of {self._name} to a command depends on {cause}; {cure}")
