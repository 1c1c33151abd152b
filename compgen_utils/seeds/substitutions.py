"""Words that the training data shows to be interchangeable, found without naming any."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from compgen_utils.scan import Example
from compgen_utils.seq2seq.corpus import Tokens
from compgen_utils.seq2seq.symmetry import exchange, find_lexicon


class Swap(NamedTuple):
    """Exchanging two words in a command exchanges two actions in its answer."""

    words: tuple[str, str]
    actions: tuple[str, str]

    def command(self, command: Tokens) -> Tokens:
        return exchange(command, *self.words)

    def answer(self, actions: Tokens) -> Tokens:
        return exchange(actions, *self.actions)


def find_swaps(train: Sequence[Example]) -> list[Swap]:
    """Every swap that some pair of training examples shows and no pair contradicts.

    A word is taken to mean an action if the two occur in exactly the same examples.
    """
    known = dict(train)
    lexicon = find_lexicon(known.items())
    swaps = []
    for a, b in combinations(lexicon, 2):
        swap = Swap((a, b), (lexicon[a], lexicon[b]))
        evidence = [
            known[other] == swap.answer(actions)
            for command, actions in known.items()
            if a in command and (other := swap.command(command)) in known
        ]
        if evidence and all(evidence):
            swaps.append(swap)
    return swaps


def pseudo_label(
    command: Tokens, known: Mapping[Tokens, Tokens], swaps: Sequence[Swap]
) -> Tokens | None:
    """The answer to a `known` command that is one swap away, swapped back, if all such agree."""
    usable = (swap for swap in swaps if swap.words[0] in command or swap.words[1] in command)
    found = {s.answer(known[s.command(command)]) for s in usable if s.command(command) in known}
    return found.pop() if len(found) == 1 else None
