import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, recall_score

from compgen_utils.nli.measures import (
    NEW_WORDS,
    NOUNS,
    Answers,
    decide,
    negation_scores,
    rename,
    renaming_scores,
)
from compgen_utils.nli.pairs import Pair, tokenise
from compgen_utils.nli.vocabulary import Vocabulary


def drawn(seed):
    rng = np.random.default_rng(seed)
    return Answers(*rng.dirichlet([0.5] * 3, (2, 60)), np.arange(60) % 3)


def test_the_rules_differ_when_contradiction_leads_without_a_majority():
    p = np.array([[0.4, 0.25, 0.35], [0.6, 0.3, 0.1], [0.2, 0.5, 0.3]])
    assert decide(p).tolist() == [0, 0, 1]
    assert decide(p, "two-stage").tolist() == [2, 0, 1]


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_scores_agree_with_scikit_learn(seed):
    answers = drawn(seed)
    gold, (said, back) = answers.labels == 0, (p.argmax(1) == 0 for p in answers[:2])
    assert answers.scores() == pytest.approx(
        {
            "whole": accuracy_score(answers.labels, answers.forwards.argmax(1)),
            "contradictions": recall_score(gold, said),
            "reversed": recall_score(gold, back),
            "false_alarms": recall_score(~gold, said),
            "reversed_false_alarms": recall_score(~gold, back),
            "flips": 1 - accuracy_score(said, back),
        }
    )


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_averaging_makes_contradiction_symmetric_and_keeps_the_other_odds(seed):
    before = drawn(seed)
    after = before.symmetrised()
    assert after.scores("two-stage")["flips"] == 0
    np.testing.assert_allclose(2 * after.forwards[:, 0], (before.forwards + before.backwards)[:, 0])
    for old, new in zip(before[:2], after[:2], strict=True):
        np.testing.assert_allclose(new.sum(1), 1)
        np.testing.assert_allclose(new[:, 1] / new[:, 2], old[:, 1] / old[:, 2])


def test_averaging_survives_certainty():
    sure = Answers(np.float32([[1, 0, 0]]), np.float32([[0, 1, 0]]), np.array([0]))
    np.testing.assert_allclose(sure.symmetrised().forwards, [[0.5, 0.25, 0.25]])


def test_renaming_needs_the_whole_word_on_both_sides():
    pair = Pair("A woman and a Man.", "The man's hat", "neutral")
    assert rename(pair, "x", "y") == Pair("a woman and a x", "the y 's hat", "neutral")
    assert rename(Pair("A woman.", "A man."), "x", "x") is None


class Literal:
    """Entailment if the premise has every word of the hypothesis; "not" there contradicts."""

    vocabulary = Vocabulary([*NOUNS, NEW_WORDS[0]], 100)

    def __init__(self):
        self.met = set()

    def predict(self, pairs):
        labels = []
        for premise, hypothesis in (map(tokenise, pair[:2]) for pair in pairs):
            self.met.update(premise, hypothesis)
            labels.append(0 if "not" in hypothesis else 1 if {*hypothesis} <= {*premise} else 2)
        return np.eye(3)[labels]


def test_the_socrates_scores_of_a_model_that_only_matches_words():
    model = Literal()
    pairs = [
        *[Pair("a tall man runs", "a man runs", "entailment")] * 19,
        Pair("a dog runs", "a dog sleeps", "contradiction"),
        Pair("a dog runs", "a cat runs", "contradiction"),
    ]
    assert renaming_scores(model, pairs) == {
        "pairs": 20,
        "familiar": 0.95,
        "new": 0.95,
        "familiar_entailments": 1,
        "new_entailments": 1,
        "two_new_entailments": 0,
    }
    assert negation_scores(model) == {
        "familiar": 1,
        "new": 1,
        "familiar_reversed": 0,
        "new_reversed": 0,
    }
    assert NEW_WORDS[1] in model.met
    assert NEW_WORDS[0] not in model.met  # it is in the vocabulary, so it is not new
