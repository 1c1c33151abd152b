"""The splits that the book's studies cut from a published one, using its training file alone."""

import hashlib
import random
from collections import Counter
from dataclasses import replace

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.grammar import CONJUNCTIONS

VALIDATION_SHARE = 0.02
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
    """A development split like `addprim_jump`, cut from the training file of `jump`.

    `jump` is dropped, and `run` takes its part: alone in training, where it makes up a tenth.
    """
    examples = sorted({example for example in jump.train if "jump" not in example.command})
    train = [example for example in examples if "run" not in example.command]
    primitive, *test = sorted(
        set(examples) - set(train), key=lambda each: (len(each.command), each)
    )
    train += [primitive] * (len(train) // 9)
    return Split("withheld_run", tuple(train), tuple(sorted(test)), jump.source)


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
    return Split("cogs_rare_words", tuple(sorted(train)), tuple(sorted(test)), split.source)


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


def is_short(example: Example) -> bool:
    """Whether it is a SCAN command of one clause, such as `walk around left twice`."""
    return not any(word in example.command for word in CONJUNCTIONS)


def repeat_short(split: Split, times: int = 10) -> Split:
    """`split`, with each training command of one clause there at least this many `times`.

    They are under 1% of SCAN, so without this a network can fit 99% and still get them wrong.

    >>> split = cg.repeat_short(cg.load_split("addprim_jump"))
    >>> split.train.count(cg.Example(("walk", "twice"), cg.interpret("walk twice")))
    10
    """
    counts = Counter(filter(is_short, split.train))
    added = [example for example, count in counts.items() for _ in range(times - count)]
    name = f"{split.name}, short commands ×{times}"
    return replace(split, name=name, train=(*split.train, *added))


def without_short(jump: Split) -> Split:
    """`jump`'s split, with no training command of one clause but `jump` itself."""
    train = tuple(each for each in jump.train if not is_short(each) or each.command == ("jump",))
    return replace(jump, name="jump_without_short", train=train)


def with_few_copies(jump: Split) -> Split:
    """`jump`'s split, with a hundredth as many copies of `jump`: 15 in place of 1,467."""
    copies = [each for each in jump.train if each.command == ("jump",)]
    others = [each for each in jump.train if each.command != ("jump",)]
    train = (*others, *copies[: round(len(copies) / 100)])
    return replace(jump, name="jump_15_copies", train=train)
