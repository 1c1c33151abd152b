"""Finding interchangeable words, and the model that is built on them."""

import random

import numpy as np
import pytest
import torch

from compgen_utils.data.grammar import all_examples, hold_out, interpret
from compgen_utils.seq2seq.backends import Backend
from compgen_utils.seq2seq.corpus import Vocabulary
from compgen_utils.seq2seq.families import configure
from compgen_utils.seq2seq.systematic.model import Fertility, StreamsEngine
from compgen_utils.seq2seq.word_classes import exchanged, find_classes, one_of_each

VERBS = {verb: f"I_{verb.upper()}" for verb in ("jump", "look", "run", "walk")}
SIDES = {side: f"I_TURN_{side.upper()}" for side in ("left", "right")}


def examples(*lines):
    return [tuple(tuple(side.split()) for side in line.split(":")) for line in lines]


@pytest.fixture(scope="module")
def train():
    """A few hundred commands, with `look` only on its own."""
    sample = random.Random(0).sample(hold_out("look").train, 400)
    return [*sample, *examples("look: I_LOOK", "walk: I_WALK")]


def test_scan_s_classes_are_found_under_any_names(train):
    assert find_classes(train) == [VERBS, SIDES]
    backwards = [tuple(tuple(x[::-1] for x in side) for side in example) for example in train]
    found = [{w[::-1]: a[::-1] for w, a in members.items()} for members in find_classes(backwards)]
    assert sorted(found, key=len) == [SIDES, VERBS]


def test_one_contradiction_ends_a_class():
    data = examples("a: A", "b: B", "a twice: A A", "c and: C", "d and: D")
    assert find_classes(data) == [{"a": "A", "b": "B"}, {"c": "C", "d": "D"}]
    assert find_classes([*data, *examples("b twice: B B B")]) == [{"c": "C", "d": "D"}]
    assert find_classes(examples("a: X", "b: X", "c: Y X")) == []


def test_exchanged_examples_are_new_and_true(train):
    added = exchanged(train, [VERBS, SIDES])
    assert sum("look" in command for command, _ in added) > 400
    assert not set(added) & set(train)
    assert all(interpret(" ".join(command)) == actions for command, actions in added)


def test_one_of_each_keeps_every_shape_of_command_with_its_words_all_different():
    kept = one_of_each(all_examples(), [VERBS, SIDES])
    clauses = 7 * 3  # four with a verb and three with `turn`; each once, twice or thrice
    assert len(kept) == clauses + 2 * clauses**2
    assert all(command.count(word) < 2 for command, _ in kept for word in VERBS | SIDES)


@pytest.mark.parametrize("seed", range(3))
def test_any_weights_answer_an_exchanged_command_with_the_exchanged_answer(train, seed):
    vocabulary, rng = Vocabulary.of(train), np.random.default_rng(seed)
    one = ("walk", "around", "left", "after", "run", "right")
    other = ("look", "around", "right", "after", "walk", "left")
    pairs = vocabulary.pairs([(words, interpret(" ".join(words))) for words in (one, other)])

    def likelihoods(**settings):
        config = configure("systematic", "smoke", **settings)
        engine = Backend("torch", "cpu").start(config, vocabulary.sizes, train=train)
        weights = engine.initial(seed)
        weights["meaning"] = rng.standard_normal(vocabulary.sizes, np.float32)
        return [engine.loss(weights, pairs.take(slice(row, row + 1))) for row in (0, 1)]

    assert np.isclose(*likelihoods(), rtol=1e-5)
    assert not np.isclose(*likelihoods(symmetry=False), rtol=1e-3)


def test_decoding_a_step_at_a_time_is_the_whole_model_s_argmax_in_any_batch(train):
    vocabulary = Vocabulary.of(train)
    config = configure("systematic", "smoke", max_actions=6)
    engine = Backend("torch", "cpu").start(config, vocabulary.sizes, train=train)
    weights, source = engine.initial(0), vocabulary.pairs(train[-40:]).source
    weights["key.weight"] *= 30  # sharp attention, so that the answers differ
    weights["meaning"][:] = 0
    ours, plain = (
        engine.decode(weights, source),
        super(StreamsEngine, engine).decode(weights, source),
    )
    assert len(np.unique(ours.actions, axis=0)) > 3
    np.testing.assert_array_equal(ours.actions, plain.actions)
    alone = [engine.decode(weights, row[None]).log_probability[0] for row in source]
    np.testing.assert_allclose(plain.log_probability, alone, atol=1e-4)


def test_fertility_moves_credit_between_copies_and_leaves_a_lone_word_s_alone():
    loss = Fertility(2)
    torch.nn.init.zeros_(loss.predict[-1].weight)  # so it expects the same of every word
    made = torch.tensor([[3.0, 7.0, 5.0, 0.0]], requires_grad=True)
    loss(torch.tensor([[2, 3, 2, 0]]), torch.ones(1, 4, 2), made).backward()
    assert made.grad.sign().tolist() == [[-1, 0, 1, 0]]
