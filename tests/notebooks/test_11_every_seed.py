"""Chapters 11 and 13: their code equals the library's, and their words hold for the studies."""

import random

import numpy as np
import pytest

from compgen_utils.data.grammar import all_examples
from compgen_utils.data.splits import load_split
from compgen_utils.display.ladder import RUNGS, stopping
from compgen_utils.seq2seq import word_classes
from compgen_utils.seq2seq.recursive.induction import Learner, starting_lexicon
from compgen_utils.studies import notebooks
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.results import Recorded
from tests.notebooks.cells import defined

RECORDED = Recorded()


def test_its_exchange_is_the_library_s_and_rebuilds_the_jump_test_set():
    jump = load_split("addprim_jump")
    classes = word_classes.find_classes(jump.train)
    added = defined(11)["exchanged"](jump.train, classes)
    assert added == word_classes.exchanged(jump.train, classes)
    assert set(added) == set(jump.test)
    assert len(word_classes.one_of_each(jump.train, classes)) == pytest.approx(900, abs=50)


def test_chapter_13_s_interpreter_is_the_library_s():
    examples = random.Random(0).sample(all_examples(), 600)
    grammar = Learner(starting_lexicon(examples)).induce(examples[:200])
    for command, _ in examples:
        assert defined(13)["answer"](command, *grammar) == grammar.answer(command, 50)


def test_only_the_rungs_that_assume_the_exchange_reach_the_top():
    top = ["with exchanged words", "with shared roles", "and fertility: Systematic"]
    for name, (kind, condition, _) in RUNGS.items():
        scores = RECORDED.of(condition)
        assert scores.min() > 0.95 if name in top else scores.max() < 0.6
        if kind == "regulariser":
            assert scores.std() > 0.02
    plain, noisy = (
        RECORDED.of(conditions.rung(name), key="train_accuracy").mean()
        for name in ("two_streams", "noisy_roles")
    )
    assert noisy < min(plain, 0.9)


def test_li_et_al_s_model_comes_close_to_shared_roles():
    scores = notebooks.results("noisy-streams/jump")["test"]
    assert 0.9 < scores.min() < scores.max() < RECORDED.of(conditions.rung("shared_roles")).min()


@pytest.mark.parametrize(
    ("split", "least"),
    [
        ("addprim_jump", 0.99),
        ("addprim_turn_left", 0.95),
        ("simple", 0.98),
        ("without_opposite_left", 0.95),
    ],
)
def test_every_recorded_seed_of_both_models_is_good(split, least):
    assert RECORDED.of(conditions.systematic(split), conditions.recursive(split)).min() >= least


def test_the_worst_seed_on_simple_has_not_finished_learning():
    simple = conditions.systematic("simple")
    scores, fits = RECORDED.of(simple), RECORDED.of(simple, key="train_accuracy")
    assert fits[scores.argmin()] == pytest.approx(scores.min(), abs=0.003)
    assert fits[scores.argmin()] < 0.995
    assert RECORDED.of(conditions.LONG_SYSTEMATIC).min() > 0.99


def test_both_models_fit_and_fail_without_turn_around():
    both = conditions.systematic("without_turn_around"), conditions.recursive("without_turn_around")
    assert RECORDED.of(*both).max() < 0.1
    assert RECORDED.of(*both, key="train_accuracy").min() > 0.99


def test_what_is_said_of_length():
    assert RECORDED.of(conditions.recursive("length")).min() == 1
    rescues = {}
    for model in ("ptr-luong", "systematic"):
        right, rescued, unseen, rest = stopping(RECORDED, model).values()
        np.testing.assert_allclose(right + rescued + unseen + rest, 1)
        assert right.max() < 0.2
        assert unseen.mean() > 9 * rest.mean() > 0
        rescues[model] = rescued.mean() / (1 - right.mean())
        familiar = RECORDED.of(conditions.diagnosed(model), key="simplified_oracle_accuracy")
        assert familiar.min() > 0.5
    assert rescues["ptr-luong"] < min(0.5, rescues["systematic"])


def test_what_is_said_of_positions():
    def scores(limit, positions, key="accuracy"):
        return RECORDED.of(conditions.positioned(limit, positions), key=key)

    for limit in conditions.LIMITS:
        assert scores(limit, "none", "train_accuracy").max() < 0.25
        assert (
            min(scores(limit, x, "train_accuracy").min() for x in ("absolute", "relative")) > 0.99
        )
        assert scores(limit, "absolute").max() < scores(limit, "relative").min()
    assert scores(22, "relative").mean() < 0.1
    assert scores(26, "relative").mean() == pytest.approx(0.3, abs=0.03)
    by_length = RECORDED.by(conditions.positioned(26, "absolute"), "length")
    assert [length for length, each in by_length.items() if each.mean() > 0.01] == ["27"]
