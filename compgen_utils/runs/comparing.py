"""The table that compares models on one test set, or on each of several splits."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.analysis.statistics import accuracy_interval, difference_interval, holm, p_value
from compgen_utils.data.example_files import read_categorised
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.later_splits import LATER_SPLITS
from compgen_utils.data.splits import SPLITS, load_split
from compgen_utils.data.tables import Columns
from compgen_utils.errors import InputError, InputWarning
from compgen_utils.runs.run import FITTED, Run, name_seeds, unfinished_note
from compgen_utils.runs.scoring import FilePool, by_seed, pool_from_files
from compgen_utils.runs.seed_files import check_seeds, seed_files

if TYPE_CHECKING:
    import pandas as pd

Source = Run | Pool | str | Path | Sequence[float] | Mapping[int, float] | Scores
Opened = Run | Pool | Path | Scores  # a path that is no run holds predictions
TestSet = list[tuple[str, str]]  # each command and its answer, sorted


class _Entry(NamedTuple):
    name: str
    split: str  # empty unless the table is by split
    source: Opened

    def __str__(self) -> str:
        return f"{self.name} on {self.split}" if self.split else self.name


def compare(
    sources: Sequence[Source] | Mapping[str, Source | Sequence[Source] | Mapping[str, Source]],
    *,
    split: str | None = None,
    test: str | Path | None = None,
    columns: Columns = None,
    test_columns: Columns = None,
    drop: Sequence[str] = (),
    missing_is_wrong: bool = False,
    by_split: bool = False,
) -> "pd.DataFrame":
    """Each one's mean test accuracy, and its difference from the first's, with 95% intervals.

    The intervals are Student's and Welch's. `p_value` is that of Welch's test, and `p_holm` has
    Holm's correction over the table. What one seed cannot give is nan. It warns of seeds that
    diverged or did not fit their training set, and of what a run's audit found.

    Args:
        sources: Runs, pools, or folders of a run or of predictions, a file a seed. Or plain
            accuracies from 0 to 1, in a list or a dict by seed. A dict names the rows. All must
            have the same test set, which for plain accuracies is taken on trust.
        split: The name of the split that predictions are for.
        test: Or their test file. Without either, they get a run's test set.
        columns: The predictions' columns, as in `pool_from_files`.
        test_columns: The test file's columns, as in `read_examples`.
        drop: Tokens to take out of predictions.
        missing_is_wrong: Count a command that predictions leave out as wrong.
        by_split: Compare within each of several splits. `sources` is then a list of runs, or
            `{model: {split: source}}`, and the table's index is the model and the split.

    >>> cg.compare({"one": run, "the same": run}).loc["the same", "difference"].item()
    0.0
    >>> scores = {"old": {"jump": [0.1, 0.2]}, "new": {"jump": [0.5, 0.6]}}
    >>> cg.compare(scores, by_split=True)["difference"].round(1).tolist()
    [nan, 0.4]
    """
    import pandas as pd

    if by_split and (split or test):
        raise InputError("--by-split takes each split's own test set, so not --split or --test")
    if split and test:
        raise InputError("give either --split or --test")
    entries = []
    if not isinstance(sources, str | Path | Run | Pool):
        entries = _by_model_and_split(sources) if by_split else _in_order(sources)
    if len(entries) < 2:
        raise InputError("give two or more runs to compare")
    given = load_split(split, False) if split else None
    if test:
        given = Split(str(test), (), read_categorised(test, test_columns, "--test-columns")[0])
    options = {"columns": columns, "drop": drop, "missing_is_wrong": missing_is_wrong}
    test_sets = {"": (given.name, _sorted_pairs(given.test))} if given else {}
    rows: list[dict[str, Any]] = []
    first: dict[str, Scores] = {}  # the scores that each split's others are compared with
    for entry in entries:
        source = entry.source
        if isinstance(source, Path):
            beside = [x.source for x in entries if x.split == entry.split]
            source = _score(source, test, given or _known_split(entry, beside), beside, options)
        if isinstance(source, Run | Pool):
            found = str(source.folder if by_split and isinstance(source, Run) else entry)
            own = found, _test_set(source)
            _check_same_test_set(test_sets.setdefault(entry.split, own), own, by_split)
        scores = source.accuracy[:, -1] if isinstance(source, Run | Pool) else source
        baseline = first.get(entry.split)
        if not rows or (by_split and entry.name == entries[0].name):
            first[entry.split] = scores
        rows.append(_figures(scores, baseline) | _described(source))
    index = pd.Index([entry.name for entry in entries], name="run")
    if by_split:
        index = pd.MultiIndex.from_tuples([x[:2] for x in entries], names=["run", "split"])
    table = pd.DataFrame(rows, index)
    table.insert(table.columns.get_loc("label") + 1, "p_holm", holm(table["p_value"]))
    _warn(entries, table["warnings"])
    return table


def _in_order(sources: Iterable[Any]) -> list[_Entry]:
    if isinstance(sources, Mapping):
        return [_Entry(name, "", _opened(source)) for name, source in sources.items()]
    entries = []
    for number, source in enumerate(sources, start=1):
        name = str(source) if isinstance(source, str | Path) else f"row {number}"
        entries.append(_Entry(getattr(source, "label", name), "", _opened(source)))
    return entries


def _by_model_and_split(sources: Iterable[Any]) -> list[_Entry]:
    """The first model's entries come first, since the others are compared with them."""
    given: list[tuple[str | None, str | None, Opened]] = []
    if isinstance(sources, Mapping):
        for model, row in sources.items():
            if isinstance(row, Mapping) and all(isinstance(name, str) for name in row):
                given += [(model, name, _opened(source)) for name, source in row.items()]
            elif isinstance(row, list | tuple):
                given += [(model, None, _opened(source)) for source in row]
            else:
                given.append((model, None, _opened(row)))
    else:
        given = [(None, None, _opened(source)) for source in sources]
    presets = {source.preset for _, _, source in given if isinstance(source, Run)}
    rows: dict[str, dict[str, _Entry]] = defaultdict(dict)
    for model, name, source in given:
        if isinstance(source, Run):
            model, name = model or _model(source, len(presets) > 1), name or source.split.name
        elif isinstance(source, Path):  # as in t5/mcd1
            model, name = model or source.absolute().parent.name, name or source.absolute().name
        elif not (model and name):
            raise InputError("a pool or plain scores name no split; give {model: {split: source}}")
        if name in rows[model]:
            raise InputError(
                f"{model} is given twice on {name}. If those are different data sets, name them "
                "with train --name; or in Python give {model: {split: run}}"
            )
        rows[model][name] = _Entry(model, name, source)
    return [entry for row in rows.values() for entry in row.values()]


