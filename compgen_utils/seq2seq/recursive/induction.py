"""A grammar as an ordered list of rules, and learning one from examples.

A rule calls the whole list again on its parts. Induction works from the outside in: find the rule
that most shrinks the data, and repeat on the parts that it leaves.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, islice, pairwise, product
from typing import NamedTuple

from compgen_utils.seq2seq.corpus import Tokens
from compgen_utils.seq2seq.word_classes import find_lexicon

Symbols = tuple[str | int, ...]  # words or actions, and variables numbered from 0
MAX_WORDS = 200  # a longer command is not parsed, which bounds the depth and the time


class Rule(NamedTuple):
    """A phrase of this `pattern` is answered by this `template`. Numbers are variables.

    >>> print(cg.seq2seq.Rule((0, "twice"), (0, 0)))
    x1 twice → x1 x1
    """

    pattern: Symbols
    template: Symbols

    def __str__(self) -> str:
        sides = ((x if isinstance(x, str) else f"x{x + 1}" for x in side) for side in self)
        return " → ".join(map(" ".join, sides))


def match(pattern: Symbols, words: Tokens, content: Collection[str]) -> tuple[Tokens, ...] | None:
    """What each variable of `pattern` stands for in `words`.

    That is the shortest phrase that fits and holds a `content` word.

    >>> list(cg.seq2seq.match((0, "twice"), ("jump", "twice"), {"jump"}))
    [('jump',)]
    """
    if not pattern:
        return None if words else ()
    head, rest = pattern[0], pattern[1:]
    if isinstance(head, str):
        return match(rest, words[1:], content) if words[:1] == (head,) else None
    first = next((end for end, word in enumerate(words, 1) if word in content), len(words) + 1)
    last = len(words) - len(rest)
    for end in range(first if head + 1 in rest else max(first, last), last + 1):
        if (others := match(rest, words[end:], content)) is not None:
            return words[:end], *others
    return None


class Grammar(NamedTuple):
    """Words that are answered on their own, and rules from the loosest to the tightest."""

    lexicon: Mapping[str, Tokens]
    rules: tuple[Rule, ...]

    def answer(
        self, words: Tokens, limit: int, known: dict[Tokens, Tokens | None] | None = None
    ) -> Tokens | None:
        """The first `limit` actions, or None if no rule fits. `known` remembers answers."""
        known = {} if known is None else known
        if words not in known:
            known[words] = self._expand(words, limit, known)
        return known[words]

    def _expand(
        self, words: Tokens, limit: int, known: dict[Tokens, Tokens | None]
    ) -> Tokens | None:
        if len(words) == 1 and words[0] in self.lexicon:
            return self.lexicon[words[0]][:limit]
        present = {*words, 0, 1}
        for pattern, template in self.rules if len(words) <= MAX_WORDS else ():
            if present.issuperset(pattern) and (parts := match(pattern, words, self.lexicon)):
                said: list[str] = []
                for symbol in template:
                    if isinstance(symbol, str):
                        said.append(symbol)
                    elif (inner := self.answer(parts[symbol], limit, known)) is None:
                        return None
                    else:
                        said += inner
                return tuple(said[:limit])
        return None


Phrase = tuple[Tokens, Tokens]  # words, and the actions that they are believed to mean
Readings = dict[Rule, tuple[Phrase, ...]]  # each rule that could have made a phrase, and of what

# These bound the search. No rule is given: any pattern within them may get any template.
MAX_SYMBOLS, MAX_VARIABLES, MAX_RULES = 4, 2, 60
LONGEST_STUDIED = (16, 100)  # words and actions
_MAX_PIECES, _MAX_READINGS = 12, 500  # of a part, and of a phrase
_MAX_WORK = 100_000  # readings scored in one induction; SCAN takes about a quarter of this
_CONTRADICTION = 10  # what a phrase that a rule gets wrong costs, as a multiple of its size


def starting_lexicon(examples: Iterable[Phrase]) -> dict[str, Tokens]:
    """Commands of one word, and the words that occur in exactly the same examples as an action."""
    distinct = sorted(set(examples))
    alone = {command[0]: actions for command, actions in distinct if len(command) == 1 and actions}
    found: dict[str, Tokens] = {word: (x,) for word, x in find_lexicon(distinct).items()}
    return found | alone


def _size(phrases: Iterable[Phrase]) -> int:
    return sum(len(words) + len(actions) for words, actions in phrases)


def _replaced(symbols: Symbols, piece: Symbols, variable: int) -> Symbols:
    """`symbols` with each copy of `piece` replaced by `variable`."""
    out: list[str | int] = []
    at = 0
    while at < len(symbols):
        found = symbols[at] == piece[0] and symbols[at : at + len(piece)] == piece
        out.append(variable if found else symbols[at])
        at += len(piece) if found else 1
    return tuple(out)


class Inducer:
    """Induces grammars over one lexicon, and caches the readings of each phrase."""

    def __init__(self, lexicon: Mapping[str, Tokens]) -> None:
        self.lexicon = lexicon
        self._readings: dict[Phrase, Readings] = {}

    def can_study(self, example: Phrase) -> bool:
        """Whether it is short, and no two of its words could have made the same action."""
        words, actions = example
        meant = [x for word in words for x in set(self.lexicon.get(word, ()))]
        short = len(words) <= LONGEST_STUDIED[0] and len(actions) <= LONGEST_STUDIED[1]
        return short and 0 < len(meant) == len(set(meant)) and set(meant) <= set(actions)

    def _meant(self, words: Tokens) -> set[str]:
        return {action for word in words for action in self.lexicon.get(word, ())}

    def _patterns(self, words: Tokens) -> Iterator[Symbols]:
        """Every way to keep a few words outside the lexicon, and make variables of the rest."""
        for count in range(1, min(MAX_SYMBOLS, len(words))):
            for cuts in combinations(range(1, len(words)), count):
                pattern: list[str | int] = []
                variables = 0
                for start, end in pairwise((0, *cuts, len(words))):
                    if any(word in self.lexicon for word in words[start:end]):
                        pattern.append(variables)
                        variables += 1
                    elif end - start == 1:
                        pattern.append(words[start])
                if len(pattern) == count + 1 and variables <= MAX_VARIABLES:
                    yield tuple(pattern)

    def _pieces(self, part: Tokens, phrase: Phrase) -> list[Tokens]:
        """What `part` may mean: a stretch of the answer whose copies hold all of its actions."""
        words, actions = phrase
        if len(part) == 1:
            return [self.lexicon[part[0]]]
        own = self._meant(part)
        others = self._meant(words) - own
        first = next(at for at, action in enumerate(actions) if action in own)
        pieces = []
        for start in range(first, max(-1, first - MAX_SYMBOLS), -1):
            for end in range(first + 1, len(actions) + 1):
                piece = actions[start:end]
                if not others.isdisjoint(piece):
                    break
                if own.issubset(piece) and own.isdisjoint(_replaced(actions, piece, 0)):
                    pieces.append(piece)
        return pieces[:_MAX_PIECES]

    def _candidates(self, phrase: Phrase) -> Iterator[tuple[Rule, tuple[Phrase, ...]]]:
        words, actions = phrase
        for pattern in dict.fromkeys(self._patterns(words)):
            parts = match(pattern, words, self.lexicon) or ()
            for pieces in product(*(self._pieces(part, phrase) for part in parts)):
                template: Symbols = actions
                for variable, piece in enumerate(pieces):
                    template = _replaced(template, piece, variable)
                yield Rule(pattern, template), tuple(zip(parts, pieces, strict=True))

    def readings(self, phrase: Phrase) -> Readings:
        """The rules that could be the outermost one of this phrase, with the parts they leave."""
        if phrase not in self._readings:
            meant, tried = self._meant(phrase[0]), islice(self._candidates(phrase), _MAX_READINGS)
            self._readings[phrase] = {
                x: parts for x, parts in tried if meant.isdisjoint(x.template)
            }
        return self._readings[phrase]

    def _unexplained(self, phrases: Iterable[Phrase], rules: Sequence[Rule]) -> list[Phrase]:
        """What is left to explain once the rules have taken the phrases apart."""
        left, seen, waiting = [], set(), list(phrases)
        while waiting:
            if (phrase := waiting.pop()) in seen or len(phrase[0]) == 1:
                continue
            seen.add(phrase)
            rule = next((x for x in rules if match(x.pattern, phrase[0], self.lexicon)), None)
            if rule is None:
                left.append(phrase)
            else:  # a phrase that contradicts the rule is given up
                waiting += self.readings(phrase).get(rule, ())
        return left

    def _best(self, phrases: Sequence[Phrase]) -> Rule | None:
        """The rule that leaves least to explain, with a penalty for each phrase it gets wrong."""
        explained: dict[Rule, list[Phrase]] = defaultdict(list)
        for phrase in phrases:
            for rule in self.readings(phrase):
                explained[rule].append(phrase)
        present, savings = set(phrases), {}
        for rule, wholes in explained.items():
            parts = {part for whole in wholes for part in self.readings(whole)[rule]}
            savings[rule] = _size(wholes) - _size(x for x in parts - present if len(x[0]) > 1)

        @cache
        def matched(pattern: Symbols) -> int:
            needed = {word for word in pattern if isinstance(word, str)}
            near = (phrase for phrase in phrases if needed.issubset(phrase[0]))
            return _size(phrase for phrase in near if match(pattern, phrase[0], self.lexicon))

        best, most = None, 0
        for rule in sorted(savings, key=lambda rule: (-savings[rule], len(rule.pattern))):
            if savings[rule] <= most:
                break
            wrong = matched(rule.pattern) - _size(explained[rule])
            if (score := savings[rule] - _CONTRADICTION * wrong) > most:
                best, most = rule, score
        return best

    def induce(self, examples: Iterable[Phrase]) -> Grammar:
        """Rules from the outermost to the innermost, so an earlier one binds more loosely."""
        rules: list[Rule] = []
        phrases = self._unexplained(filter(self.can_study, examples), rules)
        work = 0
        while len(rules) < MAX_RULES and work < _MAX_WORK and (rule := self._best(phrases)):
            rules.append(rule)
            work += sum(len(self.readings(phrase)) for phrase in phrases)
            phrases = self._unexplained(phrases, rules)
        return Grammar(self.lexicon, tuple(rules))


def readings(phrase: Phrase, lexicon: Mapping[str, Tokens]) -> Readings:
    """Each short rule that could have been applied last to make `phrase`, and the parts it leaves.

    A phrase is words with their actions, and `lexicon` gives the actions of single words.

    >>> print(*cg.seq2seq.readings((("a", "twice"), ("A", "A")), {"a": ("A",)}))
    x1 twice → x1 x1
    """
    return Inducer(lexicon).readings(phrase)
