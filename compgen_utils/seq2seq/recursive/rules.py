"""`recursive`: an ordered list of rules, each of which calls the whole list on its parts."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from compgen_utils.seq2seq.corpus import Tokens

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