def _model(run: Run, with_preset: bool) -> str:
    """The model as the run's label names it, with the settings that were changed."""
    name = run.label.removeprefix(run.split.name).split(", ")[1]
    preset = [run.preset] if with_preset and run.preset else []
    return ", ".join([name, *preset, *(f"{x}={value}" for x, value in sorted(run.changes.items()))])


def _opened(source: Any) -> Opened:
    if isinstance(source, Run | Pool):
        return source
    if not isinstance(source, str | Path):
        return _plain_scores(source)
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path}: there is no such folder")
    is_run = (path / "manifest.json").exists() or any(path.glob("seed-*/.lock"))
    return Run(path) if is_run else path


def _plain_scores(source: Any) -> Scores:
    if isinstance(source, Mapping) and any(isinstance(key, str) for key in source):
        if not all(str(key).isdecimal() for key in source):
            raise InputError("a dict's keys must be seeds; if they are splits, pass by_split=True")
        source = list(source.values())  # as from a report's JSON
    scores = [x.item() if getattr(x, "ndim", 1) == 0 else x for x in by_seed(source).values()]
    for score in scores:
        if isinstance(score, bool) or not isinstance(score, Real):
            raise InputError(
                f"expected an accuracy for each seed, not {type(score).__name__}. Answers go "
                "through pool_from_answers, and runs on several splits need by_split=True"
            )
        if not 0 <= float(score) <= 1:
            raise InputError(f"an accuracy is a fraction from 0 to 1, not {score}")
    return np.array(scores, np.float64)


def _known_split(entry: _Entry, beside: Sequence[Opened]) -> Split | None:
    """The book's split that a column is named after, unless a run there has data of its own."""
    is_own = any(isinstance(x, Run) and x.split.source == "custom" for x in beside)
    if is_own or entry.split not in (*SPLITS, *LATER_SPLITS):
        if entry.split and not any(isinstance(x, Run) for x in beside):
            raise InputError(
                f"{entry.source} holds predictions, and no split or run's data is called "
                f"{entry.split}. With --by-split, keep them in a folder MODEL/SPLIT"
            )
        return None
    return load_split(entry.split, False)


