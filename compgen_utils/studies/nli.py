"""Chapter 8's studies: reading their records, and making them. Only the second loads torch."""

import io
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from compgen_utils import nli
from compgen_utils.analysis.pool import Scores
from compgen_utils.compute.machine import resolve
from compgen_utils.data.files import write_atomically
from compgen_utils.errors import unknown
from compgen_utils.nli.config import MODELS, configure
from compgen_utils.nli.corpora import load_corpus
from compgen_utils.nli.pairs import Corpus, Pair
from compgen_utils.runs.store import check_same
from compgen_utils.studies import records
from compgen_utils.studies.records import NotRecordedError, Record
from compgen_utils.studies.runner import Experiment, Request, Rows, Study

SEEDS = {"smoke": 2, "quick": 2, "book": 10, "paper": 5}
# Table 2 of Mitchell et al. (2018).
PAPER = {
    "dam": {"whole": 0.8671, "contradictions": 0.8594, "reversed": 0.7813},
    "s-dam": {"whole": 0.8595, "contradictions": 0.8569, "reversed": 0.8520},
}
SHARES = (16, 8, 4, 2)  # `snli-sizes` trains on one pair in this many
SIZE_SEEDS = range(5)
# Sentences written for the book. Every seed's answers to them are recorded.
EXAMPLES = tuple(
    Pair(premise, hypothesis, "contradiction")
    for premise, hypothesis in (
        ("A woman is playing the violin on a stage.", "Nobody is playing the violin."),
        ("Two children are running across a field.", "The children are asleep."),
        ("A man in a red coat waits for the bus.", "The man wears a blue coat."),
        ("A dog is swimming in a lake.", "The dog is indoors."),
        ("Socrates is mortal.", "Socrates is not mortal."),
    )
)


def probabilities_file(folder: Path, model: str, seed: int) -> Path:
    return folder / f"{model}.seed-{seed}.npz"


@dataclass(frozen=True)
class NliResults:
    """Chapter 8's results: the book's, or those that `compgen reproduce` wrote to `folder`.

    Arrays have a first axis of seeds. `dam-symmetrised` is `dam`, averaged over both orders.

    >>> cg.NliResults().scores("s-dam").shape
    (10,)
    """

    folder: Path = records.RESULTS
    ROWS: ClassVar = (*MODELS[:2], "dam-symmetrised", *MODELS[2:])

    def record(self, model: str) -> Record:
        if model not in self.ROWS:
            raise unknown("model", model, self.ROWS)
        record = records.read(model.removesuffix("-symmetrised"), Path(self.folder) / "nli")
        if not record or len(record["seeds"]) < 2:
            raise NotRecordedError(
                f"{self.folder} has fewer than two seeds of {model}; "
                "`compgen reproduce snli` trains them"
            )
        return record

    def _rows(self, model: str) -> list[Record]:
        rows = list(self.record(model)["seeds"].values())
        return [row["symmetrised"] for row in rows] if model == "dam-symmetrised" else rows

    def scores(self, model: str, measure: str = "whole", test: str = "argmax") -> Scores:
        """`test` is a decision rule, for `Answers.scores`'s measures; "renaming"; or "negation"."""
        rows = self._rows(model)
        if test not in rows[0]:
            raise unknown(
                "test", test, rows[0].keys() & {"argmax", "two-stage", "renaming", "negation"}
            )
        if measure not in rows[0][test]:
            raise unknown("measure", measure, rows[0][test])
        return np.array([row[test][measure] for row in rows])

    def by_size(self) -> dict[int, dict[str, Scores]]:
        """By the number of training pairs, each of DAM's measures under the argmax rule."""
        folder, found = Path(self.folder) / "nli", {}
        smaller = (records.whole(f"dam.one-in-{share}", SIZE_SEEDS, folder) for share in SHARES)
        for record in (*smaller, self.record("dam")):
            rows = [row["argmax"] for row in record["seeds"].values()]
            measures = {name: np.array([row[name] for row in rows]) for name in rows[0]}
            found[record["data"]["pairs"]["train"]] = measures
        return found

    def examples(self, model: str) -> Scores:
        """(seeds, EXAMPLES, forwards and backwards, 3) of probabilities."""
        return np.array([row["examples"] for row in self._rows(model)])

    def alignments(self, example: int) -> Scores:
        """(seeds, hypothesis, premise) of DAM's attention on one of EXAMPLES. NULL comes first."""
        return np.array([row["alignments"][example] for row in self._rows("dam")])

    def p_contradiction(self, model: str, seed: int = 0) -> tuple[Scores, Scores]:
        """For the test set's contradictions, and for its other pairs, in the file's order.

        Each is (forwards and backwards, pairs), to the nearest 1/255.
        """
        path = probabilities_file(Path(self.folder) / "nli", model, seed)
        if not path.exists():
            raise NotRecordedError(f"{self.folder} has no probabilities of {model}, seed {seed}")
        with np.load(path) as levels:
            return levels["contradictions"] / 255, levels["others"] / 255

    def describe(self) -> str:
        """The data, its size and the embeddings, for a caption."""
        record = self.record("dam")
        return f"{record['data']['name']}, {record['config']['units']} units"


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

    def _trained(self, seed: int) -> tuple["nli.Classifier", Record]:
        """The seed's weights, which are trained only if the run does not have them."""
        path = self.request.runs / f"{self.name}.seed-{seed}.safetensors"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            start = time.process_time()
            result = nli.train(self.corpus, self.config, seed, device=self.device)
            notes: Record = {"cpu_seconds": round(time.process_time() - start, 1)}
            notes["machine"] = records.machine(f"torch engine on {self.device}", self.device)
            result.save(path, self.header() | notes)
        result, notes = nli.Classifier.load(path)
        check_same(path, self.model, notes, self.header())
        result.model.to(self.device)
        return result, {key: notes[key] for key in ("cpu_seconds", "machine")}

    def train(self, seeds: Sequence[int]) -> Record:
        from compgen_utils.nli.measures import RULES, negation_scores, renaming_scores

        (seed,), model = seeds, self.model
        trained, row = self._trained(seed)
        answers, ours = nli.Answers.of(trained, self.corpus.test), nli.Answers.of(trained, EXAMPLES)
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
        scores = nli.Answers.of(trained, self.corpus.test).scores()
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
