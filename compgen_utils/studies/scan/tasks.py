"""The data that a condition trains on, where it is not simply a named split."""

import hashlib
import random
from collections import Counter
from dataclasses import replace

from compgen_utils.data.examples import Example, Split
from compgen_utils.studies.scan.conditions import (
    CONFIDENT_SHARE,
    RARE_WORDS,
    REHEARSAL,
    VALIDATION_SHARE,
)
from compgen_utils.studies.scan.votes import Votes

_PRIMITIVES = (("jump",), ("turn", "left"))


def hold_back(split: Split) -> tuple[Split, tuple[Example, ...]]:
    """The split less a fixed 2% of its distinct training commands, and those commands.

    A primitive is never among them, and `simple_pX`, whose training set is tiny, stays whole.
    """
    if split.name.startswith("simple_p"):
        return split, ()
    distinct = set(split.train)
    candidates = (example for example in distinct if example.command not in _PRIMITIVES)
    shuffled = sorted(
        candidates, key=lambda example: hashlib.sha256(str(example).encode()).digest()
    )
    held = set(shuffled[: round(VALIDATION_SHARE * len(distinct))])
    train = tuple(example for example in split.train if example not in held)
    return replace(split, name=f"{split.name} less 2%", train=train), tuple(sorted(held))


def withhold_run(jump: Split) -> Split:
    """A rehearsal of `addprim_jump` that is cut from its training file alone.

    `jump` is dropped, and `run` takes its part: alone in training, where it makes up a tenth.
    """
    examples = sorted({example for example in jump.train if "jump" not in example.command})
    train = [example for example in examples if "run" not in example.command]
    primitive, *test = sorted(
        set(examples) - set(train), key=lambda each: (len(each.command), each)
    )
    train += [primitive] * (len(train) // 9)
    return Split(REHEARSAL, tuple(train), tuple(sorted(test)), jump.source)


def make_rare(split: Split, count: int = 60) -> Split:
    """A test of words seen once, which is cut from the training file alone.

    `count` words are drawn from those with 10 to 50 examples. Each keeps one of them for training,
    and the other examples that have one such word are the test.
    """
    draw, examples = random.Random(0), sorted(set(split.train))
    uses = Counter(word for command, _ in examples for word in set(command))
    rare = set(draw.sample(sorted(word for word in uses if 10 <= uses[word] <= 50), count))
    draw.shuffle(examples)
    train: list[Example] = []
    test: list[Example] = []
    shown: set[str] = set()
    for example in examples:
        words = rare.intersection(example.command)
        if len(words) <= 1:
            (test if words & shown else train).append(example)
            shown |= words
    return Split(RARE_WORDS, tuple(sorted(train)), tuple(sorted(test)), split.source)


def corrupt(split: Split, share: float) -> Split:
    """`split`, with one action replaced by another in a random `share` of its training lines."""
    draw, train = random.Random(0), sorted(split.train)
    known = sorted({action for _, actions in train for action in actions})
    for row in draw.sample(range(len(train)), round(share * len(train))):
        command, actions = train[row]
        at = draw.randrange(len(actions))
        wrong = draw.choice([action for action in known if action != actions[at]])
        train[row] = Example(command, (*actions[:at], wrong, *actions[at + 1 :]))
    return replace(split, name=f"{split.name}, {share:.0%} corrupted", train=tuple(train))


def self_training(split: Split, votes: Votes, addition: str) -> Split:
    """Test on all but the tenth of the test commands whose winning answers had most votes.

    That tenth joins the training set with the winning answers ("votes"), with the true
    answers ("truth"), or not at all ("nothing").
    """
    rows = votes.most_voted(CONFIDENT_SHARE)
    voted = {tuple(votes.commands[row].split()): tuple(votes.winners[row].split()) for row in rows}
    added = {
        "nothing": [],
        "votes": [Example(command, actions) for command, actions in voted.items() if actions],
        "truth": [example for example in split.test if example.command in voted],
    }[addition]
    test = tuple(example for example in split.test if example.command not in voted)
    name = f"{split.name}, adding {addition}"
    return Split(name, (*split.train, *added), test, split.source)
