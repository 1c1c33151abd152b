"""A test set, as the measure of what another program's file says."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from compgen_utils.data.examples import Example
from compgen_utils.data.tables import shortened
from compgen_utils.data.tokens import MAX_TOKENS, composed
from compgen_utils.errors import InputError

_SCAN_ACTIONS = {
    name: action
    for action in ("WALK", "LOOK", "RUN", "JUMP", "TURN_LEFT", "TURN_RIGHT")
    for name in (action, f"I_{action}")
} | {"LTURN": "TURN_LEFT", "RTURN": "TURN_RIGHT"}
_SAMPLE = 1000  # answers of a file that are searched for stray tokens
_MANY = 0.2  # of a file's answers


class Reference:
    """Commands and answers as plain text. SCAN's actions may have any of their usual spellings.

    Each token in `drop` is taken out of the answers; a mark such as "</s>" also where it is
    joined to a word.
    """

    def __init__(self, test: Sequence[Example], drop: Sequence[str] = ()) -> None:
        self.actions = {action for example in test for action in example.actions}
        ours = {_SCAN_ACTIONS.get(action.upper()): action for action in self.actions}
        is_scan = None not in ours and len(ours) == len(self.actions)
        self._spelling = {
            name: ours.get(action, f"I_{action}")
            for name, action in _SCAN_ACTIONS.items()
            if is_scan
        }
        texts = [" ".join(example.command) for example in test]
        caseless = is_scan and len({*map(str.lower, texts)}) == len({*texts})
        self._fold: Callable[[str], str] = str.lower if caseless else str
        self.commands = list(map(self._fold, texts))
        self.answers = [" ".join(example.actions) for example in test]
        self.right = dict(zip(self.commands, self.answers, strict=True))
        self.words = {word for command in self.commands for word in command.split()}
        self._distinct = set(self.answers)
        self._longest = max([MAX_TOKENS, *(len(example.actions) for example in test)])
        drop = [drop] if isinstance(drop, str) else drop
        for token in drop:
            if not token.strip() or token.strip() in self.actions:
                raise InputError(f"cannot drop {token!r}: it is empty, or right answers hold it")
        patterns = [
            rf"(?<!\S){x}(?!\S)" if re.fullmatch(r"\w+", x) else re.escape(x)
            for x in sorted(drop, key=len, reverse=True)
        ]
        self._dropped = re.compile("|".join(patterns)) if patterns else None

    def command(self, text: str) -> str:
        return text if text in self.right else self._fold(" ".join(composed(text).split()))

    def answer(self, text: str) -> str:
        """The answer with single spaces. One that ran away is cut where it is surely wrong."""
        if self._dropped:
            text = self._dropped.sub("", text)
        if text in self._distinct:
            return text
        plain = text.isascii() and text.isprintable() and len(text) < 2 * self._longest
        if plain and not self._spelling and "  " not in text:  # most are, and need no splitting
            return text.strip()
        tokens = text.split(maxsplit=self._longest + 1)[: self._longest + 1]
        if not self.actions.issuperset(tokens):
            spelled = composed(" ".join(tokens)).split()
            tokens = [self._spelling.get(token.upper(), token) for token in spelled]
        return " ".join(tokens)

    def acts(self, text: str) -> bool:
        """Whether the text holds any token of a right answer."""
        return not self.actions.isdisjoint(self.answer(text).split())

    def doubts(self, answers: Sequence[str], lines: Sequence[int]) -> Iterator[tuple[str, str]]:
        """Signs that a file's form, and not its model, made answers wrong: a kind and a message."""
        wrong = [row for row, answer in enumerate(answers) if answer != self.answers[row]]
        size, foreign, odd = len(answers), Counter[str](), []
        sample = range(0, size, -(-size // _SAMPLE))
        for row in sample:
            if not self.actions.issuperset(tokens := answers[row].split()):
                foreign.update(x for x in dict.fromkeys(tokens) if x not in self.actions)
                odd.append(row)
        if has_strays := len(odd) >= _MANY * len(sample):
            among = f"{len(sample):,}" + " sampled" * (len(sample) < size)
            shown = ", ".join(f"{shortened(x, 30)!r} ({n:,})" for x, n in foreign.most_common(5))
            yield (
                "tokens",
                f"{len(odd):,} of {among} answers hold tokens that no right answer has, most "
                f"often {shown}; line {lines[odd[0]]} gives {shortened(answers[odd[0]])!r}. They "
                "count as wrong. --drop TOKEN removes one ('@@ ' with its space joins subwords), "
                "and --columns picks a column (drop= and columns= in Python)",
            )
        suspects = wrong if len(wrong) == size and not has_strays else ()
        longer = [row for row in suspects if answers[row].startswith(f"{self.answers[row]} ")]
        if len(longer) >= _MANY * size:
            yield (
                "longer",
                f"no answer is right, yet {len(longer):,} begin with the right one, as on line "
                f"{lines[longer[0]]}. If they hold several answers or columns, keep the model's "
                "first, or pick it with --columns",
            )
        spare = Counter(self.answers[row] for row in wrong) & Counter(answers[r] for r in wrong)
        moved = [row for row in wrong if answers[row] in spare]
        if spare.total() >= max(2, size / 20) and self._unrelated(answers, moved, len(wrong)):
            other = next(row for row in wrong if self.answers[row] == answers[moved[0]])
            yield (
                "order",
                f"{spare.total():,} of {size:,} answers are right for another row than their "
                f"own, as line {lines[moved[0]]} is for {shortened(self.commands[other])!r}. They "
                "count as wrong. If the order is not the test file's, restore it, or give each "
                "answer with its command",
            )

    def _unrelated(self, answers: Sequence[str], moved: list[int], wrong: int) -> bool:
        """A model's own mistakes are often another row's answer too, but then a similar row's."""
        if len({answers[row] for row in moved}) >= 0.9 * wrong:
            return True
        rows = moved[:: len(moved) // 200 + 1]
        given, right = ([_bigrams(texts[row]) for row in rows] for texts in (answers, self.answers))

        def overlap(shift: int) -> float:
            pairs = zip(given, right[shift:] + right[:shift], strict=True)
            return sum(len(a & b) / len(a | b) for a, b in pairs)

        return overlap(0) <= 1.5 * overlap(len(rows) // 2)


def _bigrams(answer: str) -> set[tuple[str, str]]:
    tokens = answer.split()
    return set(zip(["", *tokens], [*tokens, ""], strict=True))
