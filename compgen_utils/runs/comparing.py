"""Several runs, or folders of predictions, side by side on one test set."""

import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.analysis.statistics import accuracy_interval, difference_interval, p_value
from compgen_utils.data.columns import is_reference
from compgen_utils.data.examples import Example
from compgen_utils.data.file_format import read_categorised
from compgen_utils.data.splits import load_split
from compgen_utils.data.tables import Columns
from compgen_utils.errors import InputError, InputWarning
from compgen_utils.runs.run import Run
from compgen_utils.runs.scoring import pool_from_files
from compgen_utils.runs.summary import unfinished_note

if TYPE_CHECKING:
    import pandas as pd

Source = Run | Pool | str | Path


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
    tests = {split or str(test): _lines(examples)} if examples else {}
    scores, labels = [], []
    for name, source in zip(names, opened, strict=True):
        if isinstance(source, Path):
            files = _files(source, test)
            source = _scored(files, examples, opened, split or test, columns=columns, drop=drop)
            for file, score in zip(files, source.accuracy[:, -1], strict=True):
                if score == 1 and (is_reference(file.stem) or file.stem.lower() == "test"):
                    raise InputError(f"{file} holds the right answers, not a seed's; move it")
        elif isinstance(source, Run) and source.unfinished:
            warnings.warn(
                f"{name}: {unfinished_note(source.unfinished)}", InputWarning, stacklevel=2
            )
        tests[name] = _lines(source.split.test) if isinstance(source, Run) else _held(source)
        first = next(iter(tests))
        if tests[name] != tests[first]:
            shared = len({*tests[name]} & {*tests[first]})
            raise InputError(
                f"{first} and {name} have different test sets, of {len(tests[first]):,} and "
                f"{len(tests[name]):,} examples with {shared:,} in common; compare on one"
            )
        scores.append(source.accuracy[:, -1])
        read = sorted({*filter(None, source.columns)}) if isinstance(source, Pool) else []
        labels.append(source.label + f", column {' or '.join(read)}" * bool(read))
    rows = [_row(each, scores[0] if at else None) for at, each in enumerate(scores)]
    return pd.DataFrame(rows, pd.Index(names, name="run")).assign(label=labels)


def _row(scores: Scores, first: Scores | None) -> dict[str, Any]:
    gap = [np.nan] * 4
    if first is not None:
        ends = np.clip(difference_interval(scores, first), -1, 1)
        gap = [scores.mean() - first.mean(), *ends, p_value(scores, first)]
    keys = [
        "seeds",
        "mean",
        "low",
        "high",
        "difference",
        "difference_low",
        "difference_high",
        "p_value",
    ]
    values = (len(scores), scores.mean(), *accuracy_interval(scores), *gap)
    return dict(zip(keys, values, strict=True))


def _name(source: Source) -> str:
    return source.label if isinstance(source, Run | Pool) else str(source)


def _opened(source: Source) -> Run | Pool | Path:
    if isinstance(source, Run | Pool):
        return source
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path}: there is no such folder")
    return (
        Run(path) if (path / "manifest.json").exists() or any(path.glob("seed-*/.lock")) else path
    )


def _files(folder: Path, test: str | Path | None) -> list[Path]:
    found = [x for x in folder.iterdir() if x.name[0] != "."] if folder.is_dir() else [folder]
    if inner := [path for path in found if path.is_dir()]:
        raise InputError(f"{folder} is not a run, and holds the folder {inner[0].name}")
    # The test file would score 100%.
    if not (found := [path for path in found if not (test and path.samefile(test))]):
        raise InputError(f"{folder} holds neither a run nor predictions")
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.name))


def _scored(
    files: list[Path],
    examples: Sequence[Example],
    others: Sequence[object],
    name: object,
    **how: Any,
) -> Pool:
    if examples:
        return pool_from_files(examples, files, str(name), **how)

    def refuse(file: str | Path) -> None:
        raise InputError(f"{file} names no commands, so its order matters; give --test or --split")

    for run in others:  # whose copy of the test set is sorted
        if isinstance(run, Run):
            return pool_from_files(run.split, files, run.split.name, on_position=refuse, **how)
    raise InputError(f"{files[0].parent} holds predictions, so give their --test file or --split")


def _lines(test: Sequence[Example]) -> list[tuple[str, str]]:
    return sorted((" ".join(command), " ".join(actions)) for command, actions in test)


def _held(pool: Pool) -> list[tuple[str, str]]:
    if len(pool.commands) < pool.test_size:
        raise InputError(
            f"{pool.label} holds only a sample of its test set, which cannot be checked"
        )
    return sorted(zip(pool.commands, (pool.answers[row] for row in pool.truth), strict=True))
