import itertools
from collections import Counter

import numpy as np
import pytest

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.attention.settings import MODELS, initial_weights, shapes
from compgen_utils.seq2seq.backends import choose
from compgen_utils.seq2seq.corpus import Vocabulary, batches, matches
from compgen_utils.seq2seq.engines import Variant
from compgen_utils.seq2seq.families import configure


@pytest.mark.parametrize("model", MODELS[1:])
def test_paper_is_the_paper_s_table(model):
    config = configure(model, "paper")
    table = {"layers": 2, "units": 768, "encoder": "bi", "attending_layer": "top", "dropout": 0.5}
    table |= {"pass_hidden_state": False, "scaled": True, "normed": False, "batch": 128}
    table |= {"learning_rate": 1e-3, "embedding_rate": 1e-3, "steps": 10_000, "max_actions": 50}
    table |= {"teacher_forcing": False, "partial_batches": True}
    assert {name: getattr(config, name) for name in table} == table
    assert {config.rate_factor(step) for step in range(config.steps)} == {1}
    assert config.checkpoint_steps == tuple(range(1000, 10_001, 1000))
    assert (config.init_scale, config.clip, config.buckets) == (0.1, 5, 5)


def test_paper_for_the_baseline_is_lake_and_baroni_s():
    config = configure("lstm", "paper")
    assert (config.units, config.layers, config.batch, config.steps) == (200, 2, 1, 100_000)
    assert (config.encoder, config.pass_hidden_state, config.score) == ("uni", True, None)


@pytest.mark.parametrize(
    ("model", "changes", "message"),
    [
        ("gru", {}, "unknown model 'gru'; choose from: lstm, bahdanau, luong, ptr-bahdanau"),
        ("luong", {"preset": "huge"}, "smoke, quick, book, paper"),
        ("luong", {"unit": 3}, "unknown setting 'unit'.*units"),
        ("luong", {"steps": 0}, "steps must be a whole number"),
        ("luong", {"units": 2.5}, "units must be a whole number"),
        ("luong", {"dropout": 1}, "dropout must be a number"),
        ("luong", {"learning_rate": float("nan")}, "learning_rate must be"),
        ("luong", {"scaled": "false"}, "True or False"),
        ("luong", {"encoder": "both"}, "bi, uni"),
        ("lstm", {"pass_hidden_state": False}, "nothing else shows it the command"),
    ],
)
def test_a_bad_setting_is_named(model, changes, message):
    with pytest.raises(InputError, match=message):
        configure(model, **changes)


def test_a_pinned_source_of_chance_ignores_the_seed():
    def start(seed, **pins):
        config = configure("luong", "smoke", **pins)
        return initial_weights(config, shapes(config, 5, 5), seed)["key"]

    assert not np.array_equal(start(1), start(2))
    np.testing.assert_array_equal(start(1, init_seed=2), start(2, order_seed=7))


def test_batches_are_full_share_a_bucket_and_use_every_example_evenly(pairs):
    rows = np.array(list(itertools.islice(batches(pairs, 8, 5, np.random.default_rng(0)), 3000)))
    lengths = np.maximum(np.count_nonzero(pairs.source, 1), np.count_nonzero(pairs.target, 1))
    assert not np.ptp(lengths[rows] // 10, axis=1).any()
    counts = Counter(rows.ravel().tolist())
    assert len(counts) == 600
    assert max(counts.values()) - min(counts.values()) <= 2


def test_a_match_is_the_whole_sequence_and_nothing_more():
    vocabulary = Vocabulary.of([(("a",), ("X", "Y"))])
    target = vocabulary.pairs([(("a",), ("X", "Y"))] * 4 + [(("new",), ("X", "Z"))]).target
    said = np.array([[1, 2, 0, 0], [1, 0, 0, 0], [1, 2, 2, 0], [2, 1, 0, 0], [1, 0, 0, 0]])
    assert matches(said, target).tolist() == [True, False, False, False, False]
    assert not matches(said[:, :1], target).any()


def test_auto_takes_the_kernel_on_a_cpu_unless_the_reader_brings_code():
    assert choose(device="cpu").engine == "fused"
    assert choose(device="cpu", variant=Variant(score=max)).engine == "torch"
    assert choose(device="cuda", local=False).engine == "torch"
    with pytest.raises(InputError, match="cannot run your own"):
        choose("fused", variant=Variant(score=max))
    with pytest.raises(InputError, match="'cuda:99' is not available; torch finds: cpu"):
        choose(device="cuda:99")
