"""The compiled kernel against autograd on the torch model."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compgen_utils
from compgen_utils.compute import simd
from compgen_utils.seq2seq.attention.fused import layers
from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.seq2seq.backends import Backend
from compgen_utils.seq2seq.corpus import Pairs, batches
from compgen_utils.seq2seq.engines import State
from compgen_utils.seq2seq.families import configure


def both(config, sizes):
    return [Backend(engine, "cpu").start(config, sizes) for engine in ("fused", "torch")]


def assert_same_gradients(config, sizes, batch):
    fused, torch = both(config, sizes)
    rng = np.random.default_rng(1)
    # Away from the start, where biases are zero and a gain of one hides a missing factor.
    weights = {
        name: (value + rng.normal(0, 0.5 * config.units**-0.5, value.shape)).astype(np.float32)
        for name, value in fused.initial(3).items()
    }
    weights["source_embedding"] *= 5
    loss, gradients = fused.gradient(weights, batch, seed=3, step=7)
    expected_loss, expected = torch.gradient(weights, batch, seed=3, step=7)
    assert loss == pytest.approx(expected_loss, rel=1e-4)
    assert gradients.keys() == expected.keys()
    for name, value in expected.items():
        tolerance = 5e-4 * np.abs(value).max() + 1e-7
        np.testing.assert_allclose(gradients[name], value, atol=tolerance, err_msg=name)
    return expected


@pytest.mark.parametrize("preset", ["quick", "book"])
@pytest.mark.parametrize("model", MODELS)
def test_loss_and_every_gradient_match_autograd(model, preset, vocabulary, pairs):
    found = assert_same_gradients(configure(model, preset), vocabulary.sizes, pairs.take(slice(13)))
    assert all(np.abs(gradient).max() > 1e-5 for gradient in found.values())


def test_the_paper_s_baseline_whose_width_is_not_whole_lanes(vocabulary, pairs):
    assert_same_gradients(configure("lstm", "paper"), vocabulary.sizes, pairs.take(slice(2, 3)))


@settings(max_examples=60)
@given(
    model=st.sampled_from(MODELS),
    units=st.sampled_from([5, 16, 24, 112]),
    layers=st.integers(1, 4),
    encoder=st.sampled_from(["bi", "uni"]),
    attending_layer=st.sampled_from(["top", "bottom"]),
    pass_hidden_state=st.booleans(),
    scaled=st.booleans(),
    normed=st.booleans(),
    teacher_forcing=st.booleans(),
    dropout=st.sampled_from([0.0, 0.3]),
    sizes=st.tuples(st.integers(3, 40), st.integers(2, 40)),
    batch=st.integers(1, 9),
)
def test_every_switch_and_vocabulary_matches_autograd(model, sizes, **switches):
    switches["pass_hidden_state"] |= model == "lstm"
    config = configure(model, "quick", init_scale=switches["units"] ** -0.5, **switches)
    rng = np.random.default_rng(config.batch)
    source, target = (rng.integers(1, size, (config.batch, 6), np.int32) for size in sizes)
    source[np.arange(6) >= rng.integers(1, 7, (config.batch, 1))] = 0
    target[np.arange(6) >= rng.integers(0, 6, (config.batch, 1))] = 0
    assert_same_gradients(config, sizes, Pairs(source, target))


@pytest.mark.parametrize("model", MODELS)
def test_both_engines_take_the_same_steps_and_give_the_same_answers(model, vocabulary, pairs):
    config = configure(model, "quick", warmup=3, steps=300, batch=16)
    stream = batches(pairs, config.batch, config.buckets, np.random.default_rng(0))
    rows = np.array(list(itertools.islice(stream, config.steps)))[None]
    fused, torch = engines = both(config, vocabulary.sizes)
    for engine in engines:
        engine.load({4: State.fresh(engine.initial(4))})
    losses = [engine.train(pairs, rows[:, :6], 0) for engine in engines]
    np.testing.assert_allclose(*losses, rtol=1e-3)
    for name, expected in torch.state(4).weights.items():
        assert np.abs(fused.state(4).weights[name] - expected).mean() < 1e-5, name

    fused.train(pairs, rows[:, 6:], 6)
    weights, sample = fused.state(4).weights, pairs.take(slice(110))
    ours, theirs = (engine.decode(weights, sample.source) for engine in engines)
    assert len(np.unique(ours.actions, axis=0)) > 20
    np.testing.assert_array_equal(ours.actions, theirs.actions)
    np.testing.assert_allclose(ours.log_probability, theirs.log_probability, atol=2e-3)
    np.testing.assert_allclose(ours.entropy, theirs.entropy, atol=1e-3)
    assert fused.loss(weights, sample) == pytest.approx(torch.loss(weights, sample), rel=1e-4)


def test_tanh_is_close_everywhere_and_never_passes_one():
    @numba.njit
    def apply(x):
        for j in range(0, x.shape[1], layers.LANES):
            simd.store(x, 0, j, simd.tanh(layers.load(x, 0, j)))

    x = np.linspace(-20, 20, 160_000, dtype=np.float32)[None]
    expected = np.tanh(x.astype(np.float64))
    apply(x)
    np.testing.assert_allclose(x, expected, atol=3e-6)
    assert np.abs(x).max() <= 1


def test_ids_out_of_range_never_reach_the_kernel(vocabulary, pairs):
    fused, _ = both(configure("luong", "smoke"), vocabulary.sizes)
    with pytest.raises(ValueError, match="out of range"):
        fused.decode(fused.initial(0), pairs.source + 100)


def test_the_kernel_leaves_denormal_numbers_working(vocabulary, pairs):
    fused, _ = both(configure("luong", "smoke"), vocabulary.sizes)
    fused.decode(fused.initial(0), pairs.source[:2])
    assert np.float32(2e-38) * np.float32(0.1) > 0


DECODE = """
import numpy as np
from compgen_utils import configure
from compgen_utils.seq2seq.attention.fused import network
from compgen_utils.seq2seq.attention.fused import engine
fused = engine.FusedEngine(configure("luong", "smoke"), (5, 5))
fused.decode(fused.initial(0), np.array([[2, 3]], np.int32))
print(sum(network.compiled().stats.cache_hits.values()), network.__file__, sep="\\n")
"""


def test_a_second_process_loads_the_kernel_from_the_cache(vocabulary, pairs):
    fused, _ = both(configure("luong", "smoke"), vocabulary.sizes)
    fused.decode(fused.initial(0), pairs.source[:2])
    assert subprocess.check_output([sys.executable, "-c", DECODE], text=True).split()[0] == "1"


def test_it_runs_on_an_older_processor_with_nowhere_to_write_a_cache(tmp_path):
    package = tmp_path / "compgen_utils"
    ignore = shutil.ignore_patterns("__pycache__", "recorded")
    shutil.copytree(Path(compgen_utils.__file__).parent, package, ignore=ignore)
    # Files in place of the folders: unlike permissions, that stops root too.
    for blocked in (package / "seq2seq/attention/fused/__pycache__", tmp_path / "home"):
        blocked.touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "home"))
    environment = os.environ | homes | {"NUMBA_CPU_NAME": "generic"}
    check = "print(fused.loss(fused.initial(0), engine.Pairs(np.int32([[2]]), np.int32([[1, 0]]))))"
    command = [sys.executable, "-c", DECODE + check]
    printed = subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)
    hits, source, loss = printed.splitlines()
    assert hits == "0"
    assert Path(source).is_relative_to(package)
    _, torch = both(configure("luong", "smoke"), (5, 5))
    expected = torch.loss(torch.initial(0), Pairs(np.int32([[2]]), np.int32([[1, 0]])))
    assert float(loss) == pytest.approx(expected, rel=1e-5)
