"""Splitting the language by a rule: a word pattern or any predicate."""

import re
from collections.abc import Callable

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.grammar import WORDS, all_examples, parse
from compgen_utils.errors import InputError, unknown

Predicate = Callable[[Example], bool]


def contains(pattern: str) -> Predicate:
    """A test of whether an example's command has the words of `pattern` in a row.

    `walk|run` or `(walk|run)` stands for either word, and `*` for any one word.

    >>> sum(map(cg.contains("jump * thrice and walk twice"), cg.all_examples()))
    2
    """
    slots = re.sub(r"\s*\|\s*", "|", re.sub(r"[()\[\]]", " ", pattern.lower())).split()
    if not slots:
        raise InputError("the pattern is empty; write one such as 'walk|run around *'")
    choices = [WORDS if slot == "*" else slot.split("|") for slot in slots]
    for words in choices:
        for word in words:
            if word not in WORDS:
                raise unknown("word", word, WORDS)
    expression = re.compile(" ".join(rf"\b(?:{'|'.join(words)})\b" for words in choices))
    return lambda example: expression.search(" ".join(example.command)) is not None


def hold_out(rule: str | Predicate, *, primitive: str | None = None, name: str = "custom") -> Split:
    """Test on the commands that `rule` picks, and train on the rest.

    `rule` is a pattern for `contains`, or a function from an example to true or false. `primitive`
    is a command that stays in training, repeated to make up a tenth of it. `name` is for captions.

    >>> split = cg.hold_out("around right")
    >>> split = cg.hold_out(lambda example: len(example.command) > 7)
    >>> len(cg.hold_out("run", primitive="run").test)
    7706
    """
    withheld = contains(rule) if isinstance(rule, str) else rule
    kept = None
    if primitive is not None:
        phrase = parse(primitive)
        kept = Example(phrase.words, phrase.actions)
    train: list[Example] = []
    test: list[Example] = []
    for example in all_examples():
        if example != kept:
            (test if withheld(example) else train).append(example)
    if not test or not train:
        picked = "every" if test else "no"
        raise InputError(f"the rule picks {picked} command, so one side of the split is empty")
    if kept is not None:
        train += [kept] * max(1, len(train) // 9)
    return Split(name, tuple(train), tuple(test))
