"""Making the SNLI study: each seed of each model is trained, kept, scored and recorded."""

import io
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from compgen_utils.errors import InputError, unknown
from compgen_utils.files import write_atomically
from compgen_utils.machine import hardware, resolve, versions
from compgen_utils.nli.config import MODELS, configure
from compgen_utils.recorded import records
from compgen_utils.recorded.nli_results import EXAMPLES, NliResults, probabilities_file
from compgen_utils.recorded.records import Record
from compgen_utils.seq2seq.engines import Backend

if TYPE_CHECKING:  # the command line reads STUDIES, and must start without torch
    from compgen_utils.nli.classifier import Classifier
    from compgen_utils.nli.pairs import Corpus

STUDIES: tuple[str, ...] = ("snli",)
SEEDS = {"smoke": 2, "quick": 2, "book": 10, "paper": 5}


def reproduce(
    study: str,
    preset: str,
    out: Path,
    *,
    data: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
) -> dict[str, list[float]]:
    """Train into `out/runs` and record in `out/results`, skipping the seeds recorded there.

    Returns Table 2's accuracies, such as "s-dam/reversed", one for each seed.
    """
    from joblib import Parallel, cpu_count, delayed
    from tqdm import tqdm

    from compgen_utils.nli.corpora import load_corpus

    if study not in STUDIES:
        raise unknown("study", study, STUDIES)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}; it must be 1 or more")
    device = resolve(device)
    command = f"compgen reproduce {study} --preset {preset}" + (f" --data {data}" if data else "")
    job = _Job(load_corpus(preset, data), preset, Path(out), device, command)
    recorded = {model: job.recorded_seeds(model) for model in MODELS}
    wanted = [(m, seed) for seed in range(SEEDS[preset]) for m in MODELS if seed not in recorded[m]]
    # A process takes seconds to start, and at `paper` each would hold its own copy of SNLI.
    jobs = jobs or (min(cpu_count(), 4) if device == "cpu" and preset in ("quick", "book") else 1)
    done = Parallel(jobs, return_as="generator")(delayed(job.record)(*each) for each in wanted)
    list(tqdm(done, "seeds of all models", len(wanted), disable=not wanted))
    results = NliResults(Path(out) / "results")
    return {
        f"{row}/{measure}": results.scores(row, measure).tolist()
        for row in results.ROWS
        for measure in ("whole", "contradictions", "reversed")
    }


@dataclass(frozen=True)
class _Job:
    corpus: "Corpus"
    preset: str
    out: Path
    device: str
    command: str

    @property
    def results(self) -> Path:
        return self.out / "results" / "nli"

    def header(self, model: str) -> Record:
        corpus = self.corpus
        data = {
            "name": str(corpus),
            "source": corpus.source,
            "embeddings": corpus.embeddings,
            "checksum": corpus.checksum,
            "pairs": {part: len(getattr(corpus, part)) for part in ("train", "dev", "test")},
            "dropped": dict(corpus.dropped),
        }
        config = asdict(configure(self.preset, model))
        return {"config": config, "data": data, "preset": self.preset, "command": self.command}

    def recorded_seeds(self, model: str) -> set[int]:
        record = records.read(model, self.results)
        if not record:
            return set()
        records.check_same(self.results, model, record, self.header(model))
        seeds = map(int, record["seeds"])
        return {seed for seed in seeds if probabilities_file(self.results, model, seed).exists()}

    def trained(self, model: str, seed: int) -> "tuple[Classifier, Record]":
        """The seed's weights, which are trained only if the run does not have them."""
        from compgen_utils.nli.classifier import Classifier
        from compgen_utils.nli.training import train

        path = self.out / "runs" / "nli" / f"{model}.seed-{seed}.safetensors"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            start, backend = time.process_time(), Backend("torch", self.device)
            result = train(self.corpus, configure(self.preset, model), seed, device=self.device)
            seconds = round(time.process_time() - start, 1)
            machine = {"backend": str(backend), "hardware": hardware(self.device)}
            notes = {"cpu_seconds": seconds, "machine": machine | {"versions": versions()}}
            result.save(path, self.header(model) | notes)
        result, notes = Classifier.load(path)
        records.check_same(path, model, notes, self.header(model))
        result.model.to(self.device)
        return result, {key: notes[key] for key in ("cpu_seconds", "machine")}

    def record(self, model: str, seed: int) -> None:
        from compgen_utils.nli.measures import RULES, Answers
        from compgen_utils.nli.socrates import negation_scores, renaming_scores

        trained, row = self.trained(model, seed)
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
        self.results.mkdir(parents=True, exist_ok=True)
        write_atomically(probabilities_file(self.results, model, seed), packed.getvalue())
        records.merge(model, self.results, self.header(model), {seed: row})


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 6) for name, value in scores.items()}
