"""An experiment's results: one JSON file, to which seeds are added as they finish."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from compgen_utils.compute.machine import hardware, versions
from compgen_utils.data.files import write_atomically
from compgen_utils.errors import InputError, too_new
from compgen_utils.runs.migration import migrate

FORMAT = 2
RESULTS: Path = Path(__file__).parent / "recorded"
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
        record = migrate(record)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error}); delete it to record it again") from None
    if newer:
        raise too_new(path, record["format"])
    return record


def rounded(value: Any) -> Any:
    """A number, or nested lists of them, to six digits. JSON has no nan, so that is None."""
    if np.ndim(value):
        return [rounded(part) for part in value]
    return float(f"{value:.6g}") if math.isfinite(value) else None


def merge(name: str, folder: Path, header: Record, seeds: dict[int, Record]) -> None:
    """Add `seeds` to the record. Each has a `machine`, which is stored once and referred to."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        record = read(name, folder) or {**header, "format": FORMAT, "machines": [], "seeds": {}}
        record |= {key: value for key, value in header.items() if key not in record}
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


def whole(name: str, seeds: Sequence[int] | None, folder: Path = RESULTS) -> Record:
    """The record with just these `seeds`, all of which it must have; or with all that it has."""
    record = read(name, Path(folder))
    if seeds is None:
        if record is None:
            raise NotRecordedError(f"{folder} has no record named {name}")
        return record
    rows = record["seeds"] if record else {}
    if absent := [seed for seed in seeds if str(seed) not in rows]:
        raise NotRecordedError(
            f"{name} lacks {len(absent)} of its {len(seeds)} seeds in {folder}; "
            "`compgen reproduce` trains them"
        )
    return (record or {}) | {"seeds": {str(seed): rows[str(seed)] for seed in seeds}}


def machine(backend: str, device: str = "cpu", *libraries: str) -> Record:
    """What a seed's row says of where it was trained."""
    return {"backend": backend, "hardware": hardware(device), "versions": versions(*libraries)}
