"""The word vectors that training starts from."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from compgen_utils.errors import InputError
from compgen_utils.nli.batches import Vocabulary
from compgen_utils.nli.config import Config
from compgen_utils.nli.pairs import Corpus

_STEM = 4  # letters


def first_vectors(corpus: Corpus, vocabulary: Vocabulary, config: Config) -> Tensor:
    """(words, embedding): random vectors, with pretrained ones in place of the first dimensions.

    With `config.stems`, words that begin alike start alike: "walks" and "walking" share their
    random part, and "skateboard", if it has no pretrained vector, borrows that of "skate".
    """
    table = torch.randn(len(vocabulary), config.embedding)
    if config.stems:
        eldest: dict[str, int] = {}
        rows = [eldest.setdefault(word[:_STEM], row) for word, row in vocabulary.numbers.items()]
        table[list(vocabulary.numbers.values())] = table[rows]
    if corpus.vectors:
        given = torch.from_numpy(np.stack(list(corpus.vectors.values()))).float()
        width = given.shape[1]
        if width > config.embedding:
            raise InputError(
                f"the word vectors have {width} dimensions, and embedding is {config.embedding}; "
                f"set it to {width} or more"
            )
        if config.embedding_rate:  # what all words share would make every word attract every other
            given -= given.mean(0)
        given = math.sqrt(width) * normalize(given)
        places = {word: place for place, word in enumerate(corpus.vectors)}
        for word, row in vocabulary.numbers.items():
            shorter = range(len(word) - 1, _STEM - 1, -1) if config.stems else ()
            forms = (word[:end] for end in (len(word), *shorter))
            if form := next((form for form in forms if form in places), None):
                table[row, :width] = given[places[form]]
    return config.embedding_norm * normalize(table)
