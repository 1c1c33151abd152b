"""Telling whether a reader's code is the code that a run began with.

Source text is not enough: a closure, a `partial` or a global can change a model and leave its
text alone. So a run also keeps what the code does to one batch.
"""

import hashlib
import inspect
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from compgen_utils.compute.machine import seeded
from compgen_utils.seq2seq.corpus import Pairs
from compgen_utils.seq2seq.engines import Network, Variant, Weights, learned

_EXAMPLES = 8
_TOLERANCE = 1e-3  # processors and versions of torch round differently


def _parts(role: str, code: Any) -> list[Any]:
    """The functions and constants that define a reader's code."""
    if not isinstance(code, type):
        return [code]
    if role != "module":
        return [part for part in vars(code).values() if inspect.isfunction(part)]
    own = (base for base in code.__mro__[:-1] if not base.__module__.startswith("torch."))
    return [
        inspect.unwrap(part) if inspect.isfunction(part) else f"{name}={part!r}"
        for base in own
        for name, part in vars(base).items()
        if inspect.isfunction(part) or (isinstance(part, int | float | str) and name[:2] != "__")
    ]


def fingerprints(variant: Variant) -> dict[str, str]:
    """The name of each of a reader's functions, with a hash of its source where that is known."""
    found = {}
    for role, code in vars(variant).items():
        if code is not None:
            parts = _parts(role, code)
            source = "".join(part for part in parts if isinstance(part, str))
            with suppress(OSError):
                source += "".join(map(inspect.getsource, filter(inspect.isfunction, parts)))
            name = getattr(code, "__name__", type(code).__name__)
            found[role] = f"{name} {hashlib.sha256(source.encode()).hexdigest()[:8]}"
    return found


def _constants(code: Any) -> dict[str, Any]:
    """What a `partial` or a closure has captured, by name."""
    if isinstance(code, partial):
        return _constants(code.func) | dict(enumerate(code.args)) | code.keywords  # type: ignore[return-value]
    return dict(inspect.getclosurevars(code).nonlocals) if inspect.isfunction(code) else {}


def probed(pairs: Pairs) -> Pairs:
    """The batch that code is tried on: a few training examples, from short to long."""
    by_length = np.argsort(np.count_nonzero(pairs.target, axis=1), kind="stable")
    return pairs.take(by_length[np.linspace(0, len(by_length) - 1, _EXAMPLES).astype(int)])


def _probe(engine: Network, batch: Pairs) -> list[float]:
    """Sizes of the initial weights, and losses and gradients on the batch."""
    rng, start = np.random.default_rng(0), engine.initial(0)
    # With noise, a part that starts at zero affects the result too.
    weights = start | {
        name: np.asarray(x + 0.1 * rng.standard_normal(x.shape), x.dtype)
        for name, x in sorted(learned(start).items())
    }
    loss, gradient = engine.gradient(weights, batch, 0, 0)
    arrays = (part[name] for part in (learned(start), gradient) for name in sorted(part))
    return [loss, engine.loss(weights, batch), *(float(np.linalg.norm(x)) for x in arrays)]


def shapes(weights: Weights) -> dict[str, list[int]]:
    return {name: list(x.shape) for name, x in sorted(learned(weights).items())}


def behaviour(engine: Network, variant: Variant, batch: Pairs) -> dict[str, Any]:
    """What a manifest keeps. Code that is not repeatable under one seed gets no `probe`."""
    constants = {
        f"{role}'s {name}": repr(value)
        for role, code in vars(variant).items()
        for name, value in _constants(code).items()
        if isinstance(value, int | float | str | None)
    }
    with seeded(0, "cpu"):
        probe = _probe(engine, batch)
        repeats = probe == _probe(engine, batch)
    found = {"constants": constants, "shapes": shapes(engine.initial(0))}
    return found | {"probe": probe} if repeats else found


def behaves_alike(stored: list[float], wanted: list[float]) -> bool:
    return len(stored) == len(wanted) and np.allclose(stored, wanted, _TOLERANCE, 1e-6)
