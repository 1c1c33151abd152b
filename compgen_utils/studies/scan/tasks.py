"""The data that a condition trains on."""

from pathlib import Path

from compgen_utils.data.derived import corrupt, hold_back, withhold_run
from compgen_utils.data.examples import Example, Split
from compgen_utils.studies.scan import votes
from compgen_utils.studies.scan.conditions import Condition
from compgen_utils.studies.scan.votes import CONFIDENT_SHARE, Votes

__all__ = ["corrupt", "data_of", "self_training", "withhold_run"]


def data_of(condition: Condition, split: Split, results: Path) -> tuple[Split, tuple[Example, ...]]:
    """What it trains and tests on, and its validation set. Self-training reads `results`."""
    if condition.addition:
        split = self_training(split, votes.read(condition.split, results), condition.addition)
    return hold_back(split) if condition.validation else (split, ())


def self_training(split: Split, votes: Votes, addition: str) -> Split:
    """Test on all but the tenth of the test commands whose winning answers had most votes.

    That tenth joins the training set with the winning answers ("votes"), with the true
    answers ("truth"), or not at all ("nothing").
    """
    rows = votes.most_voted(CONFIDENT_SHARE)
    voted = {tuple(votes.commands[row].split()): tuple(votes.winners[row].split()) for row in rows}
    added = {
        "nothing": [],
        "votes": [Example(command, actions) for command, actions in voted.items() if actions],
        "truth": [example for example in split.test if example.command in voted],
    }[addition]
    test = tuple(example for example in split.test if example.command not in voted)
    name = f"{split.name}, adding {addition}"
    return Split(name, (*split.train, *added), test, split.source)
