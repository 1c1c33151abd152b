"""Trying a reader's module before it trains, so that a mistake gets a message that names it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from compgen_utils.compute.machine import one_thread, seeded
from compgen_utils.errors import InputError
from compgen_utils.seq2seq.corpus import END, PAD

_CALL = "forward(source, previous)"


def check_class(module: object) -> type[nn.Module]:
    if isinstance(module, nn.Module):
        name = type(module).__name__
        raise InputError(f"pass the class {name}, not an instance: each seed builds its own")
    if not (isinstance(module, type) and issubclass(module, nn.Module)):
        raise InputError(f"a model is a name or a subclass of torch.nn.Module, not {module!r}")
    return module


@contextmanager
def _as_input_error(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(f"{what} failed with {type(error).__name__}: {error}") from error


@one_thread()
def check(
    module: type[nn.Module],
    sizes: tuple[int, int],
    words: int,
    steps: int,
    arguments: Mapping[str, Any] | None = None,
) -> None:
    """Refuse a module that breaks the protocol on `words` words and `steps` steps."""
    name, actions = module.__name__, sizes[1]
    with _as_input_error(f"{name}(words, actions)"), seeded(0):
        model = module(*sizes, **(arguments or {})).eval()
    source = torch.arange(2 * words).reshape(2, words) % (sizes[0] - 2) + 2
    source[1, 1:] = PAD

    def run(previous: Tensor) -> Tensor:
        given = f"{tuple(source.shape)} and {tuple(previous.shape)}"
        with _as_input_error(f"{name}.{_CALL} on the shapes {given}"), seeded(0):
            logits: Tensor = model(source, previous)
        found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        if found != (wanted := (*previous.shape, actions)):
            raise InputError(
                f"{name}.{_CALL} must return logits (batch, steps, actions), "
                f"here {wanted}, not {found}"
            )
        return logits

    previous = torch.full((2, max(steps, 3)), actions - 1)
    previous[:, 0] = END
    with torch.enable_grad():
        logits = run(previous[:, :3])
    if not logits.requires_grad:
        raise InputError(f"the logits of {name} depend on no parameter, so nothing can be learned")
    with torch.no_grad():
        run(previous)
        first = run(previous[:, :1])
    if not torch.allclose(first, logits[:, :1], rtol=1e-3, atol=1e-4, equal_nan=True):
        raise InputError(
            f"the logits of {name} at one step depend on later steps of `previous`, which hold "
            "the answer; mask those, as with nn.Transformer.generate_square_subsequent_mask"
        )
