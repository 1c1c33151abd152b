"""The book's own claims, on finding a good seed, on making every seed good, and on harder tests."""

import math
from collections.abc import Iterator
from functools import partial

from compgen_utils.studies.claims import rule
from compgen_utils.studies.claims.rule import NEAR, SOLVED, Claim, Estimate
from compgen_utils.studies.notebooks import results
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.conditions import CONSTANT, TASKS, Condition, rung
from compgen_utils.studies.scan.results import Recorded
from compgen_utils.studies.selection.results import Comparison

JUMP = "addprim_jump"
_EVERY_SEED = "Making every seed good"


def claims(recorded: Recorded) -> Iterator[Claim]:
    yield from _selection(recorded)
    yield from _methods(recorded)
    yield from _harder(recorded)


def _selection(recorded: Recorded) -> Iterator[Claim]:
    def claim(name: str, pool: str, criterion: str) -> Claim:
        def regret() -> Estimate:
            return rule.regret(Comparison.read(pool, recorded.folder), criterion)

        statement = f"{criterion} comes within 5 points of the best checkpoint"
        quantity = f"its regret on {pool.replace(CONSTANT, ', at a constant rate')}"
        data = partial(recorded.describe, conditions.POOLS[pool])
        return Claim(
            name, "Finding the good seed", statement, quantity, None, (0, NEAR), data, regret
        )

    for criterion in ("pseudo_accuracy", "checked_agreement", "cumulative_agreement"):
        yield claim(f"ours/selection/{criterion}", JUMP, criterion)
    for task in TASKS:
        yield claim(f"ours/blind/{task}", task + CONSTANT, "checked_agreement")


def _scores(
    recorded: Recorded,
    group: str,
    name: str,
    method: str,
    condition: Condition,
    least: float = SOLVED[0],
) -> Claim:
    feat = "solves" if least == SOLVED[0] else f"scores {least:.0%} or more on"
    return Claim(
        f"ours/{name}",
        group,
        f"{method} {feat} {condition.split}",
        "mean",
        None,
        (least, math.inf),
        partial(recorded.describe, condition),
        lambda: rule.share(recorded.of(condition)),
    )


def _methods(recorded: Recorded) -> Iterator[Claim]:
    claim = partial(_scores, recorded, _EVERY_SEED)
    for name, method in (
        ("weight_decay", "Weight decay"),
        ("more_dropout", "More dropout"),
        ("averaging", "Weight averaging"),
        ("augmented", "Exchanging words"),
        ("two_streams", "A plain two-stream model"),
        ("shared_roles", "Sharing roles"),
    ):
        yield claim(f"jump/{name}", method, rung(name))
    yield Claim(
        "ours/jump/noisy_streams",
        _EVERY_SEED,
        f"Li et al.'s two streams with noise solve {JUMP}",
        "mean",
        0.988,
        SOLVED,
        lambda: "chapter 11's NoisyStreams",
        lambda: rule.share(results("noisy-streams/jump", recorded.folder)["test"].to_numpy()),
    )
    for split in conditions.SYSTEMATIC_SEEDS:
        yield claim(f"systematic/{split}", "systematic", conditions.systematic(split))
    yield claim("systematic/length", "systematic", conditions.diagnosed("systematic"))
    for split in ("length", "without_turn_around"):
        yield claim(f"recursive/{split}", "recursive", conditions.recursive(split))


def _harder(recorded: Recorded) -> Iterator[Claim]:
    claim = partial(_scores, recorded, "Harder tests")
    for limit in conditions.LIMITS:
        runs = conditions.positioned(limit, "relative")
        yield claim(f"positions/{limit}", "A Transformer with relative positions", runs)
    for split in conditions.MCD:
        for model in ("systematic", "recursive"):
            yield claim(f"mcd/{split}/{model}", model, conditions.harder(split, model))
    for model, method in (("ptr-luong", "Exchanging words"), ("systematic", "systematic")):
        for way in ("exact", "estimated"):
            runs = conditions.repaired(model, way)
            yield claim(f"noise/{model}/{way}", f"{method} with {way} classes", runs)
    yield claim("cogs/augmented", "Exchanging words", conditions.AUGMENTED_COGS, 0.75)
    for model in ("systematic", "recursive"):
        yield claim(f"cogs/{model}", model, conditions.harder("cogs", model), 0.75)
