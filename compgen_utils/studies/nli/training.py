"""Making the SNLI study: each seed of each model is trained, kept, scored and recorded."""

import io
import time
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from compgen_utils.compute.machine import resolve
from compgen_utils.data.files import write_atomically
from compgen_utils.nli import training
from compgen_utils.nli.classifier import Classifier
from compgen_utils.nli.config import MODELS, configure
from compgen_utils.nli.corpora import load_corpus
from compgen_utils.nli.measures import RULES, Answers
from compgen_utils.nli.pairs import Corpus
from compgen_utils.nli.socrates import negation_scores, renaming_scores
from compgen_utils.runs.store import check_same
from compgen_utils.studies import records
from compgen_utils.studies.nli.results import (
    EXAMPLES,
    SHARES,
    SIZE_SEEDS,
    NliResults,
    probabilities_file,
)
from compgen_utils.studies.records import Record
from compgen_utils.studies.study import Experiment, Request, Rows, Study

SEEDS = {"smoke": 2, "quick": 2, "book": 10, "paper": 5}


class _NliExperiment(Experiment):
    def __init__(self, model: str, corpus: Corpus, request: Request) -> None:
        self.model, self.corpus, self.request = model, corpus, request
        self.name, self.seeds = f"nli/{model}", range(SEEDS[request.preset])
        self.config, self.device = configure(request.preset, model), resolve(request.device)
        stored = records.read(self.name, request.results)
        if stored and "init_sd" not in stored["config"]:  # it goes on as it was started
            self.config = replace(self.config, init_sd=None)
        # A process takes seconds to start, and at `paper` each would hold its own copy of SNLI.
        spread = request.jobs or (self.device == "cpu" and request.preset in ("quick", "book"))
        self.workers = "processes" if spread else None

    def header(self) -> Record:
        corpus = self.corpus
        data = {
            "name": str(corpus),
            "source": corpus.source,
            "embeddings": corpus.embeddings,
            "checksum": corpus.checksum,
            "pairs": {part: len(getattr(corpus, part)) for part in ("train", "dev", "test")},
            "dropped": dict(corpus.dropped),
        }
        return {"config": asdict(self.config), "data": data}

    def has_files(self, seed: int) -> bool:
        return probabilities_file(self.request.results / "nli", self.model, seed).exists()

    def _trained(self, seed: int) -> tuple[Classifier, Record]:
        """The seed's weights, which are trained only if the run does not have them."""
        path = self.request.runs / f"{self.name}.seed-{seed}.safetensors"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            start = time.process_time()
            result = training.train(self.corpus, self.config, seed, device=self.device)
            notes: Record = {"cpu_seconds": round(time.process_time() - start, 1)}
            notes["machine"] = records.machine(f"torch engine on {self.device}", self.device)
            result.save(path, self.header() | notes)
        result, notes = Classifier.load(path)
        check_same(path, self.model, notes, self.header())
        result.model.to(self.device)
        return result, {key: notes[key] for key in ("cpu_seconds", "machine")}

    def train(self, seeds: Sequence[int]) -> Record:
        (seed,), model = seeds, self.model
        trained, row = self._trained(seed)
        answers, ours = Answers.of(trained, self.corpus.test), Answers.of(trained, EXAMPLES)
        row |= {rule: _rounded(answers.scores(rule)) for rule in RULES}
        if model == "dam":
            symmetrised = answers.symmetrised()
            row["symmetrised"] = {rule: _rounded(symmetrised.scores(rule)) for rule in RULES}
            weights = (trained.align(*pair[:2]).weights for pair in EXAMPLES)
            row["alignments"] = [each.astype(float).round(2).tolist() for each in weights]
        row |= {
            "dev_accuracy": np.round(trained.dev_accuracy, 6).tolist(),
            "renaming": _rounded(renaming_scores(trained, self.corpus.test)),
            "negation": _rounded(negation_scores(trained)),
            "examples": np.stack(ours[:2], 1).astype(float).round(4).tolist(),
        }
        both = np.stack([answers.forwards[:, 0], answers.backwards[:, 0]])  # (2, pairs)
        levels, packed = (255 * both).round().astype(np.uint8), io.BytesIO()
        gold = answers.labels == 0
        np.savez_compressed(packed, contradictions=levels[:, gold], others=levels[:, ~gold])
        path = probabilities_file(self.request.results / "nli", model, seed)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, packed.getvalue())
        return {"seeds": {seed: row}}


class _SmallerExperiment(_NliExperiment):
    """DAM on one training pair in `share`, with Table 2's measures alone."""

    def __init__(self, share: int, corpus: Corpus, request: Request) -> None:
        super().__init__("dam", replace(corpus, train=corpus.train[::share]), request)
        self.name, self.seeds = f"nli/dam.one-in-{share}", SIZE_SEEDS

    def has_files(self, seed: int) -> bool:
        return True

    def train(self, seeds: Sequence[int]) -> Record:
        (seed,) = seeds
        trained, row = self._trained(seed)
        scores = Answers.of(trained, self.corpus.test).scores()
        return {"seeds": {seed: row | {"argmax": _rounded(scores)}}}


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 6) for name, value in scores.items()}


def _experiments(request: Request) -> list[Experiment]:
    resolve(request.device)
    corpus = load_corpus(request.preset, request.data)
    if request.study == "snli-sizes":
        smaller = (_SmallerExperiment(share, corpus, request) for share in SHARES)
        return [*smaller, _NliExperiment("dam", corpus, request)]
    return [_NliExperiment(model, corpus, request) for model in MODELS]


def _summary(request: Request) -> Rows:
    """Table 2's accuracies, such as "s-dam/reversed"."""
    results = NliResults(request.results)
    if request.study == "snli-sizes":
        return {f"{n}/reversed": x["reversed"].tolist() for n, x in results.by_size().items()}
    return {
        f"{row}/{measure}": results.scores(row, measure).tolist()
        for row in results.ROWS
        for measure in ("whole", "contradictions", "reversed")
    }


STUDY = Study(_experiments, _summary, ("device",))
