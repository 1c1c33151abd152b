"""The fits and their kernels, against closed forms and the libraries' own models."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor

from compgen_utils.errors import InputError
from compgen_utils.extrapolation import fits, orbits
from compgen_utils.extrapolation.experiments import Arc, bearing, slope
from compgen_utils.extrapolation.fits import QUERIES, equivalent_kernel, far_share, noisy_wave

X, Y = noisy_wave(3, points=12)
seeds = st.integers(0, 2**32 - 1)


@settings(max_examples=10)
@given(seeds, st.integers(0, 5))
def test_a_polynomial_s_kernel_is_its_hat_matrix(seed, degree):
    x, y = noisy_wave(seed, 12)
    kernel = equivalent_kernel(partial(fits.polynomial, degree=degree), x, y)
    hat = np.vander(QUERIES, degree + 1) @ np.linalg.pinv(np.vander(x, degree + 1))
    np.testing.assert_allclose(kernel.weights, hat, atol=1e-6)
    np.testing.assert_allclose(kernel.prediction, hat @ y, atol=1e-6)


def test_a_spline_s_kernel_solves_its_penalised_problem():
    """Integrate the squared curvature of the natural splines through each unit vector."""
    basis, fine = CubicSpline(X, np.eye(12), bc_type="natural"), np.linspace(X[0], X[-1], 20001)
    bending = basis(fine, 2).T @ basis(fine, 2) * (fine[1] - fine[0])
    hat = np.linalg.inv(np.eye(12) + fits.SMOOTHING * bending)
    order = np.random.default_rng(0).permutation(12)
    found = equivalent_kernel(fits.spline, X[order], Y[order], X).weights
    np.testing.assert_allclose(found, hat[:, order], atol=1e-5)
    beyond = (basis(X[-1]) + (1.5 - X[-1]) * basis(X[-1], 1)) @ hat @ Y
    assert fits.spline(X, Y)(np.array([1.5]))[0] == pytest.approx(beyond, abs=1e-4)


def test_the_forest_is_scikit_learn_s_and_its_kernel_an_average():
    kernel = equivalent_kernel(fits.grow_forest(X, Y, seed=5), X, Y)
    forest = RandomForestRegressor(100, random_state=5).fit(X[:, None], Y)
    np.testing.assert_allclose(kernel.prediction, forest.predict(QUERIES[:, None]), atol=1e-12)
    np.testing.assert_allclose(kernel.weights @ Y, kernel.prediction, atol=1e-9)
    np.testing.assert_allclose(kernel.weights.sum(axis=1), 1)
    assert kernel.weights.min() > -1e-9


def test_the_network_s_kernel_predicts_a_refit_on_other_targets():
    fit = fits.train_network(X, Y)
    kernel = equivalent_kernel(fit, X, Y)
    change = np.random.default_rng(1).normal(0, 1e-3, 12)
    moved = fit(X, Y + change)(QUERIES) - kernel.prediction
    assert np.abs(kernel.weights @ change - moved).max() < 0.03 * np.abs(moved).max()
    np.testing.assert_allclose(kernel.weights.sum(axis=1), 1, atol=0.03)
    assert np.abs(fit(X, Y)(X) - Y).max() < 0.25


def test_the_smoother_runs_from_the_nearest_neighbour_to_the_mean():
    x, y = Arc().sample()
    queries = np.random.default_rng(0).normal(size=(20, 2))
    nearest = KNeighborsRegressor(1).fit(x, y).predict(queries)
    np.testing.assert_allclose(fits.smoother(x, y, 1e-5)(queries), nearest)
    np.testing.assert_allclose(fits.smoother(x, y, 1e5)(queries), y.mean())


def test_the_far_share():
    weights = np.array([[3, 1, 0, 0], [1, -1, 1, -1], [1, 0, 0, -3]])
    shares = far_share(weights, np.arange(4.0), np.array([0, 0, 9.0]))
    np.testing.assert_allclose(shares, [0, 0.5, 0.25])


@given(seeds, st.floats(0.01, 0.99))
def test_the_two_targets_agree_on_the_arc_and_part_across_it(seed, distance):
    arc = Arc(distance=distance, noise=0)
    x, y = arc.sample(seed)
    np.testing.assert_allclose(bearing(x), y, atol=1e-12)
    exact = fits.plane(x, y)
    assert arc.errors(exact, slope)["across"] < 1e-9
    typical = arc.errors(lambda points: np.zeros(len(points)))["along"]
    expected = {"along": 0, "across": distance * typical}
    assert arc.errors(exact, bearing) == pytest.approx(expected, abs=1e-9)


def test_every_orbit_obeys_kepler_s_third_law():
    for orbit in (orbits.KNOWN | orbits.BEYOND).values():
        assert orbit.period == pytest.approx(orbit.size**1.5, rel=0.015)


@settings(max_examples=20)
@given(st.floats(0.1, 10), st.floats(-2, 2))
def test_each_law_recovers_its_own_form(c, k):
    far = np.array([7.0])
    assert orbits.power_law(X, c * X**k)(far) == pytest.approx(c * far**k)
    assert orbits.exponential(X, c * np.exp(k * X))(far) == pytest.approx(c * np.exp(k * far))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fits.plane(X, Y[1:]), "one target an input"),
        (lambda: fits.plane(X, Y * np.nan), "finite"),
        (lambda: fits.polynomial(X[:5], Y[:5]), "6 to 2,000 points, not 5"),
        (lambda: fits.polynomial(*Arc().sample()), "one-dimensional"),
        (lambda: fits.spline(np.zeros(12), Y), "no two of them equal"),
        (lambda: fits.smoother(X, Y, 0), "bandwidth"),
        (lambda: fits.grow_forest(X, Y)(X + 1, Y), "same inputs"),
        (lambda: equivalent_kernel(fits.plane, X, Y, step=0), "step"),
        (lambda: orbits.power_law(X, Y), "positive values"),
        (lambda: Arc(distance=1), "distance must be from 0 to 0.99"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
