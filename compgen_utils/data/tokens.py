"""What counts as a token, in every kind of file."""

import re
import sys
import unicodedata

from compgen_utils.errors import InputError

MAX_TOKENS = 500  # in a command, and in its actions; SCAN's longest have 9 and 48
MARKER = re.compile(r"(?<!\S)(IN|OUT):", re.IGNORECASE)

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")


def normalised(text: str) -> str:
    """`text` without what would make two words that look like one."""
    if _CONTROL.search(text):
        raise InputError("found a control character")
    return composed(text)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\u200b", "").replace("\ufeff", ""))


def tokenise(text: str, place: str, *, required: bool = True) -> tuple[str, ...]:
    """The tokens of normalised text. `place` completes a message, as in "follow 'IN:'"."""
    tokens = text.split(maxsplit=MAX_TOKENS)
    if required and not tokens:
        raise InputError(f"no tokens {place}")
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"more than the limit of {MAX_TOKENS} tokens {place}")
    return tuple(map(sys.intern, tokens))  # a few words, repeated many thousand times


def check_storable(token: str) -> None:
    """Refuse a token that SCAN's format, in which runs keep their data, would read otherwise."""
    if MARKER.match(token):
        raise InputError(f"the token {token[:40]!r} starts like SCAN's IN: or OUT:; rename it")
    if normalised(token).split() != [token]:
        raise InputError(
            f"the token {token[:40]!r} is empty, holds a space or is not in Unicode's form NFC"
        )
