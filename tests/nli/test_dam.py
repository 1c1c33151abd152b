"""The model, against the papers' equations written out word by word."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from compgen_utils.errors import InputError
from compgen_utils.nli.classifier import Classifier
from compgen_utils.nli.config import MODELS, Config
from compgen_utils.nli.model import DAM, Dropout
from compgen_utils.nli.pairs import MAX_WORDS, Pair, tokenise
from compgen_utils.nli.vocabulary import NULL, PAD, Encoded, Vocabulary

VOCABULARY = Vocabulary("abcdef", 3)
sentences = st.lists(st.sampled_from("abcdefxyz"), min_size=1, max_size=9).map(" ".join)
pairs = st.builds(Pair, sentences, sentences)
seeds = st.integers(0, 1000)


def arbitrary(model, seed=0):
    """A classifier with random weights throughout, and dropout that must be off to predict."""
    config = Config(model, units=6, embedding=5, dropout=0.5)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = DAM(config, torch.randn(len(VOCABULARY), 5))
        for weight in network.parameters():
            torch.nn.init.normal_(weight, std=0.35)
    return Classifier(network.double(), VOCABULARY, config, ())


def by_hand(classifier, pair):
    w = {name: value.numpy() for name, value in classifier.model.state_dict().items()}

    def linear(name, x):
        return w[f"{name}.weight"] @ x + w.get(f"{name}.bias", 0)

    def network(name, *parts):
        hidden = np.maximum(linear(f"{name}.1", np.concatenate(parts)), 0)
        return np.maximum(linear(f"{name}.4", hidden), 0)

    def summed(own, other):
        total = 0
        for word in own:
            weights = softmax([network("F", word) @ network("F", each) for each in other])
            total += network("G", word, weights @ np.array(other))
        return total

    p, h = (
        [
            linear("project", w["embed.weight"][n])
            for n in [NULL, *map(VOCABULARY.number, s.split())]
        ]
        for s in pair[:2]
    )
    v_p, v_h = summed(p, h), summed(h, p)
    u = network("head.t", v_p, v_h)
    if classifier.config.model == "dam":
        return softmax(linear("head.W", u))
    c, not_c = softmax(linear("head.W_tilde", u + network("head.t", v_h, v_p)))
    return [c, *(not_c * softmax(linear("head.W_bar", u)))]


@pytest.mark.parametrize("model", ["dam", "s-dam"])
@settings(max_examples=20)
@given(st.lists(pairs, min_size=1, max_size=4), seeds)
def test_a_padded_batch_follows_the_equations(model, batch, seed):
    classifier = arbitrary(model, seed)
    expected = [by_hand(classifier, pair) for pair in batch]
    np.testing.assert_allclose(classifier.predict(batch), expected, atol=1e-6)


@settings(max_examples=40)
@given(pairs, seeds)
def test_s_dam_s_contradiction_is_symmetric_for_any_weights(pair, seed):
    forwards, backwards = arbitrary("s-dam", seed).predict([pair, pair.swapped()])
    assert forwards[0] == pytest.approx(backwards[0], abs=1e-6)


@pytest.mark.parametrize(("model", "label"), [("dam", 0), ("s-dam", 1)])
def test_nothing_else_is_symmetric(model, label):
    pair = Pair("a b c d e f a b", "c")
    found = [arbitrary(model, seed).predict([pair, pair.swapped()]) for seed in range(5)]
    assert max(abs(forwards[label] - backwards[label]) for forwards, backwards in found) > 1e-2


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=10)
@given(st.lists(pairs, min_size=2, max_size=6), seeds)
def test_probabilities_sum_to_1_whatever_the_batch_mates(model, batch, seed):
    classifier = arbitrary(model, seed)
    together = classifier.predict(batch)
    np.testing.assert_allclose(together.sum(1), 1, atol=1e-6)
    np.testing.assert_allclose(together, [classifier.predict([p])[0] for p in batch], atol=1e-6)


def test_the_baseline_cannot_see_the_premise():
    batch = [Pair("a b", "c"), Pair("f e d d", "c"), Pair("a b", "d")]
    first, other_premise, other_hypothesis = arbitrary("hypothesis-only").predict(batch)
    np.testing.assert_allclose(first, other_premise)
    assert not np.allclose(first, other_hypothesis)


def test_a_sentence_of_unknown_words_works():
    found = arbitrary("s-dam").predict([Pair("Zorp blicket 猫", "?!")])
    assert found.sum() == pytest.approx(1)
    assert 2 <= VOCABULARY.number("zorp") < min(VOCABULARY.numbers.values())


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [("", "empty"), (" \t\u200b", "empty"), ("a " * (MAX_WORDS + 1), "limit")],
)
def test_an_unusable_sentence_is_refused(sentence, cause):
    with pytest.raises(InputError, match=cause):
        arbitrary("dam").predict([Pair("a", sentence)])


def test_no_pairs_get_no_answers():
    assert arbitrary("dam").predict([]).shape == (0, 3)


def test_an_alignment_has_a_row_for_each_word_of_the_hypothesis():
    premise, hypothesis, weights = arbitrary("dam").align("A b, c.", "d")
    assert (premise, hypothesis, weights.shape) == (["NULL", *"abc"], ["NULL", "d"], (2, 4))
    np.testing.assert_allclose(weights.sum(1), 1)


def test_words():
    assert tokenise('The man’s dog ISN\'T "N/A".') == "the man 's dog is n't n a".split()  # noqa: SIM905


@given(st.lists(pairs, min_size=1, max_size=30), st.integers(1, 7), seeds)
@settings(max_examples=25)
def test_buckets_hold_each_pair_once(batch, size, seed):
    encoded, seen = Encoded(batch, VOCABULARY), []
    for rows in encoded.buckets(size, np.random.default_rng(seed)):
        assert 1 <= len(rows) <= size
        for row, *sides in zip(rows, *encoded.batch(rows), strict=True):
            seen.append(row)
            for numbers, text in zip(sides, batch[row][:2], strict=True):
                assert numbers[numbers != PAD].tolist() == [
                    NULL,
                    *map(VOCABULARY.number, text.split()),
                ]
    assert sorted(seen) == list(range(len(batch)))


def test_buckets_need_little_padding():
    lengths = np.random.default_rng(0).integers(1, 30, (3200, 2))
    encoded = Encoded([Pair("a " * p, "b " * h) for p, h in lengths], VOCABULARY)
    batches = encoded.buckets(32, np.random.default_rng(0))
    padded = sum(side.numel() for rows in batches for side in encoded.batch(rows))
    assert padded < 1.15 * encoded.lengths.sum()  # unsorted, it would be 1.8 times


def test_dropout_drops_its_share_afresh_and_keeps_the_mean():
    dropout, ones = Dropout(0.2), torch.ones(200, 500)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        first, second = dropout(ones), dropout(ones)
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.04, abs=0.005)
    assert torch.equal(dropout.eval()(ones), ones)
