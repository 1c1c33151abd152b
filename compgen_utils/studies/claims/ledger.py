"""The ledger: each testable claim of the papers, beside our result."""

import math
from typing import Any

from compgen_utils.studies.claims import cbow, even_odd, experience, kliegl_xu, nli, ours
from compgen_utils.studies.claims.rule import Claim, verdict
from compgen_utils.studies.records import NotRecordedError
from compgen_utils.studies.scan.results import Recorded

__all__ = ["format_value", "ledger", "verdict"]


def _judge(claim: Claim) -> dict[str, Any]:
    row = {key: getattr(claim, key) for key in ("id", "group", "statement", "quantity", "unit")}
    row["paper"] = None if claim.paper is None else float(f"{claim.paper:.6g}")
    row["band"] = [end if math.isfinite(end) else None for end in claim.band]
    try:
        value, interval, seeds = claim.estimate()
        known = None if any(map(math.isnan, interval)) else interval  # one seed gives none
        row |= {"ours": value, "interval": known, "seeds": seeds, "data": claim.data()}
        return row | {"verdict": verdict(interval, claim.band) if claim.at_risk() else "untested"}
    except NotRecordedError:
        row |= {"ours": None, "interval": None, "seeds": 0, "data": "not recorded"}
        return row | {"verdict": "unclear"}


def ledger(recorded: Recorded | None = None) -> list[dict[str, Any]]:
    """What `compgen claims --json` prints, for the book's results or for those `recorded`.

    An open end of a band is None. A claim whose study is missing has no result of ours, and is
    `unclear`.

    >>> cg.ledger(cg.Recorded("an empty folder"))[0]["verdict"]
    'unclear'
    """
    recorded = recorded or Recorded()
    parts = (kliegl_xu, even_odd, nli, cbow, ours, experience)
    return [_judge(claim) for part in parts for claim in part.claims(recorded)]


def format_value(value: float | None, unit: str) -> str:
    """A figure of a ledger row: a fraction in percent, any other number to three digits."""
    if value is None:
        return ""
    return f"{round(100 * value, 1) + 0:.1f}" if unit == "fraction" else f"{value:.3g}"
