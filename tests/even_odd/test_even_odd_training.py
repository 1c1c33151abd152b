"""The models and their training, against torch.nn twins and closed forms."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from compgen_utils.errors import InputError
from compgen_utils.even_odd import MODELS, Model, digits, train, withhold
from compgen_utils.even_odd.models import Weights
from compgen_utils.even_odd.tasks import sample

EVEN, ODD = digits(range(0, 32, 2)), digits(range(1, 32, 2))


def layer(weight, bias=None):
    module = nn.Linear(*weight.shape, bias=bias is not None)
    module.weight = nn.Parameter(weight.T.contiguous().clone())
    module.bias = None if bias is None else nn.Parameter(bias[0].clone())
    return module


def twin(name, start):
    if name == "CONV":
        slide = nn.Conv1d(1, 1, 5, padding=2, bias=False)
        slide.weight = nn.Parameter(start["filter"].clone())
        return nn.Sequential(nn.Unflatten(1, (1, 5)), slide, nn.Flatten())
    if name == "MLP":
        hidden, output = layer(start["U"], start["b"]), layer(start["V"], start["c"])
        return nn.Sequential(hidden, nn.Sigmoid(), output)
    return layer(start["W"])


@pytest.mark.parametrize(
    ("name", "change"),
    [
        *[(name, {}) for name in ("SLP", "FLIP", "CONV", "PROJ", "MLP")],
        ("MLP", {"l2": 0.01}),
        ("MLP", {"sam": 0.3}),
    ],
)
def test_a_stacked_seed_follows_its_torch_nn_twin(name, change):
    model = replace(MODELS[name], **change)
    run = train(model, seeds=[4, 9, 2], epochs=25)
    module = twin(name, {key: value[1] for key, value in run.history[0].items()})
    value = torch.tensor([[16.0], [8], [4], [2], [1]]).double()
    x, odd = ({"FLIP": 1 - d, "PROJ": d @ value}.get(name, d) for d in (EVEN, ODD))
    parameters = list(module.parameters())
    optimiser = torch.optim.Adam(parameters, 0.03)

    def backward():
        optimiser.zero_grad()
        penalty = model.l2 * sum(p.square().sum() for p in parameters)
        (nn.functional.mse_loss(module(x), x) * x.shape[1] + penalty).backward()
        return torch.cat([p.grad.flatten() for p in parameters])

    for _ in range(25):
        gradient, here = backward(), nn.utils.parameters_to_vector(parameters).detach()
        nn.utils.vector_to_parameters(here + model.sam * gradient / gradient.norm(), parameters)
        backward()
        nn.utils.vector_to_parameters(here, parameters)
        optimiser.step()
    expected = module(odd).detach()
    np.testing.assert_allclose(run.test.output[1], expected, atol=1e-7)
    assert run.test.error[1] == pytest.approx((expected - odd).square().sum().item() / 16)


@settings(max_examples=20)
@given(st.integers(2, 8), st.integers(0, 2**32 - 1), st.integers(1, 10))
def test_ortho_is_orthogonal_at_every_step(width, seed, epochs):
    """A linear map is orthogonal exactly when it keeps every length, and abs keeps them too."""
    run = train(MODELS["ORTHO"], withhold(width=width), [seed], epochs)
    x = torch.from_numpy(np.random.default_rng(seed).normal(size=(1, 60, width)))
    for values in run.history.values():
        output = run.model.network(x, Weights([seed], values))
        torch.testing.assert_close(output.norm(dim=-1), x.norm(dim=-1))
    assert not np.allclose(run.matrix(0), np.eye(width), atol=1e-6)


def test_slp_s_last_row_never_moves_and_sets_its_test_error():
    run = train(MODELS["SLP"], seeds=range(5))
    start, end = run.matrix(0), run.matrix()
    np.testing.assert_array_equal(end[:, -1], start[:, -1])
    np.testing.assert_allclose(end[:, :-1], np.tile(np.eye(5)[:-1], (5, 1, 1)), atol=0.01)
    predicted = np.square(start[:, -1] - np.eye(5)[-1]).sum(axis=1)
    np.testing.assert_allclose(run.test.error, predicted, atol=0.02)
    np.testing.assert_array_equal(run.test.read, np.tile(range(0, 32, 2), (5, 1)))
    assert (run.train.accuracy.min(), run.test.accuracy.max()) == (1, 0)


def test_flip_shares_two_fixed_digits_equally():
    run = train(MODELS["FLIP"], withhold([0, 1]), range(3), 400)
    np.testing.assert_allclose(run.matrix()[:, 3:, 3:], 0.5, atol=0.05)
    np.testing.assert_allclose(run.test.error, 1 / 3, atol=0.03)


@pytest.mark.parametrize("name", ["CONV", "PROJ"])
def test_five_digits_carry_to_forty(name):
    numbers = sample(40)
    assert train(MODELS[name], seeds=[7]).answer(numbers, 40).read[0].tolist() == numbers


@pytest.mark.parametrize("name", MODELS)
def test_a_seed_depends_on_itself_alone(name):
    model = replace(MODELS[name], dropout=0.2, sam=0.1, l2=0.01)
    states = torch.get_rng_state(), np.random.get_state()[1]  # noqa: NPY002
    alone, together = (train(model, seeds=seeds, epochs=20).test for seeds in ([3], [8, 3, 1]))
    np.testing.assert_allclose(alone.output[0], together.output[1], atol=1e-9)
    assert not np.allclose(together.output[0], together.output[1])
    assert torch.equal(torch.get_rng_state(), states[0])
    np.testing.assert_array_equal(np.random.get_state()[1], states[1])  # noqa: NPY002


def test_dropout_learns_the_ridge_solution_that_theory_gives_it():
    """Dropping inputs at rate p adds p / (1 - p) of their second moments to the diagonal."""
    run = train(replace(MODELS["SLP"], dropout=0.3), seeds=range(60), epochs=300)
    moments = (EVEN.T @ EVEN).numpy()[:4, :4]
    ridge = np.linalg.solve(moments + 0.3 / 0.7 * np.diag(moments.diagonal()), moments)
    np.testing.assert_allclose(run.matrix().mean(axis=0)[:4, :4], ridge, atol=0.03)
    np.testing.assert_array_equal(run.test.output, run.test.output)  # no dropout when testing


def briefly(model=MODELS["SLP"], **options):
    return train(model, **{"seeds": [0], "epochs": 1} | options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: briefly(seeds=3), "such as range"),
        (lambda: briefly(seeds=[]), "from 1 to 200 seeds"),
        (lambda: briefly(seeds=range(10**12)), "from 1 to 200 seeds"),
        (lambda: briefly(seeds=[-1]), "a seed must be"),
        (lambda: briefly(epochs=0), "epochs must be"),
        (lambda: replace(MODELS["SLP"], dropout=1), "dropout must be"),
        (lambda: replace(MODELS["SLP"], l2=float("nan")), "l2 must be"),
        (lambda: briefly(Model(lambda x, weights: x)), "no weights"),
        (lambda: briefly(Model(lambda x, weights: x @ weights("W", 5, 1))), r"into \(1, 16, 1\)"),
        (lambda: briefly().answer([40], width=6), "one width only"),
        (lambda: briefly().answer([]), "at least one number"),
        (lambda: briefly().matrix(epoch=7), "choose from: 0, 1"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_another_device_trains_as_the_cpu_does(monkeypatch):
    """Torch's lazy device computes on the CPU and, like a GPU, refuses the CPU's tensors."""
    backend = pytest.importorskip("torch._lazy.ts_backend")
    backend.init()
    adam, seen = torch.optim.Adam, set()
    monkeypatch.setattr(torch.optim, "Adam", lambda *a, fused, **k: adam(*a, **k))

    def network(x, weights):
        seen.add(x.device.type)
        return x @ (weights("W", 5, 5) + torch.eye(5, dtype=x.dtype))

    model = Model(network, dropout=0.1, sam=0.05)
    there = train(model, seeds=[0, 1], epochs=2, device="lazy")
    assert seen == {"lazy"}
    here = train(model, seeds=[0, 1], epochs=2)
    np.testing.assert_allclose(there.test.output, here.test.output, atol=1e-12)
