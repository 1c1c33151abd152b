"""Tests that came after SCAN's own: its MCD splits, COGS, and the colours task."""

import json

from compgen_utils.data.example_files import read_categorised, read_examples
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.fetching import DataFile, fetch
from compgen_utils.data.files import read_bytes
from compgen_utils.data.published import cogs_files, mcd_files

LATER_SPLITS = ("mcd1", "mcd2", "mcd3", "cogs", "colours")

# The 14 study items and 10 queries of Lake, Linzen & Baroni (2019).
_COLOUR = {"dax": "RED", "lug": "BLUE", "wif": "GREEN", "zup": "YELLOW"}
_STUDIED = (
    *(*_COLOUR, "lug fep", "dax fep", "lug blicket wif", "wif blicket dax"),
    *("lug kiki wif", "dax kiki lug", "lug fep kiki wif", "wif kiki dax blicket lug"),
    *("lug kiki wif fep", "wif blicket dax kiki lug"),
)
_QUERIES = (
    *("zup fep", "zup blicket lug", "dax blicket zup", "zup kiki dax", "wif kiki zup"),
    *("zup fep kiki lug", "wif kiki zup fep", "lug kiki wif blicket zup"),
    *("zup blicket wif kiki dax fep", "zup blicket zup kiki zup fep"),
)


def later_files(name: str) -> tuple[DataFile, ...]:
    """What one of `LATER_SPLITS` is read from. The colours are built in."""
    return () if name == "colours" else cogs_files() if name == "cogs" else mcd_files(name)


def load_later(name: str) -> Split:
    if name == "colours":
        train, test = (
            tuple(Example(tuple(text.split()), _colours(text)) for text in part)
            for part in (_STUDIED, _QUERIES)
        )
        return Split(name, train, test, "official")
    paths = list(map(fetch, later_files(name)))
    test, categories = read_categorised(paths[1])
    dev = read_examples(paths[-1])
    if name != "cogs":
        dev = tuple(dev[row] for row in json.loads(read_bytes(paths[2]))["devIdxs"])
    return Split(name, read_examples(paths[0]), test, "official", dev, categories)


def _colours(text: str) -> tuple[str, ...]:
    """`kiki` reverses its two sides, `blicket` puts its left around its right, `fep` triples."""
    if " kiki " in text:
        left, right = map(_colours, text.split(" kiki "))
        return right + left
    if " blicket " in text:
        left, right = map(_colours, text.split(" blicket "))
        return left + right + left
    word, *tripled = text.split()
    return (_COLOUR[word],) * (3 if tripled else 1)
