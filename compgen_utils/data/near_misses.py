"""Why a wrong answer would be right, if only its form is at fault.

`CAUSES` is a table of ways to rewrite an answer and the right one. If all of them together make
the two equal, those that were needed are the causes. They are for warnings, and never for a score.
"""

import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from compgen_utils.data.examples import Example
from compgen_utils.data.tables import listed

_THOUGHT = re.compile(r".*</(think|thinking|thought|reasoning)>", re.DOTALL | re.IGNORECASE)
_TAG = r"<(?!unk>)[/|]?\w+\|?>"
_WRAPPING = re.compile(rf"^(\s*({_TAG}|```\w*\n|`|\w+:\s))+|(?:{_TAG}|`)(?:\s|{_TAG}|`)*+$")
_UNKNOWN = re.compile(r"<unk>|\[UNK\]|⁇|\ufffd")  # written for what a tokenizer lacks
_MARK = re.compile(r"[^\sA-Za-z0-9]")
# As in `?x0`, `$1`, `T2`, `x _ 3 )` and `A ,`. A bare number elsewhere is likelier a constant.
_VARIABLE = re.compile(r"(?<!\w)([A-Za-z_]+(?=\d)|\$|(?=(?:\d+|[A-Z])\s*[,)]))(\d+|[A-Z])(?!\w)")
_AND = r"\bAND\b|\bWHERE\b|[;∧]|&&?"


