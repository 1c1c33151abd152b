"""SCAN: the grammar, the splits and the file formats."""

from compgen_utils.scan.examples import Example, Split
from compgen_utils.scan.file_format import read_examples, read_split, write_examples
from compgen_utils.scan.grammar import GrammarError, Phrase, all_examples, interpret, parse
from compgen_utils.scan.holdouts import contains, hold_out
from compgen_utils.scan.splits import SPLITS, load_split

__all__ = [
    "SPLITS",
    "Example",
    "GrammarError",
    "Phrase",
    "Split",
    "all_examples",
    "contains",
    "hold_out",
    "interpret",
    "load_split",
    "parse",
    "read_examples",
    "read_split",
    "write_examples",
]
