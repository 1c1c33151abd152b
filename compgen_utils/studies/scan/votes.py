"""What is kept of a pool: its votes on the whole test set, and its answers on a sample."""

import io
import lzma
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compgen_utils.analysis.ensembles import (
    Tallies,
    accuracy_by_size,
    agreement,
    ensemble_accuracy,
    tally,
    vote,
    voters,
)
from compgen_utils.analysis.pool import Pool
from compgen_utils.analysis.statistics import resamples_of
from compgen_utils.data.files import write_atomically
from compgen_utils.errors import InputError, too_new
from compgen_utils.studies.records import RESULTS, NotRecordedError
from compgen_utils.studies.scan.conditions import STUDIES

FORMAT = 2  # format 1 has no `shortest` and no `tallies`
SAMPLE = 300
CONFIDENT_SHARE = 0.1  # of the test commands: those with most votes, which self-training adds
_POOL = {each.name: each.type for each in fields(Pool) if each.name != "categories"}
# The fields that have fields of their own: each one's class, and the types of those.
_PARTS: dict[str, tuple[Any, dict[str, Any]]] = {
    "sample": (Pool, _POOL),
    "shortest": (Pool, _POOL),
    "tallies": (Tallies, Tallies.__annotations__),
}
_RESAMPLES = 100
_SIZES = (1, 2, 3, 5, 10, 20, 30, 50, 100)


@dataclass(frozen=True, eq=False)
class Votes:
    """Everything here but the two pools is computed on the whole test set."""

    sample: Pool
    ensemble: NDArray[np.float64]  # (checkpoints,) accuracy of each checkpoint's vote
    cumulative: NDArray[np.float64]  # (checkpoints,) of the vote of all checkpoints so far
    sizes: tuple[int, ...]
    by_size: NDArray[np.float64] = field(repr=False)  # (sizes, draws) at the last checkpoint
    agreement: NDArray[np.float64] = field(repr=False)  # (seeds, checkpoints) with their vote
    # (resamples, 3): the last checkpoint's mean, vote and cumulative vote, on resampled seeds
    resampled: NDArray[np.float64] = field(repr=False)
    # The vote of every seed at every checkpoint, for each test command in alphabetical order:
    winners: tuple[str, ...] = field(repr=False)
    counts: NDArray[np.int64] = field(repr=False)
    right: NDArray[np.bool_] = field(repr=False)
    commands: tuple[str, ...] = field(repr=False)
    shortest: Pool | None = field(default=None, repr=False)  # answers to the shortest commands
    tallies: Tallies | None = field(default=None, repr=False)

    def most_voted(self, share: float = 1.0) -> NDArray[np.intp]:
        """The rows of this share of the commands, by falling votes for their winning answers."""
        return np.argsort(-self.counts, kind="stable")[: round(share * len(self.counts))]


def _resample(pool: Pool) -> NDArray[np.float64]:
    found = []
    for rows in resamples_of(len(pool.seeds), _RESAMPLES):
        ballots = (pool.predictions[rows, -1], pool.predictions[rows].reshape(-1, len(pool.truth)))
        votes = (np.mean(vote(cast)[0] == pool.truth) for cast in ballots)
        found.append([pool.accuracy[rows, -1].mean(), *votes])
    return np.array(found)


def count(pool: Pool) -> Votes:
    """The votes of a pool that holds its whole test set."""
    winners, counts = vote(voters(pool, -1, cumulative=True))
    sizes = tuple(size for size in _SIZES if size <= len(pool.seeds))
    return Votes(
        sample=pool.sample(SAMPLE),
        ensemble=ensemble_accuracy(pool),
        cumulative=ensemble_accuracy(pool, cumulative=True),
        sizes=sizes,
        by_size=accuracy_by_size(pool, sizes),
        agreement=agreement(pool),
        resampled=_resample(pool),
        winners=tuple(pool.answers[winner] for winner in winners),
        counts=counts.astype(np.int64),
        right=winners == pool.truth,
        commands=pool.commands,
        shortest=pool.shortest(),
        tallies=tally(pool),
    )


def path(task: str, folder: Path = RESULTS) -> Path:
    return folder / f"{task}.votes.npz.xz"


def _pack(value: Any) -> NDArray[Any]:
    if isinstance(value, tuple) and isinstance(value[0], str):
        return np.frombuffer("\n".join(value).encode(), np.uint8)
    return np.asarray(value)


def _unpack(array: NDArray[Any], kind: Any) -> Any:
    if kind == tuple[str, ...]:
        return tuple(array.tobytes().decode().split("\n"))
    if kind == tuple[int, ...]:
        return tuple(array.tolist())
    return array.item() if kind in (str, int) else array


def write(task: str, votes: Votes, folder: Path) -> None:
    arrays = {name: _pack(value) for name, value in vars(votes).items() if name not in _PARTS}
    for name, (_, keys) in _PARTS.items():
        if (part := getattr(votes, name)) is not None:
            arrays |= {f"{name}.{key}": _pack(getattr(part, key)) for key in keys}
    # Fortran order puts one command's answers side by side, where they compress best.
    arrays["sample.predictions"] = np.asfortranarray(votes.sample.predictions)
    buffer = io.BytesIO()
    np.savez(buffer, format=FORMAT, **arrays)  # type: ignore[arg-type]
    write_atomically(path(task, folder), lzma.compress(buffer.getvalue()))


def read(task: str, folder: Path = RESULTS) -> Votes:
    file = path(task, folder)
    if not file.exists():
        makers = [name for name in STUDIES if any(task in x.vote_names for x in STUDIES[name])]
        remedy = f"; `compgen reproduce {makers[0]}` makes it" if makers else ""
        raise NotRecordedError(f"{file} is missing{remedy}")
    try:
        arrays = np.load(io.BytesIO(lzma.decompress(file.read_bytes())), allow_pickle=False)
    except (lzma.LZMAError, ValueError) as error:
        raise InputError(f"{file} is damaged ({error}); delete it to record it again") from None
    if arrays["format"] > FORMAT:
        raise too_new(file, arrays["format"])
    found = {f.name: _unpack(arrays[f.name], f.type) for f in fields(Votes) if f.name in arrays}
    for name, (make, keys) in _PARTS.items():
        if f"{name}.commands" in arrays:
            found[name] = make(**{k: _unpack(arrays[f"{name}.{k}"], x) for k, x in keys.items()})
    return Votes(**found)
