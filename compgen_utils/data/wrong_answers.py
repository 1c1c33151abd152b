"""Signs that a file's form, and not its model, made answers wrong. None changes a score."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from compgen_utils.data.near_misses import Cause, NearMisses
from compgen_utils.data.predictions import Answers, Reference
from compgen_utils.data.rows import shortened

_SAMPLE = 1000  # answers of a file that are searched for stray tokens
_MANY = 0.2  # of a file's answers
_EXAMINED = 5000  # likely near misses of each sort that are examined, over all the files
_EXAMINED_A_FILE = 200  # and however many files there are


class WrongAnswers:
    """Looks through the wrong answers of each of this many `files`."""

    def __init__(self, reference: Reference, files: int = 1) -> None:
        self.reference, self.near_misses = reference, NearMisses(reference.test)
        self.most = max(_EXAMINED // files, _EXAMINED_A_FILE)

    def warnings(self, answers: Answers) -> dict[str, str]:
        """A message for each kind of sign that is found."""
        texts, lines = answers.texts, [number for number, _ in answers.written]
        wrong = [row for row, text in enumerate(texts) if text != self.reference.answers[row]]
        if not wrong:
            return {}
        found, explained = self._near_misses(answers, wrong)
        found["tokens"] = self._stray_tokens(texts, lines, explained)
        found["order"] = self._out_of_order(texts, lines, wrong)
        return {kind: message for kind, message in found.items() if message}

    def _near_misses(self, answers: Answers, wrong: list[int]) -> tuple[dict[str, str], float]:
        """A message for each set of causes, and the share of all answers that they explain."""
        given = {row: self.reference.uncut(answers.written[row][1]) for row in wrong}
        search = self.near_misses.among(answers.texts)
        rows: dict[tuple[Cause, ...], list[int]] = defaultdict(list)
        counts: dict[tuple[Cause, ...], int] = Counter()
        for likely in search.likely(given):
            step = math.ceil(len(likely) / self.most)
            for row in likely[::step]:
                if causes := search.causes(row, given[row]):
                    rows[causes].append(row)
                    counts[causes] += step
        found = {}
        for causes, (row, *others) in rows.items():
            count = min(counts[causes], len(wrong))
            about = "" if count == len(others) + 1 else "about "
            right = self.reference.answers[row]
            reasons = " and ".join(search.described(cause, row, given[row]) for cause in causes)
            found["+".join(cause.name for cause in causes)] = (
                f"{about}{count:,} of {len(answers.texts):,} answers would be right but for "
                f"{reasons}: line {answers.written[row][0]} gives {_excerpt(given[row], right)!r} "
                f"for {_excerpt(right, given[row])!r}. They count as wrong. "
            ) + ". ".join(dict.fromkeys(cause.remedy for cause in causes))
        return found, sum(counts.values()) / len(answers.texts)

    def _stray_tokens(self, answers: Sequence[str], lines: Sequence[int], explained: float) -> str:
        """For a file that is too far from the right answers to have many near misses."""
        sample = range(0, len(answers), math.ceil(len(answers) / _SAMPLE))
        strays, rows, actions = Counter[str](), [], self.reference.actions
        for row in sample:
            if not actions.issuperset(tokens := answers[row].split()):
                strays.update(token for token in dict.fromkeys(tokens) if token not in actions)
                rows.append(row)
        if len(rows) / len(sample) < max(_MANY, 10 * explained):
            return ""
        among = f"{len(sample):,} sampled" if len(sample) < len(answers) else f"{len(sample):,}"
        shown = ", ".join(f"{shortened(x, 30)!r} ({n:,})" for x, n in strays.most_common(5))
        return (
            f"{len(rows):,} of {among} answers hold tokens that no right answer has, most "
            f"often {shown}; line {lines[rows[0]]} gives {shortened(answers[rows[0]])!r}. They "
            "count as wrong. --drop TOKEN removes one ('@@ ' with its space joins subwords), "
            "and --columns picks a column (drop= and columns= in Python)"
        )

    def _out_of_order(self, answers: Sequence[str], lines: Sequence[int], wrong: list[int]) -> str:
        missed = Counter(self.reference.answers[row] for row in wrong)
        misplaced = missed & Counter(answers[row] for row in wrong)
        moved = [row for row in wrong if answers[row] in misplaced]
        if misplaced.total() < max(2, len(answers) / 20):
            return ""
        is_shuffle = len({answers[row] for row in moved}) >= 0.9 * len(wrong)
        if not is_shuffle and self._are_model_errors(answers, moved):
            return ""
        other = next(row for row in wrong if self.reference.answers[row] == answers[moved[0]])
        command = self.reference.commands[other]
        return (
            f"{misplaced.total():,} of {len(answers):,} answers are right for another row than "
            f"their own, as line {lines[moved[0]]} is for {shortened(command)!r}. "
            "They count as wrong. If the order is not the test file's, restore it, or give each "
            "answer with its command"
        )

    def _are_model_errors(self, answers: Sequence[str], moved: list[int]) -> bool:
        """Whether answers are nearer to their own rows than to others, as a model's errors are."""
        rows = moved[:: len(moved) // 200 + 1]
        given = [_bigrams(answers[row]) for row in rows]
        right = [_bigrams(self.reference.answers[row]) for row in rows]

        def overlap(shift: int) -> float:
            pairs = zip(given, right[shift:] + right[:shift], strict=True)
            return sum(len(a & b) / len(a | b) for a, b in pairs)

        return overlap(0) > 1.5 * overlap(len(rows) // 2)


def _bigrams(answer: str) -> set[tuple[str, str]]:
    tokens = answer.split()
    return set(zip(["", *tokens], [*tokens, ""], strict=True))


def _excerpt(text: str, other: str) -> str:
    """`text` from a little before its first difference from `other`."""
    differ = (at for at, (a, b) in enumerate(zip(text, other, strict=False)) if a != b)
    start = next(differ, min(len(text), len(other))) - 20
    return shortened(text) if start <= 3 or len(text) <= 60 else shortened(f"...{text[start:]}")
