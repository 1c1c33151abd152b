"""Inducing a grammar, checked against interpreters that share no code with it."""

import random
import re

import pytest

from compgen_utils.data.grammar import all_examples
from compgen_utils.seq2seq.recursive.induction import (
    MAX_RULES,
    Grammar,
    Inducer,
    Rule,
    match,
    starting_lexicon,
)


def induce(examples):
    return Inducer(starting_lexicon(examples)).induce(examples)


def invented_language(rng):
    """SCAN's shape with other words, word orders, counts and templates, and its interpreter."""
    counts = dict(zip("pq", rng.sample(range(2, 6), 2), strict=True))
    weave = rng.choice(["aba", "bba", "abab", "baab"])
    joins = dict(zip("st", rng.sample(["ab", "ba", "aba"], 2), strict=True))
    before = rng.random() < 0.5

    def clause():
        a, b = rng.choice("ABCD"), rng.choice("EF")
        words, actions = [a.lower()], [a]
        if rng.random() < 0.6:
            words, actions = [*words, "w", b.lower()], [{"a": a, "b": b}[x] for x in weave]
        if (word := rng.choice(["p", "q", None])) is not None:
            words, actions = [word, *words] if before else [*words, word], actions * counts[word]
        return words, actions

    def sentence():
        (left, a), (right, b), word = clause(), clause(), rng.choice("st")
        return (*left, word, *right), tuple(y for x in joins[word] for y in {"a": a, "b": b}[x])

    return [sentence() for _ in range(1500)]


@pytest.mark.parametrize("seed", range(8))
def test_shapes_and_counts_are_learned_from_the_shorter_half_of_a_language(seed):
    data = sorted(invented_language(random.Random(seed)), key=lambda example: len(example[1]))
    grammar = induce(random.Random(seed).sample(data[:1000], 400))
    assert all(grammar.answer(command, 200) == actions for command, actions in data[1000:])


def test_short_scan_commands_teach_long_ones_and_deeper_ones_than_scan_has():
    short = [example for example in all_examples() if len(example.actions) <= 12]
    grammar = induce(random.Random(0).sample(short, 300))
    assert all(grammar.answer(command, 50) == actions for command, actions in all_examples()[::7])
    assert grammar.answer(("run", "twice", "thrice"), 50) == ("I_RUN",) * 6


def test_a_word_may_mean_several_actions_and_a_rule_may_add_its_own():
    words = {"a": ("A", "A2"), "b": ("B",), "c": ("C",)}
    data = [((word,), actions) for word, actions in words.items()]
    data += [((x, "in"), ("(", *words[x], "|")) for x in "ab"]
    data += [((x, "out"), ("|", *words[x], "(", *words[x])) for x in "ab"]
    assert induce(data).answer(("c", "in", "out"), 50) == tuple("|(C|((C|")


def test_matching_is_a_lazy_regular_expression():
    rng, variable = random.Random(0), "(.*?[ab].*?)"
    for _ in range(2000):
        pattern = rng.choice([(0, 1), (0, "x", 1), ("x", 0), (0, "y"), ("y", 0, 1, "x")])
        words = tuple(rng.choices("abxy", k=rng.randint(1, 6)))
        text = "".join(x if isinstance(x, str) else variable for x in pattern)
        found = re.fullmatch(text, "".join(words))
        assert match(pattern, words, "ab") == (found and tuple(map(tuple, found.groups())))


def test_an_answer_is_bounded_however_long_the_command():
    grammar = Grammar({"a": ("A",)}, (Rule((0, "twice"), (0, 0)),))
    assert grammar.answer(("a", *["twice"] * 150), 50) == ("A",) * 50
    assert grammar.answer(("a", *["twice"] * 499), 50) is None
    assert grammar.answer(("twice", "a"), 50) is None


def test_shuffled_answers_give_a_bounded_grammar_that_explains_little():
    rng = random.Random(0)
    commands = [tuple(rng.sample("abcdefghij", 5)) for _ in range(300)]
    data = [(words, tuple(rng.sample([x.upper() for x in words], 5))) for words in commands]
    grammar = induce(data[:200])
    assert len(grammar.rules) <= MAX_RULES
    assert sum(grammar.answer(words, 50) == actions for words, actions in data[200:]) < 10
