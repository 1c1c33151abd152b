"""How well a model predicts text, and how much of that it owes to its relu."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.word2vec.cbow import Model, Sampler
from compgen_utils.word2vec.config import BLOCK, Config
from compgen_utils.word2vec.corpus import Corpus, Ids
from compgen_utils.word2vec.kernel import Floats

_POSITIONS = 40_000
_BATCH = 100
_BENT_WORDS, _BENT_CONTEXTS = 200, 4000


class Probe(NamedTuple):
    """A fixed sample of positions in a text, which every model of that corpus is measured on."""

    contexts: Ids  # (positions, 2 × window), with -1 beyond each position's reach
    targets: Ids  # (positions, 1 + negatives): the true word first


def probe(corpus: Corpus, ids: Ids) -> Probe:
    """Positions of `ids`, with the default subsampling, windows and negatives of `corpus`."""
    rng, config = np.random.default_rng(0), replace(Config(), shared=BLOCK)
    text, reach, negatives = Sampler(corpus, config).draw(ids, rng)
    draws = rng.permutation(len(negatives))[:_POSITIONS]  # a position a draw: none is shared
    at = draws * BLOCK
    offsets = np.delete(np.arange(-config.window, config.window + 1), config.window)  # all but 0
    places = at[:, None] + offsets
    inside = (abs(offsets) <= reach[at, None]) & (places >= 0) & (places < len(text))
    contexts = np.where(inside, text.take(places, mode="clip"), -1)
    return Probe(contexts, np.column_stack([text[at], negatives[draws]]))


def context_vectors(model: Model, contexts: Ids) -> Floats:
    """(positions, dimensions): the mean of each context's word vectors."""
    shares = (contexts >= 0) / (contexts >= 0).sum(axis=1, keepdims=True, dtype=np.float32)
    return np.asarray(np.einsum("pw,pwd->pd", shares, model.weights["x"][contexts]), np.float32)


def _relu(model: Model, x: Floats, words: Ids) -> Floats:
    t = model.weights["n"][words] * x + model.weights["c"][words]
    return np.asarray(np.maximum(t, (1 - model.config.bend) * t).sum(axis=-1))


def score_parts(model: Model, sample: Probe) -> NDArray[np.float32]:
    """(2, positions, targets): each score's linear part, and its relu part."""
    parts = np.zeros((2, *sample.targets.shape), np.float32)
    for start in range(0, len(sample.targets), _BATCH):
        rows = slice(start, start + _BATCH)
        x, words = context_vectors(model, sample.contexts[rows]), sample.targets[rows]
        parts[0, rows] = (model.weights["m"][words] @ x[:, :, None])[:, :, 0]
        if not model.config.linear:
            parts[1, rows] = _relu(model, x[:, None], words)
    return parts


def _bent_share(model: Model, sample: Probe) -> float:
    """Of the variance of a word's score over contexts, the share that no plane can fit."""
    x = context_vectors(model, sample.contexts[:_BENT_CONTEXTS])
    words = sample.targets[:_BENT_WORDS, 0]
    scores = x @ model.weights["m"][words].T + np.stack([_relu(model, x, w) for w in words], 1)
    plane = np.column_stack([x, np.ones(len(x))])
    fitted, _, rank, _ = np.linalg.lstsq(plane, scores.astype(np.float64), rcond=None)
    missed = np.square(scores - plane @ fitted).sum() / max(1, len(x) - rank)
    return float(missed / scores.var(axis=0, ddof=1).sum())


def measure(model: Model, sample: Probe) -> dict[str, float]:
    """The `loss` in nats a position, and two sizes of the non-linearity.

    `relu_size` is the SD of the scores' relu part over that of their linear part. A relu that
    is always on is linear too, so `bent_share` is the share of the scores' variance that is not.
    `common_share` is the share of the contexts' squared length that is in their mean.
    """
    linear, relu = score_parts(model, sample).astype(np.float64)
    scores, (true, drawn) = linear + relu, np.split(sample.targets, [1], axis=1)
    wrong = np.logaddexp(0, scores[:, 1:]) * (drawn != true)
    loss = np.logaddexp(0, -scores[:, 0]) + wrong.sum(axis=1)
    x = context_vectors(model, sample.contexts[:_BENT_CONTEXTS])
    return {
        "common_share": float(np.square(x.mean(axis=0)).sum() / np.square(x).sum(axis=1).mean()),
        "loss": float(loss.mean()),
        "relu_size": float(relu.std() / linear.std()),
        "bent_share": 0.0 if model.config.linear else _bent_share(model, sample),
    }