class NearMisses:
    """What the search needs to know of a `test` set, worked out once for all the files."""

    def __init__(self, test: Sequence[Example]) -> None:
        self.test, self.answers = test, [" ".join(example.actions) for example in test]
        self.actions = Counter(action for example in test for action in example.actions)
        self.marks = set(_MARK.findall("".join(self.actions)))
        sample = self.answers[:: len(test) // 200 + 1]
        found = [names for text in sample if (names := _VARIABLE.findall(text))]
        recurring = sum(len(set(names)) < len(names) for names in found)
        self.has_variables = bool(self.marks & {*"({"}) and 2 * recurring > len(found)
        # In SPARQL a full stop joins clauses, and in COGS it is part of a name.
        self.joiner = _AND + (r"|[{}]|\.(?=\s)" if "{" in self.marks else "")
        named_by_letter = self.has_variables and any(x.isalpha() for y in found for _, x in y)
        letters = string.ascii_lowercase if named_by_letter else string.ascii_letters
        self._ignored = bytes(set(range(256)) - set(letters.encode()))
        self.right_letters = list(map(self.letters, self.answers))
        self.rows_with = cache(self._rows_with)

    def letters(self, text: str) -> bytes:
        """An answer's letters. Most causes can only change their order, which is quick to test."""
        return text.encode(errors="ignore").translate(None, self._ignored).lower()

    def _rows_with(self, token: str) -> list[int]:
        return [row for row, example in enumerate(self.test) if token in example.actions]

    def among(self, answers: Sequence[str]) -> "Search":
        """The search of one file, given all its `answers`."""
        whole = re.sub(r"<(unk|pad|/s)>", "", " ".join(answers).lower())
        marks = {mark for mark in self.marks if mark.lower() not in whole}
        seen = set(" ".join(answers[:: len(answers) // 500 + 1]).split())
        suspects = [token for token, _ in self.actions.most_common() if token not in seen][:30]
        tokens = [token for token in suspects if token.lower() not in whole]
        if 2 * sum(self.actions[token] for token in tokens) >= self.actions.total():
            return Search(self, [], [])  # a model that writes so little is simply wrong
        if self.has_variables:  # the model may have other names for them
            tokens = [token for token in tokens if not _VARIABLE.search(f"{token} )")]
        return Search(self, list(filter(marks.isdisjoint, tokens)), sorted(marks))


class Search:
    """One file's near misses. The file never writes these `tokens` and `marks` of the test set.

    Each method in `CAUSES` takes the row, its answer and the right one, and returns both rewritten.
    """

    def __init__(self, test: NearMisses, tokens: list[str], marks: list[str]) -> None:
        self.test, self.tokens = test, tokens
        patterns = [*(rf"(?<!\S){re.escape(x)}(?!\S)" for x in tokens), *map(re.escape, marks)]
        self._unwritten = re.compile("|".join(patterns) or "(?!)")

    def likely(self, wrong: Mapping[int, str]) -> list[list[int]]:
        """The rows worth examining, as two lists, so that many of one sort hide none of the other.

        The first has answers with a token that no right answer has.
        """
        test, foreign, plain = self.test, list[int](), list[int]()
        words = filter(test.letters, self.tokens)
        shorter = {row for token in words for row in test.rows_with(token)}
        for row, text in wrong.items():
            letters, right = test.letters(text), test.right_letters[row]
            if row in shorter and len(letters) < len(right):
                right = test.letters(self._unwritten.sub("", test.answers[row]))
            is_alike = len(letters) == len(right) and sum(letters) == sum(right)
            if is_alike or right in letters or "<" in text or "`" in text or "[UNK]" in text:
                if "\t" in text or "\n" in text or not test.actions.keys() >= set(text.split()):
                    foreign.append(row)
                elif is_alike:
                    plain.append(row)
        return [rows for rows in (foreign, plain) if rows]

    def causes(self, row: int, given: str) -> tuple["Cause", ...]:
        """The fewest causes that explain why `given` is wrong, or none."""
        needed = self._used(CAUSES, row, given)
        for cause in needed[::-1]:
            needed = self._used([x for x in needed if x is not cause], row, given) or needed
        return needed

    def _used(self, causes: Iterable["Cause"], row: int, given: str) -> tuple["Cause", ...]:
        """Those of `causes` that changed anything before the two were equal; none if never."""
        pair, used = (given, self.test.answers[row]), []
        for cause in causes:
            before, pair = pair, cause.rewrite(self, row, *pair)
            if pair != before:
                used.append(cause)
                if pair[0].split() == pair[1].split():
                    return tuple(used) if pair[0].strip() else ()
        return ()

    def described(self, cause: "Cause", row: int, given: str) -> str:
        """The cause in words, with the tokens or marks of this row that it is about."""
        unwritten = dict.fromkeys(self._unwritten.findall(self.test.answers[row]))
        foreign = dict.fromkeys(x for x in _MARK.findall(given) if x not in self.test.marks)
        return cause.words.format(unwritten=listed(unwritten), foreign=listed(foreign))

    def unwrap(self, row: int, given: str, right: str) -> tuple[str, str]:
        if thought := _THOUGHT.match(given):  # which may hold the right answer, and then reject it
            given = given[thought.end() :]
        if any(part.split() == right.split() for part in re.split(r"\t|\n\s*\n", given)):
            return right, right
        text = " ".join(given.split())
        at = text.find(right)
        while at >= 0:
            before, after = text[max(0, at - 100) : at], text[at + len(right) :][:100]
            is_whole = not (re.search(r"\w$", before) or re.match(r"\w", after))
            if is_whole and self._is_prose(before.split()[::-1]) and self._is_prose(after.split()):
                return right, right
            at = text.find(right, at + 1)
        return _WRAPPING.sub("", given), right

    def _is_prose(self, neighbours: list[str]) -> bool:
        """Whether the nearest word is no action. If it is one, the answer itself goes on."""
        for token in neighbours:
            if token in self.test.actions:
                return neighbours == ["."]
            if word := token.strip(string.punctuation):
                return token.endswith((":", ">")) or word not in self.test.actions
        return True

    def drop_unwritten(self, row: int, given: str, right: str) -> tuple[str, str]:
        shorter = self._unwritten.sub("", right)
        return (given, right) if shorter == right else (_UNKNOWN.sub("", given), shorter)

    def drop_marks(self, row: int, given: str, right: str) -> tuple[str, str]:
        foreign = {x for x in set(given) - self.test.marks if not x.isalnum() and not x.isspace()}
        if "@" in foreign:
            given = given.replace("@@ ", "")  # which joins subwords
        return given.translate(dict.fromkeys(map(ord, foreign), " ")), right

    def sort_conjuncts(self, row: int, given: str, right: str) -> tuple[str, str]:
        joiner, pair = self.test.joiner, (given, right)
        is_logic = self.test.marks & {*"({"}  # elsewhere "A AND B" may well mean an order
        if not is_logic or "".join(given.split()) == "".join(right.split()):
            return pair
        if sorted(re.findall(joiner, given)) != sorted(re.findall(joiner, right)):
            return pair
        return _sorted(given, joiner), _sorted(right, joiner)

    def renumber(self, row: int, given: str, right: str) -> tuple[str, str]:
        if not self.test.has_variables:
            return given, right
        command = self.test.test[row].command
        return _renumbered(given, command), _renumbered(right, command)

    def drop_spaces(self, row: int, given: str, right: str) -> tuple[str, str]:
        return "".join(given.split()), "".join(right.split())

    def lower(self, row: int, given: str, right: str) -> tuple[str, str]:
        return given.lower(), right.lower()


def _sorted(text: str, joiner: str) -> str:
    """`text` with the conjuncts inside each pair of brackets in a standard order."""

    def joined(conjuncts: list[str]) -> str:
        if len(conjuncts) == 1:
            return conjuncts[0]
        keys = {x: "".join(_VARIABLE.sub("", x).split()).lower() for x in conjuncts if x.strip()}
        ordered = sorted(filter(str.strip, conjuncts), key=lambda x: (keys[x], x.split()))
        return " ; ".join(map(str.strip, ordered))

    levels = [[""]]  # the conjuncts so far, at each depth of brackets
    for at, piece in enumerate(re.split(rf"([(),]|{joiner})", text)):
        if piece == "(":
            levels.append([""])
        elif piece == ")" and len(levels) > 1:
            inner = joined(levels.pop())
            levels[-1][-1] += f"( {inner.strip()} )"
        elif piece == ",":  # Prolog's "and", in brackets that follow no name
            is_and = len(levels) > 1 and levels[-2][-1].strip()[-1:] in ("", ",")
            if is_and and levels[-1][-1].rstrip().endswith(")"):
                levels[-1].append("")
            else:
                levels[-1][-1] += piece
        elif at % 2 and piece != ")":
            levels[-1].append("")
        else:
            levels[-1][-1] += piece
    return "(".join(map(joined, levels))


def _renumbered(text: str, command: Sequence[str]) -> str:
    """Variables numbered in their order of appearance. A name in the `command` is no variable."""
    numbers: dict[str, int] = {}

    def renamed(name: re.Match[str]) -> str:
        if name[0] in command:
            return name[0]
        return f"{name[1]}#{numbers.setdefault(name[0], len(numbers))}"

    return _VARIABLE.sub(renamed, text)


class Cause(NamedTuple):
    name: str
    words: str  # they follow "would be right but for"
    rewrite: Callable[[Search, int, str, str], tuple[str, str]]
    remedy: str


_DROP = "--drop TOKEN removes a token or a mark (drop= in Python)"
_STANDARD = "If that means nothing in this data set, put both in one standard form before scoring"
CAUSES = (
    Cause(
        "around",
        "the text around them",
        Search.unwrap,
        "Save the answer alone, pick its column with --columns, or remove a token with --drop",
    ),
    Cause(
        "unwritten",
        "{unwritten}, which the model never writes",
        Search.drop_unwritten,
        "See whether its tokenizer lacks that, as T5's lacks braces",
    ),
    Cause("marks", "{foreign}, which no right answer holds", Search.drop_marks, _DROP),
    Cause("conjuncts", "the order of their conjuncts", Search.sort_conjuncts, _STANDARD),
    Cause("variables", "the numbering of their variables", Search.renumber, _STANDARD),
    Cause(
        "spacing",
        "their spacing",
        Search.drop_spaces,
        "Put spaces where the test file has them; transformers removes some unless it decodes "
        "with clean_up_tokenization_spaces=False",
    ),
    Cause("case", "their capitals", Search.lower, "See whether the model's tokenizer keeps case"),
)
