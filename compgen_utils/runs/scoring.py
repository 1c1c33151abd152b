"""Predictions that were made elsewhere, as a pool like any run's."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from compgen_utils.analysis.pool import Pool, category_rows, in_vote_order
from compgen_utils.data.columns import is_reference
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.predictions import read_answers
from compgen_utils.data.reference import Reference
from compgen_utils.data.tables import Columns, column_list
from compgen_utils.errors import InputError, InputWarning
from compgen_utils.progress import waiting


def pool_from_files(
    test: Sequence[Example] | Split,
    files: Sequence[str | Path],
    name: str = "your test set",
    *,
    columns: Columns = None,
    drop: Sequence[str] = (),
    on_position: Callable[[str | Path], object] | None = None,
) -> Pool:
    """A pool in which each file is a seed, numbered from 0, with one checkpoint at step 0.

    It warns if many answers hold tokens that no right answer has, or seem to be out of order.

    Args:
        test: The test examples, or a split, whose categories the pool then keeps.
        files: The files of predictions.
        name: What captions call the test set.
        columns: The answers' column, or the commands' and the answers': each a name, a nested
            key or a position from 1.
        drop: Tokens to take out of the answers, such as "</s>".
        on_position: Hears of each file that names no commands, and so relies on their order.

    >>> cg.write_examples("answers.txt", run.predictions(seed=0))
    >>> cg.pool_from_files(run.split, ["answers.txt"]).accuracy.shape
    (1, 1)
    """
    test, categories = (test.test, test.categories) if isinstance(test, Split) else (test, {})
    if not test or not files or isinstance(files, str | Path):
        raise InputError("give one or more test examples, and a list of one or more files")
    reference, wanted = Reference(test, drop), column_list(columns, 1, 2)
    ids: dict[str, int] = {}
    truth = np.array([ids.setdefault(text, len(ids)) for text in reference.answers])
    predictions, read = np.empty((len(files), 1, len(test)), np.int32), []
    doubts = defaultdict(list)
    for row, file in enumerate(waiting(files, "files read")):
        answers = read_answers(file, reference, wanted)
        predictions[row, 0] = [ids.setdefault(text, len(ids)) for text in answers.texts]
        read.append(answers.column)
        for kind, doubt in answers.doubts.items():
            doubts[kind].append(f"{file}: {doubt}")
        if answers.by_position and on_position:
            on_position(file)
    accuracy = (predictions == truth).mean(axis=2)
    typical = np.median(accuracy)
    for file, (score,) in zip(files, accuracy, strict=True):
        if score == 1 and (is_reference(Path(file).stem) or typical < 0.9):
            doubts["perfect"].append(
                f"{file} is all right; if it holds the references, leave it out"
            )
    said = [
        first + f". So too in {len(rest):,} more" * bool(rest) for first, *rest in doubts.values()
    ]
    for doubt in said:
        warnings.warn(doubt, InputWarning, stacklevel=2)
    ordered = in_vote_order(ids)
    rank = np.argsort([ids[text] for text in ordered]).astype(np.int32)
    truth, predictions = rank[truth], rank[predictions]
    return Pool(
        label=f"{name}, {len(files)} file{'s' * (len(files) != 1)} of predictions",
        model="",
        seeds=tuple(range(len(files))),
        steps=(0,),
        test_size=len(test),
        accuracy=accuracy,
        train_accuracy=np.full((len(files), 1), np.nan),
        commands=tuple(" ".join(example.command) for example in test),
        answers=ordered,
        truth=truth,
        predictions=predictions,
        categories=category_rows(categories, test),
        columns=tuple(read),
        doubts=tuple(said),
    )
