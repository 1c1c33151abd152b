"""The named splits of Lake & Baroni (2018) and Kliegl & Xu (2018)."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from compgen_utils.data.examples import Example, Split
from compgen_utils.data.fetching import DataUnavailableError, fetch
from compgen_utils.data.file_format import read_examples
from compgen_utils.data.grammar import all_examples
from compgen_utils.data.holdouts import contains, hold_out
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


def check_name(name: str) -> None:
    """Raise an `InputError` that lists the splits, unless `name` is one."""
    if name not in (*SPLITS, *LATER_SPLITS):
        family = "addprim_complex_jump_num{1,2,4,8,16,32}_rep{1..5}"
        raise unknown("split", name, (*_PERCENT, *RULE_BASED, family, *LATER_SPLITS))


def load_split(name: str, regenerate: bool = True) -> Split:
    """The split called `name`: one of SCAN's, or "mcd1" to "mcd3", "cogs" or "colours".

    SCAN's come from the official files if they can be had, else from the grammar. That gives a
    rule-based split exactly, but for the order of its lines. A random split it can only draw
    afresh: that one has the source "regenerated", and is refused when `regenerate` is false.

    >>> len(cg.load_split("addprim_jump").test)
    7706
    """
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
