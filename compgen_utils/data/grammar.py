"""SCAN's language (Lake & Baroni 2018): its rules, a parser, every command, and splits by rule."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

from compgen_utils.data.examples import Example, Split
from compgen_utils.errors import InputError, unknown

VERBS = ("walk", "look", "run", "jump")
DIRECTIONS = ("left", "right")
MANNERS = ("opposite", "around")
REPEATS = ("twice", "thrice")
CONJUNCTIONS = ("and", "after")
WORDS = (*VERBS, "turn", *DIRECTIONS, *MANNERS, *REPEATS, *CONJUNCTIONS)
Predicate = Callable[[Example], bool]

# A phrase's form and its meaning. x and y stand for smaller phrases on the left, and for
# those phrases' actions on the right. "turn" is a verb with no action of its own.
RULES = {
    "walk": "I_WALK",
    "look": "I_LOOK",
    "run": "I_RUN",
    "jump": "I_JUMP",
    "turn": "",
    "x left": "I_TURN_LEFT x",
    "x right": "I_TURN_RIGHT x",
    "x opposite left": "I_TURN_LEFT I_TURN_LEFT x",
    "x opposite right": "I_TURN_RIGHT I_TURN_RIGHT x",
    "x around left": "I_TURN_LEFT x I_TURN_LEFT x I_TURN_LEFT x I_TURN_LEFT x",
    "x around right": "I_TURN_RIGHT x I_TURN_RIGHT x I_TURN_RIGHT x I_TURN_RIGHT x",
    "x twice": "x x",
    "x thrice": "x x x",
    "x and y": "x y",
    "x after y": "y x",
}


@dataclass(frozen=True)
class Phrase:
    """A node of a parse tree: one of `RULES`, and the phrases that fill its x and y."""

    rule: str
    parts: tuple["Phrase", ...] = ()

    @cached_property
    def words(self) -> tuple[str, ...]:
        return _fill(self.rule, [part.words for part in self.parts])

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return _fill(RULES[self.rule], [part.actions for part in self.parts])


def _fill(template: str, parts: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    slots = dict(zip("xy", parts, strict=False))
    return tuple(token for symbol in template.split() for token in slots.get(symbol, (symbol,)))


class GrammarError(InputError):
    """A command is not in the language. The message gives the place and the words that fit.

    >>> issubclass(cg.GrammarError, cg.InputError)
    True
    """


def parse(command: str) -> Phrase:
    """The parse tree of a `command`, in any case and with any spacing.

    >>> len(cg.parse("jump twice and walk").parts)
    2
    """
    return _Parser(command.lower().split()).command()


def interpret(command: str) -> tuple[str, ...]:
    """The actions that a `command` of SCAN stands for.

    >>> cg.interpret("jump twice")
    ('I_JUMP', 'I_JUMP')
    """
    return parse(command).actions


class _Parser:
    """Recursive descent, noting each word that it would have taken at the current position."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.position = 0
        self.expected: list[str] = []

    def command(self) -> Phrase:
        phrase = self.clause()
        if conjunction := self.accept(CONJUNCTIONS):
            phrase = Phrase(f"x {conjunction} y", (phrase, self.clause()))
        if self.position < len(self.words):
            self.expected.append("the end of the command")
            raise self.error()
        return phrase

    def clause(self) -> Phrase:
        phrase = self.move()
        repeat = self.accept(REPEATS)
        return Phrase(f"x {repeat}", (phrase,)) if repeat else phrase

    def move(self) -> Phrase:
        verb = Phrase(self.require((*VERBS, "turn")))
        if manner := self.accept(MANNERS):
            return Phrase(f"x {manner} {self.require(DIRECTIONS)}", (verb,))
        direction = self.require(DIRECTIONS) if verb.rule == "turn" else self.accept(DIRECTIONS)
        return Phrase(f"x {direction}", (verb,)) if direction else verb

    def accept(self, choices: Sequence[str]) -> str | None:
        if self.position < len(self.words) and self.words[self.position] in choices:
            self.position += 1
            self.expected = []
            return self.words[self.position - 1]
        self.expected += choices
        return None

    def require(self, choices: Sequence[str]) -> str:
        if word := self.accept(choices):
            return word
        raise self.error()

    def error(self) -> GrammarError:
        ended = self.position == len(self.words)
        found = "is missing" if ended else f"cannot be {self.words[self.position][:40]!r}"
        fits = ", ".join(sorted(self.expected, key=(*WORDS, "the end of the command").index))
        return GrammarError(f"word {self.position + 1} {found}; what fits there: {fits}")


@cache
def clauses() -> tuple[Phrase, ...]:
    """Every command that has no conjunction."""
    ways = [*DIRECTIONS, *map(" ".join, product(MANNERS, DIRECTIONS))]
    moves = [Phrase(verb) for verb in VERBS]
    moves += [Phrase(f"x {way}", (Phrase(verb),)) for verb in (*VERBS, "turn") for way in ways]
    return (*moves, *(Phrase(f"x {repeat}", (move,)) for move in moves for repeat in REPEATS))


@cache
def all_examples() -> tuple[Example, ...]:
    """Every command of the language with its actions, in alphabetical order.

    >>> len(cg.all_examples())
    20910
    """
    pairs = product(clauses(), repeat=2)
    joined = [Phrase(f"x {word} y", pair) for pair in pairs for word in CONJUNCTIONS]
    return tuple(sorted(Example(phrase.words, phrase.actions) for phrase in (*clauses(), *joined)))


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
