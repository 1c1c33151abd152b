"""The recorded CBOW studies, as chapter 9 and the claims ledger read them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from compgen_utils.errors import too_new
from compgen_utils.studies import records
from compgen_utils.studies.cbow.conditions import Condition, named
from compgen_utils.studies.records import Record
from compgen_utils.word2vec.vectors import Vectors

EXCERPT_FORMAT = 1
# Table 3 of Mitchell et al. (2018): accuracy on text8, by model and D.
PAPER = {
    "linear": {100: 0.5038, 200: 0.5318, 400: 0.5077},
    "broken-stick": {100: 0.4296, 200: 0.4066, 400: 0.3243},
}


def excerpt_file(folder: Path, condition: Condition) -> Path:
    return folder / "cbow" / f"{condition.name}.npz"


@dataclass(frozen=True)
class CbowResults:
    """Chapter 9's results: the book's, or those that `compgen reproduce` wrote to `folder`.

    A condition may be given by its record's name.

    >>> cg.CbowResults().scores(cg.studies.cbow.conditions.table("linear", 100)).shape
    (3,)
    """

    folder: Path = records.RESULTS

    def _found(self, condition: Condition | str) -> Condition:
        """The condition as this folder holds it: at `paper`, Table 3 has another name."""
        condition = named(condition) if isinstance(condition, str) else condition
        at_paper = condition.at("paper")
        return at_paper if Path(self.folder, f"cbow/{at_paper.name}.json").exists() else condition

    def _record(self, condition: Condition | str) -> Record:
        found = self._found(condition)
        return records.whole(f"cbow/{found.name}", found.seeds, self.folder)

    def scores(self, condition: Condition | str, key: str = "accuracy") -> NDArray[np.float64]:
        """A value for each seed; nan for a seed that diverged."""
        rows = self._record(condition)["seeds"].values()
        return np.array([np.nan if row.get("diverged") else row[key] for row in rows], np.float64)

    def sections(self, condition: Condition | str) -> pd.DataFrame:
        """Each section's `questions`, how many are `answerable`, and their mean `accuracy`."""
        table = pd.DataFrame.from_dict(self._record(condition)["sections"], "index")
        return table.assign(accuracy=self.scores(condition, "correct").mean(0) / table.answerable)

    def describe(self, condition: Condition | str) -> str:
        """The data and the length of training, for a caption."""
        return "{data[name]}, {config[passes]} passes".format(**self._record(condition))

    def excerpt(self, condition: Condition | str) -> Vectors:
        """Seed 0's vectors for 1,000 words, to a byte a number."""
        with np.load(path := excerpt_file(Path(self.folder), self._found(condition))) as arrays:
            if arrays["format"] > EXCERPT_FORMAT:
                raise too_new(path, arrays["format"])
            words = tuple(arrays["words"].tobytes().decode().split())
            return Vectors(words, arrays["values"].astype(np.float32))
