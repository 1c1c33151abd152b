"""Chapters 6 and 7: their own code equals the library's, and their prose holds."""

from functools import partial

import numpy as np
import pytest
import torch

from compgen_utils.even_odd import CHALLENGES, MODELS, digits, train
from compgen_utils.extrapolation import fits, orbits
from compgen_utils.extrapolation.experiments import Arc
from compgen_utils.studies import even_odd
from tests.notebooks.cells import chapter, defined


@pytest.mark.parametrize("name", ["SLP", "FLIP", "ORTHO", "CONV", "PROJ"])
def test_each_model_trains_as_the_library_s_does(name):
    names, library = defined(6), train(MODELS[name], seeds=[0], epochs=30)
    model, (start,) = names[name](), library.history[0].values()
    torch.nn.utils.vector_to_parameters(start.flatten().float(), model.parameters())
    names["train"](model, names["even"], names["even"], epochs=30)
    output = model(model.encode(names["odd"])).detach()
    np.testing.assert_allclose(output, library.test.output[0], atol=2e-3)


def test_the_mlp_is_the_library_s():
    names, library = defined(6), train(MODELS["MLP"], seeds=[0], epochs=30)
    model, weights = names["MLP"](), library.history[30]
    flat = torch.cat([weights[name][0].T.flatten() for name in "UbVc"])
    torch.nn.utils.vector_to_parameters(flat.float(), model.parameters())
    np.testing.assert_allclose(model(names["odd"]).detach(), library.test.output[0], atol=1e-5)


def test_chapter_7_s_cells_equal_the_library():
    names, (x, y), wave = defined(7), Arc().sample(), fits.noisy_wave(points=8)
    np.testing.assert_allclose(names["smoother"](x, y)(2 * x), fits.smoother(x, y)(2 * x))
    shown = names["equivalent_kernel"](fits.spline, *wave, fits.QUERIES)
    for ours, library in zip(shown, fits.equivalent_kernel(fits.spline, *wave), strict=True):
        np.testing.assert_allclose(ours, library)
    planets, sizes = orbits.planets(), np.array([0.5, 30])
    np.testing.assert_allclose(
        names["power_law"](*planets)(sizes), orbits.power_law(*planets)(sizes)
    )


def test_the_controls_leave_their_figures_in_the_stored_chapter():
    (cell,) = [cell for cell in chapter(6).cells if ".Retrainer(" in cell.source]
    assert sum("image/png" in output.data for output in cell.outputs) == 2


def test_the_bowl_that_chapter_6_derives():
    w = np.random.default_rng(0).normal(size=4)
    first_four = digits(range(0, 32, 2)).numpy()[:, :4]
    assert np.mean((first_four @ w) ** 2) == pytest.approx((w @ w + w.sum() ** 2) / 4)


def test_what_chapter_6_says_of_its_grid():
    study, small = even_odd.recorded_quantities("even-odd"), defined(6)["SMALL"]

    def passed(model):
        return [x for x in CHALLENGES if np.median(study[x, model, "test_error"]) < small]

    def fails_without_warning(challenge, model):
        fit, test = (study[challenge, model, key] for key in ("train_error", "test_error"))
        return np.any((fit < small) & (test >= small))

    assert passed("PROJ") == list(CHALLENGES)
    assert passed("CONV") == [name for name in CHALLENGES if name not in ("times 8", "times 3")]
    assert passed("FLIP") == passed("ORTHO") == ["odd numbers"]
    assert passed("SLP") == passed("MLP") == []
    assert passed("PROJ-MLP") == ["odd numbers", "two fixed digits"]
    assert not any(fails_without_warning(challenge, "CONV") for challenge in CHALLENGES)
    assert not fails_without_warning("odd numbers", "ORTHO")


def test_the_projected_mlp_levels_off():
    output = train(MODELS["PROJ-MLP"], seeds=range(3)).answer([500, 1000], 10).output
    assert np.abs(np.diff(output, axis=1)).max() < 5


def test_only_the_power_law_predicts_saturn_within_a_year():
    x, y = orbits.planets()
    forms = (orbits.power_law, orbits.exponential, partial(fits.polynomial, degree=4))
    misses = [abs(form(x[:-1], y[:-1])(x[-1:]).item() - y[-1]) for form in forms]
    assert misses[0] < 1 < min(misses[1:])


def test_what_chapter_7_says_of_its_study():
    study = even_odd.recorded_quantities("local-global")

    def ranked(*row):
        means = {model: values.mean() for model, values in study.of(*row).items()}
        return sorted(means, key=means.get)

    assert max(values.mean() for values in study.of("manifold", "along").values()) < 0.1
    assert ranked("manifold", "across")[:3] == ["plane", "sigmoid network", "smoother"]
    assert ranked("manifold", "across_bearing")[:3] == ["smoother", "sigmoid network", "plane"]
    order = ["random forest", "spline", "sigmoid network", "polynomial"]
    assert ranked("kernel", "far_share_inside") == ranked("kernel", "far_share_beyond") == order
    years = study.of("comet", "years")
    miss = {name: np.abs(values - orbits.HALLEY.period).max() for name, values in years.items()}
    assert years["polynomial"].max() < 0
    assert min(miss["polynomial"], miss["exponential"]) > 10 * max(map(miss.get, order[:3]))
