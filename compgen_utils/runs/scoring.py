"""Predictions that were made elsewhere, as a pool like any run's."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from compgen_utils.analysis.pool import Pool, in_vote_order
from compgen_utils.io.errors import InputError
from compgen_utils.scan import Example
from compgen_utils.scan.predictions import read_predictions


def pool_from_files(
    test: Sequence[Example],
    files: Sequence[str | Path],
    name: str = "your test set",
    *,
    on_position: Callable[[str | Path], object] | None = None,
) -> Pool:
    """A pool in which each file is a seed, numbered from 0, with one checkpoint at step 0.

    `on_position` hears of each file that names no commands, and so relies on the order of `test`.
    """
    if not test or not files or isinstance(files, str | Path):
        raise InputError("give one or more test examples, and a list of one or more files")
    given = []
    for file in files:
        answers, by_position = read_predictions(file, test)
        given.append([" ".join(answer) for answer in answers])
        if by_position and on_position:
            on_position(file)
    right = [" ".join(example.actions) for example in test]
    ordered = in_vote_order(set(right).union(*given))
    ids = {text: index for index, text in enumerate(ordered)}
    truth, *seeds = np.array([[ids[text] for text in row] for row in (right, *given)], np.int32)
    predictions = np.stack(seeds)[:, None]
    return Pool(
        label=f"{name}, {len(files)} file{'s' * (len(files) != 1)} of predictions",
        model="",
        seeds=tuple(range(len(files))),
        steps=(0,),
        test_size=len(test),
        accuracy=(predictions == truth).mean(axis=2),
        train_accuracy=np.full((len(files), 1), np.nan),
        commands=tuple(" ".join(example.command) for example in test),
        answers=ordered,
        truth=truth,
        predictions=predictions,
    )
