"""Chapter 8's explorer: any two sentences, judged in both orders by models that run in the page."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import torch

from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.explorers.shipping import check_size, restored, rounded
from compgen_utils.display.style import COLOURS
from compgen_utils.errors import InputError
from compgen_utils.nli.classifier import Classifier
from compgen_utils.nli.model import PlainHead, SymmetricHead
from compgen_utils.nli.pairs import LABELS, Corpus, Pair, label_numbers

_EMBEDDING_BITS = 6  # word vectors are nearly all of a model's size, and tolerate coarse rounding


def explore_pairs(
    models: Mapping[str, Classifier], corpus: Corpus, premise: str, hypothesis: str
) -> Explorer:
    """Two sentences in both orders, which are `premise` and `hypothesis` at first.

    `models`, by name, were trained on `corpus`. The page holds their word vectors.
    """
    if not models or not all(isinstance(model, Classifier) for model in models.values()):
        raise InputError("give one or more classifiers by name, as `nli.train` returns them")
    if any(type(each.model.head) not in (PlainHead, SymmetricHead) for each in models.values()):
        raise InputError("a page cannot run a head of your own; call the classifier's `predict`")
    check_size(x.numel() for each in models.values() for x in each.model.parameters())
    pair = Pair(premise, hypothesis)
    said = "; ".join(
        "{}, {:.2f} and {:.2f}".format(name, *model.predict([pair, pair.swapped()])[:, 0])
        for name, model in models.items()
    )
    data = {
        "models": [_model_data(name, model, corpus) for name, model in models.items()],
        "sentences": [premise, hypothesis],
        "labels": LABELS,
        "testSize": len(corpus.test),
    }
    return Explorer(
        "pairs.js",
        data,
        title="Does the order of the sentences matter?",
        label=f"Live, one seed of each: {corpus}",
        summary=f"The probability that “{premise}” and “{hypothesis}” contradict each other, "
        f"as written and swapped: {said}.",
    )


def _model_data(name: str, classifier: Classifier, corpus: Corpus) -> dict[str, Any]:
    """The classifier's rounded weights, and their accuracy on the test set."""
    model = copy.deepcopy(classifier.model).cpu()
    weights = {key: x.numpy() for key, x in model.state_dict().items()}
    table = {"embed.weight": weights.pop("embed.weight")}
    shipped = rounded(table, _EMBEDDING_BITS) | rounded(weights)
    model.load_state_dict({key: torch.from_numpy(x) for key, x in restored(shipped).items()})
    answers = replace(classifier, model=model).predict(corpus.test).argmax(axis=1)
    return {
        "name": name,
        "colour": COLOURS[classifier.config.model],
        "config": asdict(classifier.config),
        "words": list(classifier.vocabulary.numbers),
        "weights": shipped,
        "test": (answers == label_numbers(corpus.test)).mean(),
    }
