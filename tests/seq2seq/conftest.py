import numpy as np
import pytest

from compgen_utils.data.grammar import all_examples
from compgen_utils.seq2seq.corpus import Vocabulary


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.of(all_examples())


@pytest.fixture(scope="session")
def pairs(vocabulary):
    """600 SCAN examples in random order, the shortest and the longest among them."""
    examples = sorted(all_examples(), key=lambda example: len(example.actions))
    rows = np.random.default_rng(0).permutation(len(examples))[:598]
    return vocabulary.pairs([examples[row] for row in (0, -1, *rows)])
