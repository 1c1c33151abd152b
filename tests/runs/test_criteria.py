import numpy as np
import pytest

from compgen_utils.data.examples import Example
from compgen_utils.data.grammar import hold_out, interpret
from compgen_utils.runs.probes import Probes
from compgen_utils.seq2seq.corpus import Decoded, Vocabulary
from compgen_utils.seq2seq.word_classes import find_swaps


@pytest.fixture(scope="module")
def split():
    return hold_out("run", primitive="run")


def test_swaps_are_the_verbs_and_the_directions_whatever_they_are_called(split):
    renamed = [Example(*(tuple(token[::-1] for token in part) for part in e)) for e in split.train]
    verbs = {"walk", "look", "run", "jump"}
    expected = {frozenset((a, b)) for a in verbs for b in verbs - {a}} | {
        frozenset(("left", "right"))
    }
    assert {
        frozenset(word[::-1] for word in swap.words) for swap in find_swaps(renamed)
    } == expected
    for swap in find_swaps(split.train):
        for command, actions in split.test[::500]:
            assert interpret(" ".join(swap.command(command))) == swap.answer(actions)


class Scripted:
    """Stands in for an engine: it answers by a rule, and its loss is its weights squared."""

    def __init__(self, vocabulary, rule):
        self.vocabulary, self.rule = vocabulary, rule

    def loss(self, weights, pairs):
        return float(np.square(weights["w"]).mean())

    def decode(self, weights, source):
        commands = [[self.vocabulary.words[i - 2] for i in row if i] for row in source]
        answers = [(command, self.rule(" ".join(command))) for command in commands]
        return Decoded(self.vocabulary.pairs(answers).target, None, None)


def test_criteria_tell_the_rule_from_a_model_that_misreads_the_new_verb(split):
    criteria = Probes(split.train, [e.command for e in split.test], split.train[:50])
    vocabulary, weights = Vocabulary.of(split.train), {"w": np.full(10_000, 2, np.float32)}
    good = criteria.measure(Scripted(vocabulary, interpret), weights)
    bad = criteria.measure(
        Scripted(vocabulary, lambda c: interpret(c.replace("run", "walk"))), weights
    )
    assert good["consistency"] == good["pseudo_accuracy"] == good["validation_accuracy"] == 1
    assert bad["pseudo_accuracy"] == 0
    assert bad["consistency"] < 0.6
    assert (good["train_loss"], good["weight_norm"]) == (4, 200)
    assert good["sharpness"] == pytest.approx(4 * 0.1**2, rel=0.05)
