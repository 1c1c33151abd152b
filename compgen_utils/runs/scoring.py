"""Scoring answers that were made elsewhere, in files or in a reader's own loop."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from compgen_utils.analysis.pool import Pool, category_rows, in_vote_order
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.predictions import Answers, Reference, read_answers, take_answers
from compgen_utils.data.tables import Columns, column_list, role
from compgen_utils.data.wrong_answers import WrongAnswers
from compgen_utils.errors import InputError, InputWarning, check_count
from compgen_utils.progress import with_progress


@dataclass(frozen=True, eq=False, kw_only=True)
class FilePool(Pool):
    """A pool that knows its `files`, the column read in each, and the `warnings` that they gave."""

    files: tuple[str, ...] = field(repr=False)
    columns: tuple[str | None, ...] = field(repr=False)  # None for a file of one column
    warnings: tuple[str, ...] = field(repr=False)


def pool_from_files(
    test: Sequence[Example] | Split,
    files: Sequence[str | Path],
    name: str | None = None,
    *,
    columns: Columns = None,
    drop: Sequence[str] = (),
    missing_is_wrong: bool = False,
    on_position: Callable[[str | Path], object] | None = None,
) -> FilePool:
    """A pool in which each file is a seed, numbered from 0, with one checkpoint at step 0.

    It warns of answers that are wrong only in form, or seem to be out of order.

    Args:
        test: The test examples, or a split, whose categories the pool then keeps.
        files: The files of predictions.
        name: What captions call the test set. The default is a split's own name.
        columns: The answers' column, or the commands' and the answers': each a name, a nested
            key or a position from 1.
        drop: Tokens to take out of the answers, such as "</s>".
        missing_is_wrong: Count a command that a file leaves out as wrong, rather than refuse it.
        on_position: Is called with each file that names no commands, and so relies on their order.

    >>> cg.write_examples("answers.txt", run.predictions(seed=0))
    >>> cg.pool_from_files(run.split, ["answers.txt"]).accuracy.shape
    (1, 1)
    """
    if not files or isinstance(files, str | Path):
        raise InputError("give a list of one or more files")
    split, wanted = _as_split(test), column_list(columns, 1, 2)
    reference, columns_read = Reference(split.test, drop), []

    def read() -> Iterator[tuple[str, Answers]]:
        for file in with_progress(files, "files read"):
            answers = read_answers(file, reference, wanted, missing_is_wrong)
            columns_read.append(answers.column)
            if answers.by_position and on_position:
                on_position(file)
            yield str(file), answers

    count = "1 file" if len(files) == 1 else f"{len(files)} files"
    label = f"{name or split.name}, {count} of predictions"
    pool, by_kind = _scored(split, reference, range(len(files)), read(), label)
    typical = np.median(pool.accuracy)
    for file, (score,) in zip(files, pool.accuracy, strict=True):
        if score == 1 and (role(Path(file).stem) == "reference" or typical < 0.9):
            message = f"{file} is all right; if it holds the references, leave it out"
            by_kind["perfect"].append(message)
    return FilePool(
        **vars(pool),
        files=tuple(map(str, files)),
        columns=tuple(columns_read),
        warnings=_warn(by_kind.values()),
    )


def pool_from_answers(
    test: Sequence[Example] | Split,
    answers: Sequence[Any] | Mapping[int, Any],
    name: str | None = None,
    *,
    drop: Sequence[str] = (),
    missing_is_wrong: bool = False,
) -> Pool:
    """As `pool_from_files`, for the answers of a model that you trained in a loop of your own.

    Args:
        test: The test examples, or a split.
        answers: Each seed's answers, in a list or in a dict by seed. They are a list in the
            order of `test`, a dict from command to answer, or a list of examples. An answer is
            text or a list of tokens.
        name: What captions call the test set. The default is a split's own name.
        drop: Tokens to take out of the answers.
        missing_is_wrong: Count a command that a seed leaves out as wrong, rather than refuse it.

    >>> right = [example.actions for example in run.split.test]
    >>> cg.pool_from_answers(run.split, {0: right, 1: ["", *right[1:]]}).accuracy.tolist()
    [[1.0], [0.75]]
    """
    split, given = _as_split(test), by_seed(answers)
    reference = Reference(split.test, drop)
    taken = (
        (f"seed {seed}", take_answers(f"seed {seed}", each, reference, missing_is_wrong))
        for seed, each in given.items()
    )
    count = "1 seed" if len(given) == 1 else f"{len(given)} seeds"
    label = f"{name or split.name}, your answers, {count}"
    pool, by_kind = _scored(split, reference, list(given), taken, label)
    _warn(by_kind.values())
    return pool


def by_seed(values: Any) -> dict[int, Any]:
    """A reader's list, or dict by seed, as a dict in the order of the seeds."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"expected a list or a dict by seed, not {type(values).__name__}")
    pairs = values.items() if isinstance(values, Mapping) else enumerate(values)
    found = {check_count("a seed", seed, 0, 2**64 - 1): value for seed, value in pairs}
    if not found:
        raise InputError("give one or more seeds")
    return dict(sorted(found.items()))


def _as_split(test: Sequence[Example] | Split) -> Split:
    split = test if isinstance(test, Split) else Split("your test set", (), tuple(test))
    if not split.test:
        raise InputError("give one or more test examples")
    return split


def _scored(
    split: Split,
    reference: Reference,
    seeds: Sequence[int],
    named_answers: Iterable[tuple[str, Answers]],
    label: str,
) -> tuple[Pool, dict[str, list[str]]]:
    """The pool of these seeds' answers, and their warnings by kind."""
    wrong_answers, by_kind = WrongAnswers(reference, len(seeds)), defaultdict(list)
    ids: dict[str, int] = {}
    truth = np.array([ids.setdefault(text, len(ids)) for text in reference.answers])
    predictions = np.empty((len(seeds), 1, len(truth)), np.int32)
    for row, (name, answers) in enumerate(named_answers):
        predictions[row, 0] = [ids.setdefault(text, len(ids)) for text in answers.texts]
        for kind, message in (answers.warnings | wrong_answers.warnings(answers)).items():
            by_kind[kind].append(f"{name}: {message}")
    ordered = in_vote_order(ids)
    rank = np.argsort([ids[text] for text in ordered]).astype(np.int32)
    pool = Pool(
        label=label,
        model="",
        seeds=tuple(seeds),
        steps=(0,),
        test_size=len(truth),
        accuracy=(predictions == truth).mean(axis=2),
        train_accuracy=None,
        commands=tuple(" ".join(example.command) for example in split.test),
        answers=ordered,
        truth=rank[truth],
        predictions=rank[predictions],
        categories=category_rows(split.categories, split.test),
    )
    return pool, by_kind


def _warn(by_kind: Iterable[list[str]]) -> tuple[str, ...]:
    """Give one warning for each kind, however many seeds have it."""
    messages = []
    for first, *rest in by_kind:
        messages.append(f"{first}. So too in {len(rest):,} more" if rest else first)
        warnings.warn(messages[-1], InputWarning, stacklevel=3)
    return tuple(messages)
