"""A command with its actions, and a training and test set of them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


class Example(NamedTuple):
    """A `command` and the `actions` that it stands for, each a tuple of tokens.

    >>> print(cg.Example(("walk", "twice"), ("I_WALK", "I_WALK")))
    IN: walk twice OUT: I_WALK I_WALK
    """

    command: tuple[str, ...]
    actions: tuple[str, ...]

    def __str__(self) -> str:
        return f"IN: {' '.join(self.command)} OUT: {' '.join(self.actions)}"


def checksum(*parts: Iterable[Example]) -> str:
    texts = ("\n".join(sorted(map(str, part))) for part in parts)
    return hashlib.sha256("\n\n".join(texts).encode()).hexdigest()


@dataclass(frozen=True)
class Split:
    """The examples to `train` and to `test` on. Repeats are part of the task, and are kept.

    `source` says where the examples came from: "official" (SCAN's files), "grammar"
    (generated, and equal to those files but for order), "regenerated" (a random split
    drawn afresh, so not the official one) or "custom" (a reader's rule or files). `name` is for
    captions. `dev` is scored at each checkpoint, and `categories` names groups of `test` examples,
    each of which gets an accuracy of its own.

    >>> walk, run = (cg.Example((verb,), cg.interpret(verb)) for verb in ("walk", "run"))
    >>> cg.Split("two verbs", train=(walk,), test=(run,))
    Split(name='two verbs', source='custom')
    """

    name: str
    train: tuple[Example, ...] = field(repr=False)
    test: tuple[Example, ...] = field(repr=False)
    source: str = "custom"
    dev: tuple[Example, ...] = field(default=(), repr=False)
    categories: Mapping[str, Sequence[Example]] = field(
        default_factory=dict, repr=False, hash=False
    )

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the training and test sets, whatever the order of their lines."""
        return checksum(self.train, self.test)
