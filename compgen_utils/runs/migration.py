"""Runs and study records of earlier releases. Nothing else knows that a file is old."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

from compgen_utils.seq2seq.families import configure, restore, setting_names
from compgen_utils.seq2seq.settings import Settings

Header = dict[str, Any]  # a run's manifest, or a study's record

# Defaults that were wrong when format 1 was written, by preset.
_OLD_DEFAULTS: dict[str, dict[str, Any]] = {
    "smoke": {"init_scale": 0.693},
    "quick": {"init_scale": 0.49},
    "book": {"init_scale": 0.346},
    "paper": {"teacher_forcing": True, "partial_batches": False},
}


def migrate(stored: Header) -> Header:
    """A manifest or a record of any earlier release, as this one would have written it."""
    if stored["format"] == 1:
        return _from_format_1(stored)
    if stored["format"] == 2 and "variant" in stored and "word_classes" not in stored["config"]:
        # Format 2 is older than the setting `word_classes`, and classes were exact until then.
        return stored | {"config": {"word_classes": "exact"} | stored["config"]}
    return stored


def _from_format_1(stored: Header) -> Header:
    """A manifest or a record of format 1, with the contents that format 2 would give it."""
    if "variant" in stored:
        # A sequence model's config listed every family's settings, and `word_classes` was not one.
        config = {"word_classes": "exact"} | stored["config"]
        own = ("model", *setting_names(config["model"]))
        config = {name: value for name, value in config.items() if name in own}
        return stored | {"config": restore(config).stored()}
    if "rows" in stored:
        # Chapters 6 and 7 had a row for each quantity, and now have one for each seed.
        rows, machine, seeds = stored.pop("rows"), stored.pop("machine"), stored.pop("seeds")
        by_seed = zip(seeds, zip(*rows.values(), strict=True), strict=True)
        return stored | {
            "format": 2,
            "data": {"name": stored["data"], "source": "generated", "checksum": ""},
            "quantities": list(rows),
            "machines": [machine],
            "seeds": {str(seed): {"values": list(row), "machine": 0} for seed, row in by_seed},
        }
    return stored


def is_cell_of_table_1(pool: Header) -> bool:
    """Whether this pool's seeds are also Table 1's, which then had no record of their own.

    That was so on `simple_p1` and `simple_p2`, until their pools trained at `long`.
    """
    long = pool["config"]["steps"] == configure("ptr-luong", "long").steps
    return pool["data"]["name"] in ("simple_p1", "simple_p2") and not long


def as_started(
    config: Settings, preset: str, given: Container[str], stored: Header | None
) -> Settings:
    """`config`, with any default that has changed since the `stored` run or record began.

    A setting that the reader has `given` is left alone.
    """
    if stored is None:
        return config
    then = stored["config"]
    kept = {"word_classes": then["word_classes"]}
    if stored["format"] == 1:
        old = _OLD_DEFAULTS.get(preset, {})
        kept |= {name: x for name, x in old.items() if then.get(name) == x and name in vars(config)}
    return replace(config, **{name: x for name, x in kept.items() if name not in given})
