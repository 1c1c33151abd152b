"""Scoring predictions that were made elsewhere, and comparing them or runs on one test set."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from compgen_utils.analysis.pool import Pool, Scores, category_rows, in_vote_order
from compgen_utils.analysis.statistics import accuracy_interval, difference_interval, p_value
from compgen_utils.data.example_files import read_categorised
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.predictions import Reference, read_answers
from compgen_utils.data.splits import load_split
from compgen_utils.data.tables import Columns, column_list, role
from compgen_utils.data.wrong_answers import WrongAnswers
from compgen_utils.errors import InputError, InputWarning
from compgen_utils.progress import with_progress
from compgen_utils.runs.run import Run, unfinished_note

if TYPE_CHECKING:
    import pandas as pd

Source = Run | Pool | str | Path
TestSet = list[tuple[str, str]]  # each command and its answer, sorted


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
    missing_is_wrong: bool = False,
    on_position: Callable[[str | Path], object] | None = None,
) -> FilePool:
    """A pool in which each file is a seed, numbered from 0, with one checkpoint at step 0.

    It warns of answers that are wrong only in form, or seem to be out of order.

    Args:
        test: The test examples, or a split, whose categories the pool then keeps.
        files: The files of predictions.
        name: What captions call the test set.
        columns: The answers' column, or the commands' and the answers': each a name, a nested
            key or a position from 1.
        drop: Tokens to take out of the answers, such as "</s>".
        missing_is_wrong: Count a command that a file leaves out as wrong, rather than refuse it.
        on_position: Is called with each file that names no commands, and so relies on their order.

    >>> cg.write_examples("answers.txt", run.predictions(seed=0))
    >>> cg.pool_from_files(run.split, ["answers.txt"]).accuracy.shape
    (1, 1)
    """
    test, categories = (test.test, test.categories) if isinstance(test, Split) else (test, {})
    if not test or not files or isinstance(files, str | Path):
        raise InputError("give one or more test examples, and a list of one or more files")
    reference, wanted = Reference(test, drop), column_list(columns, 1, 2)
    wrong_answers = WrongAnswers(reference, len(files))
    ids: dict[str, int] = {}
    truth = np.array([ids.setdefault(text, len(ids)) for text in reference.answers])
    predictions = np.empty((len(files), 1, len(test)), np.int32)
    columns_read, by_kind = [], defaultdict(list)
    for row, file in enumerate(with_progress(files, "files read")):
        answers = read_answers(file, reference, wanted, missing_is_wrong)
        predictions[row, 0] = [ids.setdefault(text, len(ids)) for text in answers.texts]
        columns_read.append(answers.column)
        for kind, message in (answers.warnings | wrong_answers.warnings(answers)).items():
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
        model="",
        seeds=tuple(range(len(files))),
        steps=(0,),
        test_size=len(test),
        accuracy=accuracy,
        train_accuracy=None,
        commands=tuple(" ".join(example.command) for example in test),
        answers=ordered,
        truth=rank[truth],
        predictions=rank[predictions],
        categories=category_rows(categories, test),
        files=tuple(map(str, files)),
        columns=tuple(columns_read),
        warnings=tuple(messages),
    )


def compare(
    sources: Sequence[Source] | Mapping[str, Source],
    *,
    split: str | None = None,
    test: str | Path | None = None,
    columns: Columns = None,
    test_columns: Columns = None,
    drop: Sequence[str] = (),
) -> "pd.DataFrame":
    """Each one's mean test accuracy, and its difference from the first's, with 95% intervals.

    The intervals are Student's and Welch's, and `p_value` is that of Welch's test, with no
    correction for the number of rows. What one seed cannot give is nan.

    Args:
        sources: Runs, pools, or folders of a run or of predictions, a file a seed. A dict
            names the rows. All must have the same test set.
        split: The name of the split that predictions are for.
        test: Or their test file. Without either, they get a run's test set.
        columns: The predictions' columns, as in `pool_from_files`.
        test_columns: The test file's columns, as in `read_examples`.
        drop: Tokens to take out of predictions.

    >>> cg.compare({"one": run, "the same": run}).loc["the same", "difference"].item()
    0.0
    """
    import pandas as pd

    if isinstance(sources, str | Path | Run | Pool) or len(sources) < 2:
        raise InputError("give two or more runs to compare")
    if split and test:
        raise InputError("give either --split or --test")
    names = list(sources) if isinstance(sources, Mapping) else list(map(_name, sources))
    opened = list(map(_opened, sources.values() if isinstance(sources, Mapping) else sources))
    examples: Sequence[Example] = ()
    if split:
        examples = load_split(split, False).test
    elif test:
        examples = read_categorised(test, test_columns, "--test-columns")[0]
    runs = [source for source in opened if isinstance(source, Run)]
    test_sets = [(split or str(test), _sorted_pairs(examples))] if examples else []
    scores, labels = [], []
    for name, source in zip(names, opened, strict=True):
        if isinstance(source, Path):
            files = _prediction_files(source, test)
            source = _score(files, examples, str(split or test), runs, columns, drop)
        if isinstance(source, Run) and source.unfinished:
            message = f"{name}: {unfinished_note(source.unfinished)}"
            warnings.warn(message, InputWarning, stacklevel=2)
        test_sets.append((name, _test_set(source)))
        _check_same_test_set(test_sets[0], test_sets[-1])
        scores.append(source.accuracy[:, -1])
        labels.append(_label(source))
    rows = [_row(scores[0]), *(_row(each) | _difference(each, scores[0]) for each in scores[1:])]
    table = pd.DataFrame(rows, pd.Index(names, name="run"))
    return table.assign(label=labels)


def _row(scores: Scores) -> dict[str, Any]:
    low, high = accuracy_interval(scores)
    return {"seeds": len(scores), "mean": scores.mean(), "low": low, "high": high}


def _difference(scores: Scores, first: Scores) -> dict[str, Any]:
    low, high = np.clip(difference_interval(scores, first), -1, 1)
    return {
        "difference": scores.mean() - first.mean(),
        "difference_low": low,
        "difference_high": high,
        "p_value": p_value(scores, first),
    }


def _name(source: Source) -> str:
    return source.label if isinstance(source, Run | Pool) else str(source)


def _label(source: Run | Pool) -> str:
    if isinstance(source, FilePool) and any(source.columns):
        columns = sorted({column for column in source.columns if column})
        return f"{source.label}, column {' or '.join(columns)}"
    return source.label


def _opened(source: Source) -> Run | Pool | Path:
    """A run's folder as a `Run`. A path that stays one holds predictions."""
    if isinstance(source, Run | Pool):
        return source
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path}: there is no such folder")
    is_run = (path / "manifest.json").exists() or any(path.glob("seed-*/.lock"))
    return Run(path) if is_run else path


