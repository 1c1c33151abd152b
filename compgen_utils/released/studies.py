"""The first release's five ways to run a study, each now a call of the one runner."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compgen_utils.io.errors import unknown
from compgen_utils.runs import store
from compgen_utils.studies import catalogue, records
from compgen_utils.studies.cbow import conditions as cbow
from compgen_utils.studies.records import RESULTS, Record
from compgen_utils.studies.scan import conditions as scan
from compgen_utils.studies.scan import training
from compgen_utils.studies.scan.conditions import Condition
from compgen_utils.studies.selection.results import rehearsal_pool
from compgen_utils.studies.study import Request, Rows, record

EVEN_ODD, NLI, SELECTION = ("even-odd", "local-global"), ("snli",), ("selection",)


def _request(among: Collection[str], study: str, preset: str, out: Path, **options: Any) -> Request:
    if study not in among:
        raise unknown("study", study, among)
    return Request.into(study, preset, out, **options)


@dataclass(frozen=True)
class Reproduction:
    study: str
    preset: str
    out: Path
    regenerate: bool = False
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def results(self) -> Path:
        return self.out / "results"

    def _asked(self, among: Collection[str]) -> Request:
        options = self.options | {"regenerate": self.regenerate}
        return _request(among, self.study, self.preset, self.out, **options)

    def run(self) -> None:
        request = self._asked(scan.STUDIES)
        record(training.experiments(request), request)

    def record(self, condition: Condition) -> None:
        request = self._asked([self.study])
        record(training.experiments(request, [condition]), request)


def reproduce_cbow(
    study: str, preset: str, out: Path, *, data: str | None = None, jobs: int | None = None
) -> Rows:
    return catalogue.reproduce(_request(cbow.STUDIES, study, preset, out, data=data, jobs=jobs))


def reproduce_nli(
    study: str,
    preset: str,
    out: Path,
    *,
    data: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
) -> Rows:
    request = _request(NLI, study, preset, out, data=data, device=device, jobs=jobs)
    return catalogue.reproduce(request)


def reproduce_even_odd(study: str, preset: str, results: Path) -> Rows:
    if study not in EVEN_ODD:
        raise unknown("study", study, EVEN_ODD)
    return catalogue.reproduce(Request(study, preset, Path(results), Path(results)))


def reproduce_selection(study: str, preset: str, out: Path, **options: Any) -> Rows:
    return catalogue.reproduce(_request(SELECTION, study, preset, out, **options))


def rehearse(preset: str, out: Path, options: dict[str, Any]) -> None:
    Reproduction("selection", preset, out, options=options).record(rehearsal_pool(preset))


def check_same(place: Path, name: str, stored: Record | None, wanted: Record) -> None:
    store.check_same(place, name, stored, wanted)


def missing(condition: Condition, folder: Path = RESULTS) -> list[int]:
    found = records.read(condition.name, folder) or {"seeds": {}}
    return [seed for seed in condition.seeds if str(seed) not in found["seeds"]]


def whole(condition: Condition, folder: Path = RESULTS) -> Record:
    return records.whole(condition.name, condition.seeds, folder)
