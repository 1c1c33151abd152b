"""Every model on every challenge: the runs behind chapter 6's recorded results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from compgen_utils.even_odd.models import MODELS, RATE, Floats, Model, train
from compgen_utils.even_odd.tasks import CHALLENGES, MAX_WIDTH, sample

# A mild and a strong setting of each, so that a failure cannot be blamed on one setting.
_STRENGTHS = {"L2": (0.001, 0.1), "dropout": (0.1, 0.5), "SAM": (0.05, 0.5)}
_ANY_WIDTH = ("CONV", "PROJ", "PROJ-MLP")


def regularised(name: str, model: Model) -> dict[str, Model]:
    """`model` under each strength of each regulariser, with names such as "MLP + L2 0.1"."""
    settings: dict[str, dict[str, Any]] = {
        f"{name} + {kind} {strength}": {kind.lower(): strength}
        for kind, strengths in _STRENGTHS.items()
        for strength in strengths
    }
    return {label: replace(model, **setting) for label, setting in settings.items()}


def configuration(epochs: int) -> dict[str, object]:
    return {
        "epochs": epochs,
        "optimiser": "full-batch Adam, float64",
        "rate": RATE,
        "regularisers": _STRENGTHS,
        "challenges": {
            name: {"width": task.width, "factor": task.factor, "train": task.train}
            for name, task in CHALLENGES.items()
        },
    }


def measure(seeds: Sequence[int], epochs: int) -> Iterator[tuple[str, Floats]]:
    """Rows named challenge/model/quantity, each with a value for every seed."""
    slp, mlp = (regularised(name, MODELS[name]) for name in ("SLP", "MLP"))
    mild = dict(list(mlp.items())[::2])
    for challenge, task in CHALLENGES.items():
        marcus = challenge == "odd numbers"
        for name, model in (MODELS | (slp | mlp if marcus else mild)).items():
            trained = train(model, task, seeds, epochs)
            test = trained.test
            yield f"{challenge}/{name}/train_error", trained.train.error
            yield f"{challenge}/{name}/test_error", test.error
            yield f"{challenge}/{name}/test_accuracy", test.accuracy
            if marcus and name in _ANY_WIDTH:
                wide = trained.answer(sample(MAX_WIDTH), MAX_WIDTH)
                yield f"{MAX_WIDTH} digits/{name}/test_accuracy", wide.accuracy
