"""Every split that has a name: SCAN's, the later benchmarks, and those of our own studies."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from compgen_utils.data import derived
from compgen_utils.data.example_files import read_examples
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.fetching import DataUnavailableError, fetch
from compgen_utils.data.grammar import Predicate, all_examples, contains, hold_out
from compgen_utils.data.later_splits import LATER_SPLITS, load_later
from compgen_utils.data.published import checksums, official_files
from compgen_utils.errors import unknown

LONGEST_IN_TRAINING = 22  # actions, in the length splits
UNSEEN_PATTERN = "walk|jump|run|look around left|right thrice"  # dropped by simplified_length

_PERCENT = {"simple": 80} | {f"simple_p{2**power}": 2**power for power in range(7)}
_PRIMITIVE = {"addprim_jump": "jump", "addprim_turn_left": "turn left"}
_COMPOSITES = {
    f"addprim_complex_jump_num{2**power}_rep{repeat}": 2**power
    for power in range(6)
    for repeat in range(1, 6)
}
RULE_BASED = ("length", "simplified_length", *_PRIMITIVE)
SPLITS = (*_PERCENT, *RULE_BASED, *_COMPOSITES)
# The splits of the book's own studies, which have no files.
OWN_SPLITS: dict[str, Callable[[], Split]] = {
    "length_26": lambda: _withholding(lambda example: len(example.actions) > 26, "length_26"),
    "without_opposite_left": lambda: _withholding("opposite left", "without_opposite_left"),
    "without_turn_around": lambda: _withholding("turn around", "without_turn_around"),
    "withheld_run": lambda: derived.withhold_run(load_split("addprim_jump")),
    "noisy_jump": lambda: derived.corrupt(load_split("addprim_jump"), 0.02),
    "jump_without_short": lambda: derived.without_short(load_split("addprim_jump")),
    "jump_15_copies": lambda: derived.with_few_copies(load_split("addprim_jump")),
    "cogs_rare_words": lambda: derived.make_rare(load_split("cogs")),
}


def check_name(name: str) -> None:
    """Raise an `InputError` that lists the splits, unless `name` is a published one."""
    if name not in (*SPLITS, *LATER_SPLITS):
        family = "addprim_complex_jump_num{1,2,4,8,16,32}_rep{1..5}"
        raise unknown("split", name, (*_PERCENT, *RULE_BASED, family, *LATER_SPLITS))


def load_split(name: str, regenerate: bool = True) -> Split:
    """The split called `name`: one of SCAN's, "mcd1" to "mcd3", "cogs", "colours", or a study's.

    SCAN's come from the official files if they can be had, else from the grammar. That gives a
    rule-based split exactly, but for the order of its lines. A random split it can only draw
    afresh: that one has the source "regenerated", and is refused when `regenerate` is false.

    >>> len(cg.load_split("addprim_jump").test)
    7706
    """
    if name in OWN_SPLITS:
        return OWN_SPLITS[name]()
    check_name(name)
    if name in LATER_SPLITS:
        return load_later(name)
    try:
        train, test = [read_examples(fetch(file)) for file in official_files(name)]
        split = Split(name, train, test, "official")
    except DataUnavailableError as error:
        if name not in RULE_BASED and not regenerate:
            raise DataUnavailableError(
                f"{name} is a random split, so only its two official files say what is in it. "
                f"{error}. Or pass --regenerate to draw a different split of the same size."
            ) from error
        split = _generate(name)
    return replace(split, test=simplified(split.test)) if name == "simplified_length" else split


def simplified(test: Iterable[Example]) -> tuple[Example, ...]:
    """Those of `length`'s test examples that `simplified_length` keeps."""
    unseen = contains(UNSEEN_PATTERN)
    return tuple(example for example in test if not unseen(example))


def _withholding(rule: str | Predicate, name: str) -> Split:
    return replace(hold_out(rule, name=name), source="grammar")


def _generate(name: str) -> Split:
    if name in _PERCENT:
        examples = _shuffled(all_examples(), name)
        size = len(examples) * _PERCENT[name] // 100
        return Split(name, examples[:size], examples[size:], "regenerated")
    if name in _COMPOSITES:
        return _with_composites(name, _COMPOSITES[name])
    if name in _PRIMITIVE:
        split = hold_out(_PRIMITIVE[name], primitive=_PRIMITIVE[name])
    else:
        split = hold_out(lambda example: len(example.actions) > LONGEST_IN_TRAINING)
    return replace(split, name=name, source="grammar")


def _with_composites(name: str, count: int) -> Split:
    """`addprim_jump`, with the primitive's tenth of training shared among `count` composites."""
    base = _generate("addprim_jump")
    others = tuple(example for example in base.train if "jump" not in example.command)
    primitives = [example for example in base.train if "jump" in example.command]
    composites = _shuffled(base.test, name)
    shown = (primitives[0], *composites[:count])
    copies = round(len(primitives) / len(shown))
    return Split(name, others + shown * copies, composites[count:], "regenerated")


def _shuffled(examples: Iterable[Example], name: str) -> tuple[Example, ...]:
    # Ordered by a hash, since a library's random stream may change between its versions.
    return tuple(
        sorted(examples, key=lambda example: hashlib.sha256(f"{name} {example}".encode()).digest())
    )


def provenance(name: str, source: str, checksum: str) -> str:
    """`source`, for a caption, unless examples have been added or removed since it was true."""
    published = checksums("splits.sha256")
    claims_to_be = source == "official" or (source == "grammar" and name in published)
    intact = checksum in ([published[name]] if name in published else published.values())
    return f"changed from {source}" if claims_to_be and not intact else source
