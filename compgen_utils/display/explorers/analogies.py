"""Chapter 9's explorer: pick three words, and see each model complete the parallelogram."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np

from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.style import colour_of
from compgen_utils.errors import InputError
from compgen_utils.word2vec.vectors import Question, Vectors

_MOST_WORDS = 1000
_LEAST_BENT = 0.05  # a stick with a smaller non-linear share is called straight


def explore_analogies(
    models: Mapping[str, Vectors],
    questions: Sequence[Question],
    label: str,
    non_linear: Mapping[str, float] | None = None,
) -> Explorer:
    """Embeds the first 1,000 words of `models`, a byte a number, and the `questions` among them.

    `label` says where they are from, and `non_linear` gives the non-linear share of each model that
    is a broken stick.
    """
    vocabularies = {vectors.words[:_MOST_WORDS] for vectors in models.values()}
    if len(vocabularies) != 1 or len(words := vocabularies.pop()) < 4:
        raise InputError("give one or more models with the same vocabulary, of at least 4 words")
    index = {word: row for row, word in enumerate(words)}
    sections: dict[str, list[list[int]]] = {}
    for section, *four in questions:
        if set(four) <= index.keys():
            sections.setdefault(section, []).append([index[word] for word in four])
    # One from each section in turn, so that a few clicks show every kind of question.
    asked = [each for turn in zip_longest(*sections.values()) for each in turn if each]
    packed = [
        {
            "name": name,
            "colour": colour_of(name),
            "remark": _remark((non_linear or {}).get(name)),
            "values": vectors.as_bytes(slice(len(words))).astype(np.int64) + 127,
        }
        for name, vectors in models.items()
    ]
    a, b, c = (words[row] for row in (asked[0][:3] if asked else range(3)))
    answers = (f"{name}: {v.analogy(a, b, c, 1, len(words))[0][0]}" for name, v in models.items())
    return Explorer(
        "analogies.js",
        {"words": words, "questions": asked, "models": packed},
        title="Does the parallelogram close?",
        label=label,
        summary=f"{a} is to {b} as {c} is to what? {'; '.join(answers)}.",
    )


def _remark(share: float | None) -> str:
    if share is None:
        return ""
    state = "Training has straightened this stick" if share < _LEAST_BENT else "This stick is bent"
    return f"{state}: {share:.2%} of its scores' variance is non-linear."
