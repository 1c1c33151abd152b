"""Chapter 6's figures show the numbers that they are given, and its controls retrain."""

from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import pyplot as plt

from compgen_utils.display import even_odd_controls
from compgen_utils.display.explorers import explore_digits, explore_kernels
from compgen_utils.errors import InputError
from compgen_utils.even_odd import MODELS, train, withhold
from compgen_utils.extrapolation.fits import equivalent_kernel, noisy_wave, plane


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_an_error_of_zero_is_drawn_inside_the_log_axes():
    errors = np.array([0, 0.01, 30])
    run = SimpleNamespace(train=SimpleNamespace(error=errors), test=SimpleNamespace(error=errors))
    for axes in even_odd_controls.plot_errors({"mine": run}).axes:
        drawn, (low, high) = axes.collections[0].get_offsets()[:, 0], axes.get_xlim()
        np.testing.assert_allclose(drawn, [even_odd_controls.FLOOR, 0.01, 30])
        assert low < drawn.min() < drawn.max() < high


@pytest.fixture
def shown(monkeypatch):
    figures = []
    monkeypatch.setattr(even_odd_controls, "show", lambda figure, **_: figures.append(figure))
    return figures


def test_the_controls_retrain_on_the_chosen_digits(shown):
    panel = even_odd_controls.Retrainer({"SLP": MODELS["SLP"]}, [0], 200, places=[4])
    panel.width.value = 3  # which hides the digit that was fixed
    panel.fixed[1].value = True
    panel.button.click()
    matrix = shown[-1].axes[0].images[0].get_array()
    np.testing.assert_allclose(matrix, np.diag([1, 0, 1]), atol=0.05)
    assert not panel.button.disabled


def test_the_controls_explain_an_impossible_choice(shown, capsys):
    even_odd_controls.Retrainer({"SLP": MODELS["SLP"]}, [0], 1, places=[]).button.click()
    assert "fix at least one" in capsys.readouterr().out
    assert not shown


def test_the_explorers_refuse_what_they_cannot_show():
    narrow, wide = (train(MODELS["SLP"], withhold(width=width), [0], 1) for width in (5, 7))
    with pytest.raises(InputError, match="same task"):
        explore_digits({"a": narrow, "b": wide})
    with pytest.raises(InputError, match="at most 6 digits"):
        explore_digits({"b": wide})
    x, y = noisy_wave(points=5)
    with pytest.raises(InputError, match=r"shape \(101, 5\)"):
        explore_kernels({"plane": equivalent_kernel(plane, x, y, x)}, x, y, "")
