"""The recorded SNLI study, as the chapter and the claims ledger read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from compgen_utils.analysis.pool import Scores
from compgen_utils.errors import unknown
from compgen_utils.nli.config import MODELS
from compgen_utils.nli.pairs import Pair
from compgen_utils.studies import records
from compgen_utils.studies.records import NotRecordedError, Record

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