def _score(
    folder: Path,
    test: str | Path | None,
    given: Split | None,
    beside: Sequence[Opened],
    options: dict[str, Any],
) -> FilePool:
    """The folder's scores on the `given` test set, or else on that of the first run `beside` it."""
    files, by_position = seed_files(folder, test), set()
    split = given or next((x.split for x in beside if isinstance(x, Run)), None)
    if split is None:
        raise InputError(f"{folder} holds predictions, so give their --test file or --split")

    def on_position(file: str | Path) -> None:
        if not given:  # a run's copy of its test set is sorted
            raise InputError(
                f"{file} names no commands, so its order matters; give --test or --split, or "
                "each answer with its command"
            )
        by_position.add(Path(file))

    pool = pool_from_files(split, files, on_position=on_position, **options)
    check_seeds(pool, by_position)
    return pool


def _figures(scores: Scores, baseline: Scores | None) -> dict[str, Any]:
    low, high = accuracy_interval(scores)
    row = {"seeds": len(scores), "mean": scores.mean(), "low": low, "high": high}
    keys = ("difference", "difference_low", "difference_high", "p_value")
    if baseline is None:
        return row | dict.fromkeys(keys, math.nan)
    ends = np.clip(difference_interval(scores, baseline), -1, 1)
    values = (scores.mean() - baseline.mean(), *ends, p_value(scores, baseline))
    return row | dict(zip(keys, values, strict=True))


def _described(source: Run | Pool | Scores) -> dict[str, Any]:
    """What a row is made from, and what a reader must know before trusting its mean."""
    row: dict[str, Any] = {"label": "accuracies as given, so their test set is not checked"}
    row |= dict.fromkeys(("train_accuracy", "dev_accuracy"), math.nan)
    row |= dict.fromkeys(("diverged", "unfitted", "findings", "files", "warnings"), ())
    if not isinstance(source, Run | Pool):
        return row
    row["label"], notes = source.label, []
    if isinstance(source, FilePool):
        row["files"] = source.files
        if columns := sorted({column for column in source.columns if column}):
            row["label"] += f", column {' or '.join(columns)}"
    if isinstance(source, Run):
        row |= {"diverged": tuple(source.diverged), "findings": source.findings}
        if source.has_dev:
            row["dev_accuracy"] = source.curve("dev_accuracy")[:, -1].mean()
        if source.unfinished:
            notes.append(unfinished_note(source.unfinished))
        if row["diverged"]:
            notes.append(f"{name_seeds(row['diverged'])} diverged; such a seed counts as 0")
    if (curves := source.train_accuracy) is not None:
        fits = dict(zip(source.seeds, curves[:, -1], strict=True))
        row["train_accuracy"] = curves[:, -1].mean()
        row["unfitted"] = tuple(seed for seed, fit in fits.items() if fit < FITTED)
        if seeds := [seed for seed in row["unfitted"] if seed not in row["diverged"]]:
            notes.append(
                f"{name_seeds(seeds)} did not fit the training set (under {FITTED:.0%} right), so "
                "the test score may show too little training rather than poor generalisation"
            )
    return row | {"warnings": (*notes, *row["findings"])}


def _warn(entries: Sequence[_Entry], messages: Iterable[tuple[str, ...]]) -> None:
    """Runs on the same data have the same findings, and each is said once."""
    names = defaultdict(list)
    for entry, each in zip(entries, messages, strict=True):
        for message in each:
            names[message].append(str(entry))
    for message, found in names.items():
        warnings.warn(f"{' and '.join(found)}: {message}", InputWarning, stacklevel=3)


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


def _check_same_test_set(
    first: tuple[str, TestSet], other: tuple[str, TestSet], by_split: bool
) -> None:
    (first_name, expected), (name, found) = first, other
    if found != expected:
        shared = len(set(found) & set(expected))
        remedy = "compare on one, or ask for a column each with --by-split (by_split=True)"
        if by_split:
            remedy = "their data has one name, so give each its own with train --name"
        raise InputError(
            f"{first_name} and {name} have different test sets, of {len(expected):,} and "
            f"{len(found):,} examples with {shared:,} in common; {remedy}"
        )
