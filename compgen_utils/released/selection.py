"""The criteria as the first release listed them."""

from collections.abc import Sequence
from typing import NamedTuple

from compgen_utils.analysis.pool import Pool, Scores
from compgen_utils.scan import Example
from compgen_utils.selection import criteria
from compgen_utils.selection.on_answers import Mask


class Criterion(NamedTuple):
    source: str
    sign: int
    told: str
    builds_labels: bool = False


CRITERIA = {name: Criterion(*each[1:]) for name, each in criteria.CRITERIA.items()}


def from_answers(
    name: str, pool: Pool, train: Sequence[Example], alive: Mask | None = None
) -> Scores:
    return criteria.CRITERIA[name].compute(criteria.AnswerEvidence(pool, train, alive))
