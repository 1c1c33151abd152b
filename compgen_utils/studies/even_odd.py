"""The recorded studies of chapters 6 and 7."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from compgen_utils.analysis.pool import Scores
from compgen_utils.errors import InputError, unknown
from compgen_utils.progress import with_progress
from compgen_utils.studies import records
from compgen_utils.studies.records import Record
from compgen_utils.studies.runner import Experiment, Request, Rows, Study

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
_HEADLINES = ("test_error", "along", "across", "far_share_inside", "years")
_FOLDER = "even_odd"


@dataclass(frozen=True)
class Quantities:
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
    """The seeds of `study` at `preset`, and the epochs on even/odd: 1,000 are cheap enough."""
    if study not in _SEEDS:
        raise unknown("study", study, _SEEDS)
    if preset not in _SEEDS[study]:
        raise unknown("preset", preset, _SEEDS[study])
    return range(_SEEDS[study][preset]), 5 if preset == "smoke" else 1000


class _Measurements(Experiment):
    """All the seeds train side by side. A seed's row has a value for each of the `quantities`."""

    workers = None

    def __init__(self, request: Request) -> None:
        self.study, self.name = request.study, f"{_FOLDER}/{request.study}"
        self.seeds, self.epochs = size(request.study, request.preset)
        self.part = len(self.seeds)

    def header(self) -> Record:
        from compgen_utils.even_odd import experiments as numbers
        from compgen_utils.extrapolation import experiments as curves

        config, name = curves.configuration(), "synthetic curves and the real planets"
        if self.study == "even-odd":
            config = numbers.configuration(self.epochs)
            name = f"generated numbers, {self.epochs:,} epochs"
        return {"config": config, "data": {"name": name, "source": "generated", "checksum": ""}}

    def train(self, seeds: Sequence[int]) -> Record:
        from compgen_utils.even_odd import experiments as numbers
        from compgen_utils.extrapolation import experiments as curves

        on_numbers = self.study == "even-odd"
        rows = numbers.measure(seeds, self.epochs) if on_numbers else curves.measure(seeds)
        found = dict(with_progress(rows, self.study))
        machine = records.machine("CPU", "cpu", "scipy", "scikit-learn")
        by_seed = {
            seed: {"values": [float(f"{x[at]:.4g}") for x in found.values()], "machine": machine}
            for at, seed in enumerate(seeds)
        }
        return {"quantities": list(found), "seeds": by_seed}


def recorded_quantities(study: str, results: Path = records.RESULTS) -> Quantities:
    """The recorded `study`, "even-odd" or "local-global", from the folder `results`.

    >>> len(cg.recorded_quantities("even-odd")["odd numbers", "SLP", "test_error"])
    50
    """
    if study not in _SEEDS:
        raise unknown("study", study, _SEEDS)
    record = records.read(f"{_FOLDER}/{study}", Path(results))
    if record is None:
        raise records.NotRecordedError(
            f"{results} lacks the {study} study; `compgen reproduce {study}` runs it"
        )
    try:
        values = np.array([row["values"] for row in record["seeds"].values()], float).T
        names = (tuple(name.split("/")) for name in record["quantities"])
        return Quantities(dict(zip(names, values, strict=True)), record["data"]["name"])
    except (KeyError, AttributeError, TypeError, ValueError) as error:
        path = Path(results, _FOLDER, f"{study}.json")
        raise InputError(f"{path} is damaged ({error}); record it again") from None


def _summary(request: Request) -> Rows:
    rows = recorded_quantities(request.study, request.results).rows.items()
    return {"/".join(key): row.tolist() for key, row in rows if key[-1].endswith(_HEADLINES)}


STUDY = Study(lambda request: [_Measurements(request)], _summary, accuracies=False)
