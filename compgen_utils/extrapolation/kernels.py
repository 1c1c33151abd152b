"""The equivalent kernel: how far a prediction moves when one training target does."""

from typing import NamedTuple

import numpy as np

from compgen_utils.errors import InputError
from compgen_utils.extrapolation.fits import Fit, Floats, checked

QUERIES = np.linspace(-0.5, 1.5, 101)  # the data lie between 0 and 1


class Kernel(NamedTuple):
    """A model's `prediction` at each query, and the `weights` (queries, points) behind it.

    >>> nearest = cg.extrapolation.Kernel(np.ones(3), weights=np.eye(3))
    """

    prediction: Floats  # (queries,)
    weights: Floats  # (queries, training points)


def wave(x: Floats) -> Floats:
    return np.sin(2 * np.pi * x)


def noisy_wave(seed: int = 0, points: int = 30) -> tuple[Floats, Floats]:
    """One input drawn from each of `points` equal parts of [0, 1], and a sine with noise.

    The noise has an SD of 0.1, and `seed` decides both.

    >>> [len(part) for part in cg.extrapolation.noisy_wave(points=8)]
    [8, 8]
    """
    rng = np.random.default_rng(seed)
    x = (np.arange(points) + rng.uniform(0.1, 0.9, points)) / points
    return x, wave(x) + rng.normal(0, 0.1, points)


def equivalent_kernel(
    fit: Fit, x: Floats, y: Floats, queries: Floats = QUERIES, step: float = 1e-3
) -> Kernel:
    """Raise each target in turn by `step`, and fit again. Exact for a fit that is linear in y."""
    x, y = checked(x, y)
    if not step > 0:
        raise InputError(f"the step must be positive, not {step}")
    before = fit(x, y)(queries)
    after = np.stack([fit(x, y + nudge)(queries) for nudge in step * np.eye(len(y))], axis=1)
    return Kernel(before, (after - before[:, None]) / step)


def far_share(weights: Floats, x: Floats, queries: Floats = QUERIES) -> Floats:
    """(queries,): the share of all |weight| on the half of the points furthest from the query.

    It is 0 for a model that hears only its neighbours, and 0.5 for one that hears all alike.
    """
    nearest_first = np.argsort(np.abs(queries[:, None] - x), axis=1, kind="stable")
    sizes = np.take_along_axis(np.abs(weights), nearest_first, axis=1)
    return np.asarray(sizes[:, len(x) // 2 :].sum(axis=1) / sizes.sum(axis=1))
