"""The explorers of chapters 6 and 7: the even/odd models as they train, and equivalent kernels."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.style import colour_of
from compgen_utils.errors import InputError
from compgen_utils.even_odd import Trained, digits
from compgen_utils.extrapolation.fits import QUERIES, Floats, Kernel, far_share

# The page holds every answer and every weight, so these limit its size.
_MOST_SEEDS, _MOST_DIGITS, _MOST_POINTS = 20, 6, 200
_OFFSET = 10_000  # added to each value, since `pack` compresses only non-negative integers


def explore_digits(runs: Mapping[str, Trained]) -> Explorer:
    """Choose a model and one of its first 20 seeds, flip input digits and step through epochs.

    The `runs` share a task of at most 6 digits. The page holds their answers rather than a copy of
    their code, so it shows a reader's own model too.
    """
    settings = {(run.task, run.seeds, tuple(run.history)) for run in runs.values()}
    if len(settings) != 1:
        raise InputError("give one or more runs with the same task, seeds and epochs")
    ((task, seeds, epochs),) = settings
    if task.width > _MOST_DIGITS:
        raise InputError(f"the explorer takes at most {_MOST_DIGITS} digits, not {task.width}")
    numbers = range((2**task.width - 1) // task.factor + 1)
    data = {
        "width": task.width,
        "factor": task.factor,
        "count": len(numbers),
        "train": task.train,
        "start": task.test[len(task.test) // 3],
        "seeds": seeds[:_MOST_SEEDS],
        "epochs": epochs,
        "zero": _OFFSET,
        "models": [_model_data(name, run, numbers) for name, run in runs.items()],
    }
    right = ", ".join(f"{name} {run.test.accuracy.mean():.0%}" for name, run in runs.items())
    return Explorer(
        "even_odd.js",
        data,
        title="What does each model do with a digit it never saw?",
        label=f"Live: {len(seeds[:_MOST_SEEDS])} seeds, {max(epochs):,} epochs",
        summary=f"Test numbers exactly right after training: {right}.",
    )


def _model_data(name: str, run: Trained, numbers: range) -> dict[str, object]:
    """What the page shows of one model. Arrays are (epochs, seeds, ...), mostly in hundredths."""
    answers = [run.answer(numbers, epoch=epoch) for epoch in run.history]
    errors = [
        [run.answer(part, epoch=epoch).error[:_MOST_SEEDS] for epoch in run.history]
        for part in (run.task.train, run.task.test)
    ]
    return {
        "name": name,
        "colour": colour_of(name),
        "codes": run.model.encode(digits(numbers, run.task.width)).numpy(),
        "output": _as_integers([100 * each.output for each in answers]),
        "read": _as_integers([each.read for each in answers]),
        "matrix": _as_integers([100 * run.matrix(epoch) for epoch in run.history]),
        "errors": np.vectorize(lambda error: float(f"{error:.3g}"))(errors),
    }


def _as_integers(by_epoch: list[NDArray[np.float64]]) -> NDArray[np.int64]:
    """The first seeds' values, rounded and with `_OFFSET` added. A nan becomes 0."""
    values = np.nan_to_num(np.stack(by_epoch)[:, :_MOST_SEEDS], nan=-_OFFSET)
    return np.asarray(np.clip(values.round() + _OFFSET, 0, 2**31), np.int64)


def explore_kernels(kernels: Mapping[str, Kernel], x: Floats, y: Floats, label: str) -> Explorer:
    """Drag a query, and see how much each training point weighs in each model's prediction.

    The `kernels` were measured at `QUERIES`, on at most 200 training points `x` and `y`. `label`
    says where they are from.
    """
    shape = (len(QUERIES), len(x))
    if not kernels or any(kernel.weights.shape != shape for kernel in kernels.values()):
        raise InputError(f"give one or more kernels with weights of shape {shape}")
    if len(x) > _MOST_POINTS:
        raise InputError(f"the explorer takes at most {_MOST_POINTS} points, not {len(x):,}")
    shares = {name: far_share(kernel.weights, x) for name, kernel in kernels.items()}
    models = [
        {
            "name": name,
            "colour": colour_of(name),
            "prediction": kernel.prediction.round(4),
            "weights": kernel.weights.round(4),
            "far": shares[name].round(5),
        }
        for name, kernel in kernels.items()
    ]
    last = ", ".join(f"{name} {share[-1]:.0%}" for name, share in shares.items())
    return Explorer(
        "kernels.js",
        {"x": x.round(4), "y": y.round(4), "queries": QUERIES.round(4), "models": models},
        title="Which training points does a prediction listen to?",
        label=label,
        summary=f"At x = {QUERIES[-1]}, the weight on the far half of the points is: {last}.",
    )
