"""Making the CBOW studies: each seed trains on one thread, and is scored and recorded."""

import io
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from threadpoolctl import threadpool_limits

from compgen_utils.data.files import write_atomically
from compgen_utils.studies import records
from compgen_utils.studies.cbow.conditions import STUDIES, Condition
from compgen_utils.studies.cbow.results import EXCERPT_FORMAT, CbowResults, excerpt_file
from compgen_utils.studies.records import Record
from compgen_utils.studies.runner import Experiment, Request, Rows, Study
from compgen_utils.word2vec import cbow
from compgen_utils.word2vec.cbow import Model
from compgen_utils.word2vec.config import Config, Task, load_task
from compgen_utils.word2vec.fit import Probe, measure, probe
from compgen_utils.word2vec.vectors import Vectors, evaluate

EXCERPT = 1000  # words whose vectors are kept for the explorer
_TRAINING_SAMPLE = 50  # the training loss is measured on one passage in this many


class _CbowExperiment(Experiment):
    """`probes` has "training", and "held_out" if the task's corpus leaves some text out."""

    workers = "threads"

    def __init__(
        self, condition: Condition, task: Task, probes: dict[str, Probe], request: Request
    ) -> None:
        self.condition, self.task, self.probes, self.request = condition, task, probes, request
        self.settings = condition.settings(request.preset)
        stored = records.read(f"cbow/{condition.name}", request.results)
        if stored and stored["preset"] == request.preset == "paper":  # it goes on as it began
            self.settings |= {name: stored["config"][name] for name in ("rate", "shared")}
        else:
            self.condition = condition.at(request.preset)
        self.name, self.seeds = f"cbow/{self.condition.name}", condition.seeds

    def header(self) -> Record:
        corpus = self.task.corpus
        data = {
            "name": corpus.name,
            "source": f"{corpus.length:,} words",
            "checksum": corpus.checksum,
            "vocabulary": len(corpus.words),
        }
        return {"config": asdict(Config(**self.settings)), "data": data}

    def train(self, seeds: Sequence[int]) -> Record:
        """An interrupted seed resumes from its last whole pass."""
        (seed,) = seeds
        path = self.request.runs / f"{self.name}.seed-{seed}.npz"
        options: Record = {"seed": seed, "threads": 1, "checkpoint": path, "progress": False}
        try:
            model = cbow.train(self.task.corpus, **options, **self.settings)
        except cbow.DivergedError:
            row: Record = {"diverged": True, "accuracy": 0.0}
            scope: Record = {}
        else:
            with threadpool_limits(1):
                row, scope = self._measure(model)
            if (seed, self.condition.length, self.condition.dimensions) == (0, "table", 100):
                self._keep_excerpt(model.vectors, scope["cap"])
        path.unlink(missing_ok=True)
        return scope | {"seeds": {seed: row | {"machine": records.machine("one CPU thread")}}}

    def _measure(self, model: Model) -> tuple[Record, Record]:
        """The seed's numbers, and which questions they are about."""
        report = evaluate(model.vectors, self.task.questions)
        numbers = measure(model, self.probes["training"])
        numbers["training_loss"] = numbers.pop("loss")
        if "held_out" in self.probes:
            numbers |= measure(model, self.probes["held_out"])
        for name in ("accuracy", "unaided_accuracy", "parallel"):
            numbers[name] = getattr(report, name)
        row: Record = {name: round(value, 6) for name, value in numbers.items()}
        row["correct"] = report.table.correct.tolist()
        sections = report.table[["questions", "answerable"]].to_dict("index")
        return row, {"cap": report.cap, "sections": sections}

    def _keep_excerpt(self, vectors: Vectors, cap: int) -> None:
        """The questions' words, and then the most frequent."""
        asked = {word for question in self.task.questions for word in question[1:]}
        order = sorted(range(cap), key=lambda row: vectors.words[row] not in asked)
        rows, packed = sorted(order[:EXCERPT]), io.BytesIO()
        np.savez_compressed(
            packed,
            format=EXCERPT_FORMAT,
            words=np.frombuffer(" ".join(vectors.words[row] for row in rows).encode(), np.uint8),
            values=vectors.as_bytes(rows),
        )
        path = excerpt_file(self.request.results, self.condition)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, packed.getvalue())


def _experiments(request: Request) -> list[Experiment]:
    whole = load_task(request.preset, request.data)
    rest, held = whole.corpus.hold_out()
    fitted = {"training": probe(rest, rest.hold_out(_TRAINING_SAMPLE)[1])}
    shortened = whole._replace(corpus=rest), fitted | {"held_out": probe(rest, held)}
    return [
        _CbowExperiment(each, *(shortened if each.holds_out else (whole, fitted)), request)
        for each in STUDIES[request.study]
    ]


def _summary(request: Request) -> Rows:
    """Each condition's accuracies on analogies. A seed that diverged has 0."""
    results = CbowResults(request.results)
    return {x.name: np.nan_to_num(results.scores(x)).tolist() for x in STUDIES[request.study]}


STUDY = Study(_experiments, _summary)