def _prediction_files(folder: Path, test: str | Path | None) -> list[Path]:
    """The visible files in `folder`, with seed2 before seed10."""
    found = [x for x in folder.iterdir() if x.name[0] != "."] if folder.is_dir() else [folder]
    if inner := [path for path in found if path.is_dir()]:
        raise InputError(f"{folder} is not a run, and holds the folder {inner[0].name}")
    if test:  # which would score 100%
        found = [path for path in found if not path.samefile(test)]
    if not found:
        raise InputError(f"{folder} holds neither a run nor predictions")
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.name))


def _score(
    files: list[Path],
    examples: Sequence[Example],
    name: str,
    runs: Sequence[Run],
    columns: Columns,
    drop: Sequence[str],
) -> FilePool:
    """The files' scores on the `examples` called `name`, or else on the first run's test set."""

    def refuse(file: str | Path) -> None:
        raise InputError(f"{file} names no commands, so its order matters; give --test or --split")

    if examples:
        pool = pool_from_files(examples, files, name, columns=columns, drop=drop)
    elif runs:
        split = runs[0].split  # which is sorted, so answers cannot be matched by position
        pool = pool_from_files(
            split, files, split.name, columns=columns, drop=drop, on_position=refuse
        )
    else:
        raise InputError(
            f"{files[0].parent} holds predictions, so give their --test file or --split"
        )
    for file, score in zip(files, pool.accuracy[:, -1], strict=True):
        if score == 1 and (role(file.stem) == "reference" or file.stem.lower() == "test"):
            raise InputError(f"{file} holds the right answers, not a seed's; move it")
    return pool


def _sorted_pairs(test: Sequence[Example]) -> TestSet:
    return sorted((" ".join(command), " ".join(actions)) for command, actions in test)


def _test_set(source: Run | Pool) -> TestSet:
    if isinstance(source, Run):
        return _sorted_pairs(source.split.test)
    if len(source.commands) < source.test_size:
        raise InputError(
            f"{source.label} holds only a sample of its test set, which cannot be checked"
        )
    answers = (source.answers[answer] for answer in source.truth)
    return sorted(zip(source.commands, answers, strict=True))


def _check_same_test_set(first: tuple[str, TestSet], other: tuple[str, TestSet]) -> None:
    (first_name, expected), (name, found) = first, other
    if found != expected:
        shared = len(set(found) & set(expected))
        raise InputError(
            f"{first_name} and {name} have different test sets, of {len(expected):,} and "
            f"{len(found):,} examples with {shared:,} in common; compare on one"
        )
