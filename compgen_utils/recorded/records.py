"""A condition's results: one JSON file, to which seeds are added as they finish."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from compgen_utils.errors import InputError, too_new
from compgen_utils.files import write_atomically
from compgen_utils.recorded.studies import Condition
from compgen_utils.seeds.store import differences

FORMAT = 1
RESULTS = Path(__file__).parent / "results"
Record = dict[str, Any]


class NotRecordedError(InputError):
    """A study has not been run, or not to its end."""


def read(name: str, folder: Path = RESULTS) -> Record | None:
    path = folder / f"{name}.json"
    if not path.exists():
        return None
    try:
        record: Record = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}); delete it to record it again") from None
    if newer:
        raise too_new(path, record["format"])
    return record


def check_same(place: Path, name: str, stored: Record | None, wanted: Record) -> None:
    """Refuse to add to what `place` holds, if that was trained with other settings or data."""
    if stored and (found := differences(stored, wanted)):
        raise InputError(f"{place} holds another {name}: {'; '.join(found)}. Use another folder")


def rounded(value: Any) -> Any:
    """A number, or nested lists of them, to six digits. JSON has no nan, so that is None."""
    if np.ndim(value):
        return [rounded(part) for part in value]
    return float(f"{value:.6g}") if math.isfinite(value) else None


def merge(name: str, folder: Path, header: Record, seeds: dict[int, Record]) -> None:
    """Add `seeds` to the record. Each has a `machine`, which is stored once and referred to."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        record = read(name, folder) or {"format": FORMAT, **header, "machines": [], "seeds": {}}
        for seed, row in seeds.items():
            if row["machine"] not in record["machines"]:
                record["machines"].append(row["machine"])
            record["seeds"][str(seed)] = row | {"machine": record["machines"].index(row["machine"])}
        rows = sorted(record.pop("seeds").items(), key=lambda item: int(item[0]))
        write(name, folder, record, "seeds", dict(rows))


def write(name: str, folder: Path, header: Record, key: str, rows: Record) -> None:
    """Store `rows` under `key`, a line each, so that parts made apart merge as text too."""
    head = "".join(f" {json.dumps(k)}: {json.dumps(value)},\n" for k, value in header.items())
    body = ",\n".join(f"  {json.dumps(k)}: {json.dumps(row)}" for k, row in rows.items())
    write_atomically(folder / f"{name}.json", f'{{\n{head} "{key}": {{\n{body}\n }}\n}}\n'.encode())


def missing(condition: Condition, folder: Path = RESULTS) -> list[int]:
    record = read(condition.name, folder) or {"seeds": {}}
    return [seed for seed in condition.seeds if str(seed) not in record["seeds"]]


def whole(condition: Condition, folder: Path = RESULTS) -> Record:
    """The condition's record, which must have all of its seeds."""
    if absent := missing(condition, folder):
        raise NotRecordedError(
            f"{condition.name} lacks {len(absent)} of its {len(condition.seeds)} seeds in "
            f"{folder}; `compgen reproduce` trains them"
        )
    return read(condition.name, folder) or {}


def curves(
    condition: Condition, key: str = "accuracy", folder: Path = RESULTS
) -> NDArray[np.float64]:
    """(seeds, checkpoints) of one recorded quantity; nan where a diverged seed has none."""
    record = whole(condition, folder)
    blank = [None] * len(record["steps"])
    rows = [record["seeds"][str(seed)] for seed in condition.seeds]
    if not any(key in row for row in rows):
        raise InputError(f"{condition.name} does not record {key!r}")
    return np.array([row.get(key, blank) for row in rows], np.float64)


def finals(
    conditions: Condition | Iterable[Condition], key: str = "accuracy", folder: Path = RESULTS
) -> NDArray[np.float64]:
    """(runs,) of one quantity at the last checkpoint."""
    group = [conditions] if isinstance(conditions, Condition) else conditions
    return np.concatenate([curves(condition, key, folder)[:, -1] for condition in group])
