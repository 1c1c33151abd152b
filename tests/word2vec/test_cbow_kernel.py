"""The kernel's steps against autograd, and its draws against word2vec's formulas."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from compgen_utils.word2vec import fit, objectives
from compgen_utils.word2vec.cbow import Sampler, initial
from compgen_utils.word2vec.config import MODELS, Config
from compgen_utils.word2vec.corpus import from_text
from compgen_utils.word2vec.kernel import Examples


def score_of(config):
    def leaky(x, m, n, c):
        return (m * x + torch.nn.functional.leaky_relu(n * x + c, 1 - config.bend)).sum(-1)

    if config.linear:
        return objectives.linear
    return objectives.broken_stick if config.bend == 1 else leaky


def random_model(config, rng, words=60):
    model = initial(tuple(map(str, range(words))), config, 0)
    for weights in model.weights.values():
        weights[:] = rng.normal(0, config.dimensions**-0.5, weights.shape)
    return model


def ids(values):
    return np.asarray(values, np.int32)


configs = st.builds(
    Config,
    model=st.sampled_from(MODELS),
    dimensions=st.sampled_from([1, 7, 8, 33, 100]),
    negatives=st.sampled_from([1, 2, 25]),
    shared=st.sampled_from([4, 16]),
    bend=st.sampled_from([1, 1, 0.25, 0]),
    offset_rate=st.sampled_from([0.1, 1]),
)


@settings(max_examples=40)
@given(configs, st.integers(2, 4), st.integers(0, 99))
def test_one_update_is_autograd_s(config, length, seed):
    rng = np.random.default_rng(seed)
    model, words = random_model(config, rng), ids(rng.permutation(60))
    examples = Examples(
        words[:length], ids(rng.integers(1, 4, length)), words[None, -config.negatives :]
    )
    wanted = objectives.autograd_step(model, examples, score_of(config))
    for name, change in objectives.kernel_step(model, examples).items():
        np.testing.assert_allclose(change, wanted[name], rtol=1e-3, atol=2e-6)
    for padded in (model.inputs, model.outputs):  # or a hidden weight would join the score
        assert not padded.reshape(-1, model.inputs.shape[1])[:, config.dimensions :].any()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("length", "shared"), [(9, 16), (38, 16), (38, 1)])
def test_many_small_updates_add_up_to_autograd_s_with_words_repeated(name, length, shared):
    config, rng = (
        Config(model=name, dimensions=12, rate=1e-5, offset_rate=1, shared=shared),
        np.random.default_rng(1),
    )
    model = random_model(config, rng, words=10)
    negatives = rng.integers(10, size=(-(-length // config.shared), config.negatives))
    examples = Examples(
        *map(ids, (rng.integers(10, size=length), rng.integers(1, 9, length), negatives))
    )
    wanted = objectives.autograd_step(model, examples, score_of(config))
    for key, change in objectives.kernel_step(model, examples).items():
        assert np.linalg.norm(change - wanted[key]) < 0.03 * np.linalg.norm(wanted[key])


def test_a_kink_that_starts_at_zero_is_on_the_paper_s_active_side():
    model = initial(tuple("abcde"), Config(model="broken-stick", start=0, negatives=1), 0)
    examples = Examples(ids([0, 1, 2, 3]), ids([1] * 4), ids([[4]]))
    wanted = objectives.autograd_step(model, examples, objectives.broken_stick)
    change = objectives.kernel_step(model, examples)
    assert (change["c"][4] < 0).all()
    np.testing.assert_allclose(change["c"], wanted["c"], rtol=1e-4)


def test_disagreement_notices_another_objective():
    assert objectives.disagreement("linear", objectives.linear) < 1e-4
    assert objectives.disagreement("broken-stick", objectives.broken_stick) < 1e-4
    assert objectives.disagreement("broken-stick", lambda x, m, n, c: (m * x).sum(-1)) > 0.5


def test_the_draws_follow_word2vec_s_formulas():
    counts = np.arange(30, 0, -1) ** 3 + 50
    corpus = from_text(" ".join(f"w{i} " * count for i, count in enumerate(counts)))
    config, share = Config(sample=1e-2), counts / counts.sum()
    text, reach, negatives = Sampler(corpus, config).draw(corpus.ids, np.random.default_rng(0))
    keep = np.minimum(1, (np.sqrt(share / 1e-2) + 1) * 1e-2 / share)
    assert (abs(np.bincount(text) - counts * keep) <= 4 * np.sqrt(counts * keep * (1 - keep))).all()
    assert stats.chisquare(np.bincount(reach)[1:]).pvalue > 0.01
    assert (reach.min(), reach.max()) == (1, 8)
    expected = negatives.size * counts**0.75 / (counts**0.75).sum()
    assert stats.chisquare(np.bincount(negatives.ravel()), expected).pvalue > 0.01
    unthinned = Sampler(corpus, replace(config, sample=0)).draw(
        corpus.ids, np.random.default_rng(0)
    )
    np.testing.assert_array_equal(unthinned.text, corpus.ids)


@pytest.mark.parametrize(
    "changes", [{}, {"model": "broken-stick"}, {"model": "broken-stick", "bend": 0.5}]
)
def test_the_measured_loss_is_torch_s(corpus, changes):
    config = Config(dimensions=9, **changes)
    model = random_model(config, np.random.default_rng(0), len(corpus.words))
    sample, losses = fit.probe(corpus, corpus.ids[:4000]), []
    vectors, *theirs = map(torch.tensor, model.weights.values())
    for context, (word, *drawn) in zip(*(part.tolist() for part in sample), strict=True):
        x = vectors[[row for row in context if row >= 0]].mean(0)
        rows = [word, *(row for row in drawn if row != word)]
        losses.append(objectives.loss(score_of(config)(x, *(w[rows] for w in theirs))))
    assert fit.measure(model, sample)["loss"] == pytest.approx(np.mean(losses), rel=1e-5)


def test_a_relu_that_never_switches_is_not_bent(corpus):
    config, sample = Config(model="broken-stick", dimensions=9), fit.probe(corpus, corpus.ids)
    model = random_model(config, np.random.default_rng(0), len(corpus.words))
    weights, found = model.weights, {}
    weights["n"][:] = weights["m"]
    for offset in (-50, 0, 50):
        weights["c"][:] = offset
        found[offset] = fit.measure(model, sample)
    assert found[-50]["relu_size"] == 0
    assert found[50]["relu_size"] == pytest.approx(1, rel=1e-3)
    assert (
        max(found[-50]["bent_share"], found[50]["bent_share"])
        < 1e-6
        < 0.01
        < found[0]["bent_share"]
    )
