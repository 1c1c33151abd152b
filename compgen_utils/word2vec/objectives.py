"""Both objectives in torch. The kernel's steps are held to their gradients."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from compgen_utils.word2vec import kernel
from compgen_utils.word2vec.cbow import Model, initial
from compgen_utils.word2vec.config import BLOCK, Config
from compgen_utils.word2vec.kernel import Examples


def linear(x: Tensor, m: Tensor) -> Tensor:
    """From a context (dimensions,) and weights (words, dimensions) to a score for each word."""
    return (m * x).sum(-1)


def broken_stick(x: Tensor, m: Tensor, n: Tensor, c: Tensor) -> Tensor:
    return (m * x + (n * x + c).clamp(min=0)).sum(-1)


def loss(scores: Tensor) -> Tensor:
    """The first score is the true word's, and the rest are the negatives'."""
    return -logsigmoid(scores[0]) - logsigmoid(-scores[1:]).sum()


def autograd_step(
    model: Model,
    examples: Examples,
    score: Callable[..., Tensor],
    objective: Callable[[Tensor], Tensor] = loss,
) -> dict[str, kernel.Floats]:
    """The change in each weight after one step of descent on all of `examples` together."""
    config, (text, reach, negatives) = model.config, examples
    weights = {name: torch.tensor(w, requires_grad=True) for name, w in model.weights.items()}
    vectors, *theirs = weights.values()
    for at, word in enumerate(text.tolist()):
        near = [i for i in range(len(text)) if 0 < abs(i - at) <= reach[at]]
        total = vectors[text[near].tolist()].sum(0)
        # The value is the mean, yet each word gets the whole error, as word2vec has it.
        x = total + (total / len(near) - total).detach()
        rows = [word, *(row for row in negatives[at % len(negatives)].tolist() if row != word)]
        objective(score(x, *(each[rows] for each in theirs))).backward()
    steps = {name: torch.zeros_like(w) if w.grad is None else w.grad for name, w in weights.items()}
    rates = dict.fromkeys("xmn", config.rate) | {"c": config.rate * config.offset_rate}
    return {name: -rates[name] * step.numpy() for name, step in steps.items()}


def kernel_step(model: Model, examples: Examples) -> dict[str, kernel.Floats]:
    """Train `model` on `examples` at its first rate, and return the change in each weight."""
    before = {name: weights.copy() for name, weights in model.weights.items()}
    kernel.descend(model.inputs, model.outputs, examples, model.config, (model.config.rate,) * 2)
    return {name: weights - before[name] for name, weights in model.weights.items()}


def disagreement(
    model: str, score: Callable[..., Tensor], objective: Callable[[Tensor], Tensor] = loss
) -> float:
    """How far the kernel's step for `model` is from autograd's, as a share of it.

    Autograd differentiates `objective` of `score`. Both take one step on four positions, from the
    same random weights.

    >>> from compgen_utils.word2vec import objectives
    >>> cg.word2vec.disagreement("linear", objectives.linear) < 1e-3
    True
    """
    config, rng = Config(model=model, dimensions=20), np.random.default_rng(0)
    words = rng.permutation(BLOCK + config.negatives).astype(np.int32)
    examples = Examples(words[:BLOCK], np.array([3, 1, 2, 1], np.int32), words[None, BLOCK:])
    start = initial(tuple(map(str, words)), config, 0)
    for weights in start.weights.values():
        weights[:] = rng.normal(0, 0.3, weights.shape)
    theirs, ours = autograd_step(start, examples, score, objective), kernel_step(start, examples)
    return max(float(abs(ours[name] - theirs[name]).max() / abs(ours[name]).max()) for name in ours)
