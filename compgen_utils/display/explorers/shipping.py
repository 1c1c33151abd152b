"""Weights made small enough for a page. `js/tensors.js` and `js/networks.js` read them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from compgen_utils.display.style import COLOURS, NAMES, brief
from compgen_utils.errors import InputError
from compgen_utils.runs.run import Run
from compgen_utils.seq2seq.corpus import Tokens
from compgen_utils.seq2seq.engines import Weights, fits
from compgen_utils.seq2seq.families import family_of

MOST_WEIGHTS = 2_000_000  # about 3.5 MB of a page
Shipped = dict[str, dict[str, Any]]


def check_size(counts: Iterable[int]) -> None:
    """Refuse arrays with these `counts` of weights if they would not fit a page."""
    if (total := sum(counts)) > MOST_WEIGHTS:
        raise InputError(
            f"these models have {total:,} weights, and a page holds at most {MOST_WEIGHTS:,}; "
            "show fewer of them, or train narrower ones"
        )


def rounded(weights: Weights, bits: int = 12) -> Shipped:
    """Each array as whole numbers and a scale. An array of whole numbers stays exact."""
    shipped: Shipped = {}
    for name, array in weights.items():
        largest = float(np.abs(array).max(initial=0))
        zero = 2 ** (bits - 1) - 1 if array.dtype.kind == "f" else int(largest)
        scale = largest / zero if largest else 1.0
        codes = np.rint(array.astype(np.float64) / scale).astype(np.int64) + zero
        shipped[name] = {"shape": array.shape, "scale": scale, "zero": zero, "codes": codes}
        shipped[name]["type"] = array.dtype.name
    return shipped


def restored(shipped: Shipped) -> Weights:
    """The weights that the page computes with, from what `rounded` gave."""
    return {
        name: ((x["codes"] - x["zero"]) * x["scale"]).astype(x["type"]).reshape(x["shape"])
        for name, x in shipped.items()
    }


def networks(chosen: Sequence[tuple[Run, int]], command: Tokens) -> list[dict[str, Any]]:
    """Each run's seed at its last step, with its accuracy and answer to `command` once rounded."""
    for run, seed in chosen:
        if run.own_code or not family_of(run.config.model).architecture:
            raise InputError(
                "a page cannot run your own code; explore_seeds shows any run's stored answers"
            )
        if seed in run.diverged:
            raise InputError(f"seed {seed} of {run.config.model} diverged, and gives no answers")
    stored = [run.weights(seed) for run, seed in chosen]
    check_size(array.size for weights in stored for array in weights.values())
    return [_network(*each, x, command) for each, x in zip(chosen, stored, strict=True)]


def _network(run: Run, seed: int, weights: Weights, command: Tokens) -> dict[str, Any]:
    shipped, model, engine = rounded(weights), run.config.model, run.engine()
    page_weights = restored(shipped)
    parts = {"train": list(dict.fromkeys(run.split.train)), "test": run.split.test}
    accuracy = {
        name: fits(engine, page_weights, run.vocabulary.pairs(examples)).mean()
        for name, examples in parts.items()
    }
    first = engine.decode(page_weights, run.vocabulary.source([command])).actions[0]
    return {
        "name": NAMES[model],
        "colour": COLOURS[model],
        "seed": str(seed),
        "architecture": family_of(model).architecture,
        "config": run.config.stored(),
        "weights": shipped,
        "first": brief(run.vocabulary.answer(first.tolist())),
        **accuracy,
    }
