"""From words to numbers, to padded batches, and to the embeddings that training starts from."""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from compgen_utils.errors import InputError
from compgen_utils.nli.config import Config
from compgen_utils.nli.pairs import Corpus, Pair, tokenise

PAD, NULL = 0, 1  # NULL starts every sentence: a place to attend when no word fits
Rows = NDArray[np.int64]
_POOL = 100  # batches that are sorted by length together
_STEM = 4  # letters


class Vocabulary:
    """A known word has its own number. Any other is hashed to one of a few spare numbers."""

    def __init__(self, words: Iterable[str], unknown_vectors: int) -> None:
        self._spare = unknown_vectors
        self.numbers = {word: 2 + unknown_vectors + place for place, word in enumerate(words)}

    @classmethod
    def of(cls, corpus: Corpus, config: Config) -> "Vocabulary":
        """The training set's words, less the rare ones, and all that have a pretrained vector."""
        counts = Counter(
            word for pair in corpus.train for s in pair[:2] for word in corpus.words[s]
        )
        common = {word for word, count in counts.items() if count >= config.min_count}
        return cls(sorted(common.union(corpus.vectors)), config.unknown_vectors)

    def __len__(self) -> int:
        return 2 + self._spare + len(self.numbers)

    def __contains__(self, word: str) -> bool:
        return word in self.numbers

    def number(self, word: str) -> int:
        return self.numbers.get(word) or 2 + zlib.crc32(word.encode(errors="replace")) % self._spare


class Encoded:
    """Pairs as word numbers. `words` holds any sentences that are tokenised already."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        vocabulary: Vocabulary,
        words: Mapping[str, list[str]] | None = None,
    ) -> None:
        known = words or {}
        sentences = [
            [NULL, *map(vocabulary.number, known.get(sentence) or tokenise(sentence))]
            for pair in pairs
            for sentence in pair[:2]
        ]
        lengths = np.array(list(map(len, sentences)), np.int64)
        self._numbers = np.fromiter(chain.from_iterable(sentences), np.int64)
        self._starts = (lengths.cumsum() - lengths).reshape(-1, 2)
        self.lengths = lengths.reshape(-1, 2)  # (pairs, premise and hypothesis)

    def batch(self, rows: Rows, device: str = "cpu") -> tuple[Tensor, Tensor]:
        """Premises and hypotheses, each (rows, its longest sentence)."""
        return self._padded(rows, 0).to(device), self._padded(rows, 1).to(device)

    def _padded(self, rows: Rows, side: int) -> Tensor:
        lengths, starts = self.lengths[rows, side, None], self._starts[rows, side, None]
        places = np.arange(lengths.max())
        numbers = self._numbers.take(starts + places, mode="clip")
        return torch.from_numpy(np.where(places < lengths, numbers, PAD))

    def buckets(self, size: int, rng: np.random.Generator | None = None) -> list[Rows]:
        """Every row once, in batches of similar length. With `rng`, drawn afresh and shuffled."""
        count = len(self.lengths)
        order = rng.permutation(count) if rng else np.arange(count)
        batches = []
        for start in range(0, count, _POOL * size):
            pool = order[start : start + _POOL * size]
            premise, hypothesis = self.lengths[pool].T
            band = premise // 3
            # Alternate bands sort hypotheses up and down, so a batch across two has little padding.
            pool = pool[np.lexsort((np.where(band % 2, -hypothesis, hypothesis), band))]
            batches += np.split(pool, range(size, len(pool), size))
        return [batches[place] for place in rng.permutation(len(batches))] if rng else batches


def initial_embeddings(corpus: Corpus, vocabulary: Vocabulary, config: Config) -> Tensor:
    """(words, embedding): random vectors, with pretrained ones in place of the first dimensions.

    With `config.stems`, words that begin alike start alike: "walks" and "walking" share their
    random part, and "skateboard", if it has no pretrained vector, borrows that of "skate".
    """
    table = torch.randn(len(vocabulary), config.embedding)
    if config.stems:
        first_with_stem: dict[str, int] = {}
        rows = [
            first_with_stem.setdefault(word[:_STEM], row)
            for word, row in vocabulary.numbers.items()
        ]
        table[list(vocabulary.numbers.values())] = table[rows]
    if corpus.vectors:
        given = torch.from_numpy(np.stack(list(corpus.vectors.values()))).float()
        width = given.shape[1]
        if width > config.embedding:
            raise InputError(
                f"the word vectors have {width} dimensions, and embedding is {config.embedding}; "
                f"set it to {width} or more"
            )
        if config.embedding_rate:  # a shared mean would make every word attend to every other
            given -= given.mean(0)
        given = math.sqrt(width) * normalize(given)
        places = {word: place for place, word in enumerate(corpus.vectors)}
        for word, row in vocabulary.numbers.items():
            shorter = range(len(word) - 1, _STEM - 1, -1) if config.stems else ()
            forms = (word[:end] for end in (len(word), *shorter))
            if form := next((form for form in forms if form in places), None):
                table[row, :width] = given[places[form]]
    return config.embedding_norm * normalize(table)
