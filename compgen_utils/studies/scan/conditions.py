"""What each study of sequence models trains: the rows of `conditions.toml`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.seq2seq.families import configure
from compgen_utils.studies.tables import Row, read_table

__all__ = ["MODELS", "STUDIES", "TASKS", "Condition"]

# Kliegl and Xu's six tasks. The two on length differ only in their test sets, and share their runs.
TASKS = (
    "addprim_turn_left",
    "addprim_jump",
    "length",
    "simplified_length",
    "simple_p1",
    "simple_p2",
)


@dataclass(frozen=True)
class Condition:
    """One model on one split, with the seeds that a study needs. The fields are the columns."""

    split: str
    model: str
    seeds: range  # in the table, how many (10 by default), from `first_seed` (0)
    tag: str = ""  # names whatever sets it apart
    settings: dict[str, Any] = field(default_factory=dict, hash=False)  # changes to the preset
    preset: str = "book"  # what it trains at when the study is run at `book`
    stretch: int = 1  # times the preset's steps; the added ones have its final rate
    at_paper: bool = True  # false for a change to our recipe that is no such change at `paper`
    validation: bool = False  # whether 2% of the training commands are held out
    addition: str = ""  # what self-training adds to the training set
    measures: Sequence[str] = ()  # any of "criteria", "jump_boosted", "given_length", "by_length"
    votes: str = ""  # the name under which its seeds' votes are kept, if they are

    @property
    def name(self) -> str:
        """Its record's name."""
        return ".".join(filter(None, (self.split, self.model, self.tag)))

    @property
    def vote_names(self) -> tuple[str, ...]:
        """A name for its votes on each of its test sets."""
        if self.votes and self.split == "length":
            return self.votes, f"simplified_{self.votes}"
        return (self.votes,) if self.votes else ()

    def recipe(self, size: str) -> tuple[str, dict[str, Any]]:
        """The preset that it trains at in a study of this `size`, and its changes to that."""
        preset, changes = self.preset, {"checkpoints": 1} | self.settings
        if size != "book":
            preset = size
            changes.pop("steps", None)  # the other presets' lengths are their own
        if self.stretch > 1 and preset != "paper":  # whose runs are long already
            usual: Any = configure(self.model, preset)
            changes["steps"] = self.stretch * usual.steps
            changes["anneal"] = usual.anneal / self.stretch
        return preset, changes


def _read_studies() -> dict[str, list[Condition]]:
    studies: dict[str, list[Condition]] = {}
    for study, rows in read_table(Path(__file__).with_suffix(".toml"), whole=["measures"]).items():
        studies[study] = []
        for row in rows:  # one that names an earlier `study` stands for all of its conditions
            studies[study] += studies[row["study"]] if "study" in row else [_condition(row)]
    return studies


def _condition(row: Row) -> Condition:
    columns = {each.name: row[each.name] for each in fields(Condition) if each.name in row}
    first = row.get("first_seed", 0)
    columns["seeds"] = range(first, first + row.get("seeds", 10))
    columns["measures"] = tuple(row.get("measures", ()))
    return Condition(**columns)


STUDIES: dict[str, list[Condition]] = _read_studies()
_ALL = [condition for study in STUDIES.values() for condition in study]
BY_NAME = {each.name: each for each in reversed(_ALL)}  # as the first study to name it has it
POOLS = {name: each for each in _ALL for name in each.vote_names}  # by the name of their votes


def named(name: str) -> Condition:
    """The condition whose record has this `name`, such as "length.transformer.relative"."""
    if name not in BY_NAME:
        raise InputError(f"no study has a condition named {name!r}")
    return BY_NAME[name]


def trained_on(task: str) -> str:
    """The split whose runs are scored on `task`."""
    return task.removeprefix("simplified_")


def plain(task: str, model: str) -> Condition:
    """`model` on `task`, with no setting changed."""
    name = f"{trained_on(task)}.{model}"
    return BY_NAME.get(name, Condition(trained_on(task), model, range(10)))


def pool(task: str) -> Condition:
    """The Ptr-Luong seeds on `task` that vote, and among which criteria select."""
    if task not in POOLS:
        raise InputError(f"no study has a pool on {task!r}")
    return POOLS[task]


def systematic(split: str) -> Condition:
    """The `systematic` model on `split`."""
    return named(f"{split}.systematic")


def diagnosed(model: str) -> Condition:
    """`model` on `length`, also scored when told each answer's length."""
    return named(f"length.{model}.diagnosed")


def repaired(model: str, word_classes: str) -> Condition:
    """`model`, using `word_classes` that are "exact" or "estimated", on noisy training answers."""
    return named(f"noisy_jump.{model}.{word_classes}")
