"""Making the CBOW studies: each seed trains on one thread, and is scored and recorded."""

import io
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from compgen_utils.errors import check_count, unknown
from compgen_utils.files import write_atomically
from compgen_utils.machine import hardware, versions
from compgen_utils.recorded import records
from compgen_utils.recorded.cbow_studies import SHOWN, STUDIES, Condition
from compgen_utils.recorded.records import Record
from compgen_utils.word2vec.config import Config

if TYPE_CHECKING:  # the command line must start without numba
    from compgen_utils.word2vec.corpus import Corpus
    from compgen_utils.word2vec.fit import Probe
    from compgen_utils.word2vec.model import Model
    from compgen_utils.word2vec.tasks import Task
    from compgen_utils.word2vec.vectors import Vectors

EXCERPT = 1000  # words whose vectors are kept for the explorer
_TRAINING_SAMPLE = 50  # the training loss is measured on one passage in this many


def reproduce(
    study: str, preset: str, out: Path, *, data: str | None = None, jobs: int | None = None
) -> dict[str, list[float]]:
    """Train the seeds that `out/results` lacks. Returns each condition's analogy accuracies.

    A seed that is interrupted resumes from its last whole pass, which `out/runs` keeps.
    """
    from joblib import Parallel, cpu_count, delayed
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from compgen_utils.word2vec.tasks import load_task

    if study not in STUDIES:
        raise unknown("study", study, STUDIES)
    jobs = min(cpu_count(), 4) if jobs is None else check_count("jobs", jobs, 1, 1024)
    command = f"compgen reproduce {study} --preset {preset}" + (f" --data {data}" if data else "")
    job, conditions = _Job(load_task(preset, data), preset, Path(out), command), STUDIES[study]
    wanted = {
        (each.name, seed): each
        for each in conditions
        for seed in each.seeds
        if str(seed) not in job.rows(each)
    }
    with threadpool_limits(1):
        done = Parallel(jobs, "threading", return_as="generator_unordered")(
            delayed(job.record)(each, seed) for (_, seed), each in wanted.items()
        )
        list(tqdm(done, study, len(wanted), unit="run", disable=not wanted))
    return {
        each.name: [job.rows(each)[str(seed)]["accuracy"] for seed in each.seeds]
        for each in conditions
    }


def excerpt_file(folder: Path, condition: Condition) -> Path:
    return folder / "cbow" / f"{condition.name}.npz"


@dataclass(frozen=True)
class _Job:
    task: "Task"
    preset: str
    out: Path
    command: str

    @property
    def results(self) -> Path:
        return self.out / "results" / "cbow"

    @cached_property
    def _held(self) -> "tuple[Corpus, dict[str, Probe]]":
        from compgen_utils.word2vec.fit import probe

        rest, held = self.task.corpus.hold_out()
        texts = {"held_out": held, "training": rest.hold_out(_TRAINING_SAMPLE)[1]}
        return rest, {name: probe(rest, ids) for name, ids in texts.items()}

    def corpus(self, condition: Condition) -> "Corpus":
        return self.task.corpus if condition.length == "table" else self._held[0]

    def header(self, condition: Condition) -> Record:
        corpus = self.corpus(condition)
        data = {
            "name": corpus.name,
            "source": f"{corpus.length:,} words",
            "checksum": corpus.checksum,
            "vocabulary": len(corpus.words),
        }
        config = asdict(Config(**condition.settings(self.preset)))
        return {"config": config, "data": data, "preset": self.preset, "command": self.command}

    def rows(self, condition: Condition) -> Record:
        record = records.read(condition.name, self.results)
        records.check_same(self.results, condition.name, record, self.header(condition))
        return dict(record["seeds"]) if record else {}

    def record(self, condition: Condition, seed: int) -> None:
        from compgen_utils.word2vec.training import DivergedError, train

        path = self.out / "runs" / "cbow" / f"{condition.name}.seed-{seed}.npz"
        corpus, settings = self.corpus(condition), condition.settings(self.preset)
        header = self.header(condition)
        try:
            model = train(corpus, seed=seed, threads=1, checkpoint=path, progress=False, **settings)
        except DivergedError:
            row: Record = {"diverged": True, "accuracy": 0.0}
        else:
            row, scope = self._measure(model, condition)
            header |= scope
            if seed == 0 and condition.name in (each.name for each in SHOWN):
                self._keep_excerpt(model.vectors, scope["cap"], condition)
        machine = {"backend": "one CPU thread", "hardware": hardware(), "versions": versions()}
        records.merge(condition.name, self.results, header, {seed: row | {"machine": machine}})
        path.unlink(missing_ok=True)

    def _measure(self, model: "Model", condition: Condition) -> tuple[Record, Record]:
        """The seed's numbers, and which questions they are about."""
        from compgen_utils.word2vec.analogies import evaluate
        from compgen_utils.word2vec.fit import measure

        report, probes = evaluate(model.vectors, self.task.questions), self._held[1]
        numbers = measure(model, probes["training"])
        numbers["training_loss"] = numbers.pop("loss")
        if condition.length != "table":
            numbers |= measure(model, probes["held_out"])
        for name in ("accuracy", "unaided_accuracy", "parallel"):
            numbers[name] = getattr(report, name)
        row: Record = {name: round(value, 6) for name, value in numbers.items()}
        row["correct"] = report.table.correct.tolist()
        sections = report.table[["questions", "answerable"]].to_dict("index")
        return row, {"cap": report.cap, "sections": sections}

    def _keep_excerpt(self, vectors: "Vectors", cap: int, condition: Condition) -> None:
        """The questions' words, and then the most frequent."""
        asked = {word for question in self.task.questions for word in question[1:]}
        order = sorted(range(cap), key=lambda row: vectors.words[row] not in asked)
        rows, packed = sorted(order[:EXCERPT]), io.BytesIO()
        np.savez_compressed(
            packed,
            format=records.FORMAT,
            words=np.frombuffer(" ".join(vectors.words[row] for row in rows).encode(), np.uint8),
            values=vectors.as_bytes(rows),
        )
        self.results.mkdir(parents=True, exist_ok=True)
        write_atomically(excerpt_file(self.out / "results", condition), packed.getvalue())
