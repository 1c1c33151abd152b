"""The recorded studies of chapters 6 and 7: a JSON file each, with a row of seeds a quantity."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from compgen_utils.errors import InputError, unknown
from compgen_utils.machine import hardware, versions
from compgen_utils.recorded import records
from compgen_utils.recorded.reading import Scores

# Mitchell et al.'s Table 1: squared error on the even numbers, and on the odd ones.
TABLE_1 = {
    "SLP": (8.12e-06, 0.99),
    "FLIP": (6.79e-05, 1.04e-05),
    "ORTHO": (1.27e-04, 4.09e-05),
    "CONV": (1.71e-04, 3.20e-05),
    "PROJ": (5.15e-06, 8.07e-06),
}
_SEEDS = {
    "even-odd": {"smoke": 2, "quick": 20, "book": 50, "paper": 100},
    "local-global": {"smoke": 1, "quick": 5, "book": 20, "paper": 100},
}
STUDIES: tuple[str, ...] = tuple(_SEEDS)
_HEADLINES = ("test_error", "along", "across", "far_share_inside", "years")
_FOLDER = "even_odd"


@dataclass(frozen=True)
class Study:
    """`study["odd numbers", "SLP", "test_error"]` holds one value for each seed."""

    rows: dict[tuple[str, ...], Scores]
    label: str  # its size, for a caption

    def __getitem__(self, key: tuple[str, ...]) -> Scores:
        if key not in self.rows:
            raise records.NotRecordedError(f"the study has no row {'/'.join(key)}")
        return self.rows[key]

    def of(self, experiment: str, quantity: str) -> dict[str, Scores]:
        """One quantity, for every model that has it."""
        wanted = (experiment, quantity)
        return {key[1]: values for key, values in self.rows.items() if key[::2] == wanted}


def size(study: str, preset: str) -> tuple[range, int]:
    """A preset's seeds, and its epochs on even/odd. The paper's 1,000 are cheap enough for all."""
    if study not in _SEEDS:
        raise unknown("study", study, STUDIES)
    if preset not in _SEEDS[study]:
        raise unknown("preset", preset, _SEEDS[study])
    return range(_SEEDS[study][preset]), 5 if preset == "smoke" else 1000


def reproduce(study: str, preset: str, results: Path) -> dict[str, list[float]]:
    """Run `study`, record it under `results`, and return its main rows. None is an accuracy."""
    seeds, epochs = size(study, preset)
    if study == "even-odd":
        from compgen_utils.even_odd import study as numbers

        config, rows = numbers.configuration(epochs), numbers.measure(seeds, epochs)
        label = f"generated numbers, {epochs:,} epochs"
    else:
        from compgen_utils.extrapolation import study as curves

        config, rows = curves.configuration(), curves.measure(seeds)
        label = "synthetic curves and the real planets"
    folder = results / _FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    found = {
        name: [float(f"{value:.4g}") for value in values]
        for name, values in tqdm(rows, study, unit=" rows", disable=None)
    }
    header = {
        "format": records.FORMAT,
        "command": f"compgen reproduce {study} --preset {preset}",
        "data": label,
        "config": config,
        "seeds": list(seeds),
        "machine": {"hardware": hardware(), "versions": versions("scipy", "scikit-learn")},
    }
    records.write(study, folder, header, "rows", found)
    return {name: row for name, row in found.items() if name.endswith(_HEADLINES)}


def read(study: str, results: Path = records.RESULTS) -> Study:
    if study not in STUDIES:
        raise unknown("study", study, STUDIES)
    folder = Path(results, _FOLDER)
    record = records.read(study, folder)
    if record is None:
        raise records.NotRecordedError(
            f"{results} lacks the {study} study; `compgen reproduce {study}` runs it"
        )
    try:
        rows = {
            tuple(name.split("/")): np.array(row, float) for name, row in record["rows"].items()
        }
        return Study(rows, record["data"])
    except (KeyError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{folder / study}.json is damaged ({error}); record it again") from None
