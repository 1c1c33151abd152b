"""Ways to fit a curve, and the equivalent kernel of a fit.

A `Fit` takes training inputs and targets, and returns the fitted function. Inputs are (points,) or
(points, dimensions), and targets are (points,).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

from compgen_utils.errors import InputError

Floats = NDArray[np.float64]
Curve = Callable[[Floats], Floats]
Fit = Callable[[Floats, Floats], Curve]
MAX_POINTS = 2000
TREES, HIDDEN, DECAY = 100, 8, 1e-3
BANDWIDTH, DEGREE, SMOOTHING = 0.1, 5, 1e-3
QUERIES = np.linspace(-0.5, 1.5, 101)  # the data of `noisy_wave` lie between 0 and 1


def checked(x: ArrayLike, y: ArrayLike, least: int = 2) -> tuple[Floats, Floats]:
    """Training data as arrays, if it has from `least` to 2,000 points, all finite."""
    inputs, targets = np.asarray(x, np.float64), np.asarray(y, np.float64)
    if inputs.ndim not in (1, 2) or targets.shape != inputs.shape[:1]:
        raise InputError(f"give one target an input, not shapes {inputs.shape} and {targets.shape}")
    if not least <= len(targets) <= MAX_POINTS:
        raise InputError(f"this fit takes {least} to {MAX_POINTS:,} points, not {len(targets):,}")
    if not (np.isfinite(inputs).all() and np.isfinite(targets).all()):
        raise InputError("inputs and targets must be finite")
    return inputs, targets


def _rows(x: Floats) -> Floats:
    return np.reshape(x, (len(x), -1))


def plane(x: Floats, y: Floats) -> Curve:
    """Linear regression of `y` on `x`, as a function.

    >>> x, y = cg.extrapolation.noisy_wave()
    >>> cg.extrapolation.plane(x, y)(x).shape
    (30,)
    """
    x, y = checked(x, y)
    model = LinearRegression().fit(_rows(x), y)
    return lambda queries: np.asarray(model.predict(_rows(queries)))


def smoother(x: Floats, y: Floats, bandwidth: float = BANDWIDTH) -> Curve:
    """An average of the targets, weighted by a Gaussian of the distance to each input."""
    x, y = checked(x, y)
    if not bandwidth > 0:
        raise InputError(f"the bandwidth must be positive, not {bandwidth}")

    def curve(queries: Floats) -> Floats:
        squared = cdist(_rows(queries), _rows(x), "sqeuclidean")
        return np.asarray(softmax(-squared / (2 * bandwidth**2), axis=1) @ y)

    return curve


def polynomial(x: Floats, y: Floats, degree: int = DEGREE) -> Curve:
    """The least-squares polynomial of this `degree` from one input `x` to `y`.

    >>> x, y = cg.extrapolation.noisy_wave()
    >>> cg.extrapolation.polynomial(x, y, degree=3)(x).shape
    (30,)
    """
    x, y = checked(x, y, degree + 1)
    if x.ndim != 1 or degree < 0:
        raise InputError("a polynomial needs one-dimensional inputs and a degree of at least 0")
    return np.polynomial.Polynomial.fit(x, y, degree)


def spline(x: Floats, y: Floats, smoothing: float = SMOOTHING) -> Curve:
    """A cubic spline from one input `x` to `y`, with a penalty of `smoothing` on its curvature.

    Beyond the data it is straight, by definition.

    >>> x, y = cg.extrapolation.noisy_wave()
    >>> cg.extrapolation.spline(x, y)(x).shape
    (30,)
    """
    x, y = checked(x, y, 5)
    if x.ndim != 1 or len(np.unique(x)) < len(x):
        raise InputError("a spline needs one-dimensional inputs, no two of them equal")
    order = np.argsort(x)
    pieces = make_smoothing_spline(x[order], y[order], lam=smoothing)

    def curve(queries: Floats) -> Floats:
        # Left to itself, scipy would carry the last cubic on.
        edge = np.clip(queries, x.min(), x.max())
        return np.asarray(pieces(edge) + pieces(edge, 1) * (queries - edge))

    return curve


def grow_forest(x: Floats, y: Floats, seed: int = 0) -> Fit:
    """Grow a random forest. The `Fit` keeps its splits and averages new targets in its leaves."""
    x, y = checked(x, y)
    forest = RandomForestRegressor(TREES, random_state=seed).fit(_rows(x), y)
    draws = np.stack([np.bincount(rows, minlength=len(y)) for rows in forest.estimators_samples_])

    def leaves(points: Floats) -> NDArray[np.intp]:
        rows = _rows(points).astype(np.float32)  # what the trees were grown on
        return np.stack([tree.tree_.apply(rows) for tree in forest.estimators_])

    def fit(inputs: Floats, targets: Floats) -> Curve:
        if not np.array_equal(inputs, x):
            raise InputError("a grown forest takes new targets, but only for the same inputs")

        def curve(queries: Floats) -> Floats:
            answers = [
                np.bincount(home, drawn * targets)[found] / np.bincount(home, drawn)[found]
                for home, drawn, found in zip(leaves(x), draws, leaves(queries), strict=True)
            ]
            return np.asarray(np.mean(answers, axis=0))

        return curve

    return fit


def train_network(x: Floats, y: Floats, seed: int = 0) -> Fit:
    """Train one layer of sigmoids. The `Fit` goes on from those weights, so stays in their basin.

    Newton's method reaches a minimum closely enough to show the effect of a small change
    in one target, which would be lost in the noise of a first-order optimiser.
    """
    x, y = checked(x, y)
    centre, spread, scale = _rows(x).mean(axis=0), _rows(x).std() or 1, y.std() or 1
    first = (len(centre) + 1) * HIDDEN  # the hidden layer's weights come first, the bias last
    decay = np.append(np.full(first + HIDDEN, DECAY), 0)

    def forward(weights: Floats, points: Floats) -> tuple[Floats, Floats, Floats]:
        inputs = np.column_stack([(_rows(points) - centre) / spread, np.ones(len(points))])
        hidden = expit(inputs @ weights[:first].reshape(-1, HIDDEN))
        return inputs, hidden, hidden @ weights[first:-1] + weights[-1]

    def solve(points: Floats, targets: Floats, start: Floats) -> Floats:
        def loss(weights: Floats) -> tuple[float, Floats]:
            inputs, hidden, output = forward(weights, points)
            residual = output - targets / scale
            inner = inputs.T @ (residual[:, None] * hidden * (1 - hidden) * weights[first:-1])
            gradient = np.concatenate([inner.ravel(), residual @ hidden, [residual.sum()]])
            return (residual @ residual + decay @ weights**2) / 2, gradient + decay * weights

        def hessian(weights: Floats) -> Floats:
            return np.asarray(approx_fprime(weights, lambda near: loss(near)[1]))

        found = minimize(loss, start, method="trust-exact", jac=True, hess=hessian, tol=1e-9)
        return np.asarray(found.x)

    trained = solve(x, y, np.random.default_rng(seed).normal(size=first + HIDDEN + 1))

    def fit(inputs: Floats, targets: Floats) -> Curve:
        weights = solve(*checked(inputs, targets), trained)
        return lambda queries: scale * forward(weights, queries)[2]

    return fit


def forest_and_network(x: Floats, y: Floats, seed: int = 0) -> dict[str, Fit]:
    """The two models that depend on a `seed`, fitted to `x` and `y`, by their names in the book.

    >>> x, y = cg.extrapolation.noisy_wave()
    >>> len(cg.extrapolation.forest_and_network(x, y))
    2
    """
    return {"random forest": grow_forest(x, y, seed), "sigmoid network": train_network(x, y, seed)}


# The equivalent kernel: how far a prediction moves when one training target does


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

    It is 0 for a model that uses only its neighbours, and 0.5 for one that weights all alike.
    """
    nearest_first = np.argsort(np.abs(queries[:, None] - x), axis=1, kind="stable")
    sizes = np.take_along_axis(np.abs(weights), nearest_first, axis=1)
    return np.asarray(sizes[:, len(x) // 2 :].sum(axis=1) / sizes.sum(axis=1))
