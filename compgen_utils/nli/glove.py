"""Reading word vectors in GloVe's text format."""

from collections.abc import Container
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from compgen_utils.data.files import stream_lines
from compgen_utils.errors import InputError


def read_vectors(
    path: str | Path, words: Container[str], member: str | None = None, lines: int | None = None
) -> dict[str, NDArray[np.float32]]:
    """The vectors of `words`, which are in lower case, from the first `lines` lines or from all.

    A word takes its lower-case form's vector, or failing that its first form's.
    """
    name = f"{path}/{member}" if member else path
    found, exact, width = dict[str, NDArray[np.float32]](), set[str](), 0
    with closing(stream_lines(path, member)) as text:
        for number, line in enumerate(islice(text, lines), start=1):
            if not width:
                fields = line.split()
                if len(fields) == 2 and all(field.isdigit() for field in fields):
                    continue  # word2vec's header: the number of words and of dimensions
                width = max(len(fields) - 1, 0)
            first = line.split(maxsplit=1)[0].lower() if line.strip() else ""
            if not width or first not in words or first in exact:
                continue
            word, *values = line.strip().rsplit(maxsplit=width)  # a few tokens hold spaces
            if word.lower() != first or (first in found and word != first):
                continue
            try:
                vector = np.array(values, np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if len(vector) != width or not np.isfinite(vector).all():
                raise InputError(f"{name}, line {number}: expected a word and {width} numbers")
            found[first] = vector
            if word == first:
                exact.add(first)
    if not found:
        raise InputError(f"{name}: no line has a vector for any of the words")
    return found
