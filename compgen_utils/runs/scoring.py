"""Predictions that were made elsewhere, as a pool in which each file is a seed."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from compgen_utils.analysis.pool import Pool, category_rows, in_vote_order
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.predictions import Reference, read_answers
from compgen_utils.data.tables import Columns, column_list, role
from compgen_utils.errors import InputError, InputWarning
from compgen_utils.progress import waiting


@dataclass(frozen=True, eq=False, kw_only=True)
class FilePool(Pool):
    """A pool that knows its `files`, the column read in each, and the `warnings` that they gave."""

    files: tuple[str, ...] = field(repr=False)
    columns: tuple[str | None, ...] = field(repr=False)  # None for a file of one column
    warnings: tuple[str, ...] = field(repr=False)


def pool_from_files(
    test: Sequence[Example] | Split,
    files: Sequence[str | Path],
    name: str = "your test set",
    *,
    columns: Columns = None,
    drop: Sequence[str] = (),
    on_position: Callable[[str | Path], object] | None = None,
) -> FilePool:
    """A pool in which each file is a seed, numbered from 0, with one checkpoint at step 0.

    It warns if many answers hold tokens that no right answer has, or seem to be out of order.

    Args:
        test: The test examples, or a split, whose categories the pool then keeps.
        files: The files of predictions.
        name: What captions call the test set.
        columns: The answers' column, or the commands' and the answers': each a name, a nested
            key or a position from 1.
        drop: Tokens to take out of the answers, such as "</s>".
        on_position: Is called with each file that names no commands, and so relies on their order.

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
    predictions = np.empty((len(files), 1, len(test)), np.int32)
    columns_read, by_kind = [], defaultdict(list)
    for row, file in enumerate(waiting(files, "files read")):
        answers = read_answers(file, reference, wanted)
        predictions[row, 0] = [ids.setdefault(text, len(ids)) for text in answers.texts]
        columns_read.append(answers.column)
        for kind, message in answers.warnings.items():
            by_kind[kind].append(f"{file}: {message}")
        if answers.by_position and on_position:
            on_position(file)
    accuracy = (predictions == truth).mean(axis=2)
    typical = np.median(accuracy)
    for file, (score,) in zip(files, accuracy, strict=True):
        if score == 1 and (role(Path(file).stem) == "reference" or typical < 0.9):
            message = f"{file} is all right; if it holds the references, leave it out"
            by_kind["perfect"].append(message)
    messages = []
    for first, *rest in by_kind.values():
        messages.append(f"{first}. So too in {len(rest):,} more" if rest else first)
        warnings.warn(messages[-1], InputWarning, stacklevel=2)
    ordered = in_vote_order(ids)
    rank = np.argsort([ids[text] for text in ordered]).astype(np.int32)
    count = "1 file" if len(files) == 1 else f"{len(files)} files"
    return FilePool(
        label=f"{name}, {count} of predictions",
        seeds=tuple(range(len(files))),
        test_size=len(test),
        accuracy=accuracy,
        commands=tuple(" ".join(example.command) for example in test),
        answers=ordered,
        truth=rank[truth],
        predictions=rank[predictions],
        categories=category_rows(categories, test),
        files=tuple(map(str, files)),
        columns=tuple(columns_read),
        warnings=tuple(messages),
    )
