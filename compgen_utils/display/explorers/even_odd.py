"""Chapter 6's explorer: any input, to any seed of any model, at any kept epoch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from compgen_utils.display.explorers.base import Explorer
from compgen_utils.display.style import colour_of
from compgen_utils.errors import InputError
from compgen_utils.even_odd import Trained, digits

_SEEDS, _WIDEST = 20, 6  # every answer is embedded, so these bound the page's size
_ZERO = 10_000  # what 0 is sent as, since only arrays of natural numbers are packed tightly


def explore_digits(runs: Mapping[str, Trained]) -> Explorer:
    """Choose a model and one of its first 20 seeds, flip input digits and scrub the epochs.

    The `runs` share a task of at most 6 digits. The page holds their answers rather than a copy of
    their code, so it shows a reader's own model too.
    """
    settings = {(run.task, run.seeds, tuple(run.history)) for run in runs.values()}
    if len(settings) != 1:
        raise InputError("give one or more runs with the same task, seeds and epochs")
    ((task, seeds, epochs),) = settings
    if task.width > _WIDEST:
        raise InputError(f"the explorer takes at most {_WIDEST} digits, not {task.width}")
    numbers = range((2**task.width - 1) // task.factor + 1)
    data = {
        "width": task.width,
        "factor": task.factor,
        "count": len(numbers),
        "train": task.train,
        "start": task.test[len(task.test) // 3],
        "seeds": seeds[:_SEEDS],
        "epochs": epochs,
        "zero": _ZERO,
        "models": [_model(name, run, numbers) for name, run in runs.items()],
    }
    right = ", ".join(f"{name} {run.test.accuracy.mean():.0%}" for name, run in runs.items())
    return Explorer(
        "even_odd.js",
        data,
        title="What does each model do with a digit it never saw?",
        label=f"Live: {len(seeds[:_SEEDS])} seeds, {max(epochs):,} epochs",
        summary=f"Test numbers exactly right after training: {right}.",
    )


def _model(name: str, run: Trained, numbers: range) -> dict[str, object]:
    """Arrays are (epochs, seeds, ...), and hold hundredths unless they hold whole numbers."""
    answers = [run.answer(numbers, epoch=epoch) for epoch in run.history]
    errors = [
        [run.answer(part, epoch=epoch).error[:_SEEDS] for epoch in run.history]
        for part in (run.task.train, run.task.test)
    ]
    return {
        "name": name,
        "colour": colour_of(name),
        "codes": run.model.encode(digits(numbers, run.task.width)).numpy(),
        "output": _sent([100 * each.output for each in answers]),
        "read": _sent([each.read for each in answers]),
        "matrix": _sent([100 * run.matrix(epoch) for epoch in run.history]),
        "errors": np.vectorize(lambda error: float(f"{error:.3g}"))(errors),
    }


def _sent(by_epoch: list[NDArray[np.float64]]) -> NDArray[np.int64]:
    values = np.nan_to_num(np.stack(by_epoch)[:, :_SEEDS], nan=-_ZERO)
    return np.asarray(np.clip(values.round() + _ZERO, 0, 2**31), np.int64)
