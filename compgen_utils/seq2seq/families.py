"""The list of families, and a model's settings from its name."""

import warnings
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from compgen_utils.errors import InputError, InputWarning, unknown
from compgen_utils.seq2seq.attention import Attention
from compgen_utils.seq2seq.custom import CUSTOM, Custom
from compgen_utils.seq2seq.family import Family
from compgen_utils.seq2seq.recursive import Recursive
from compgen_utils.seq2seq.settings import Settings
from compgen_utils.seq2seq.systematic import Systematic
from compgen_utils.seq2seq.transformer import Transformers

FAMILIES: tuple[Family[Any], ...] = (
    Attention(),
    Systematic(),
    Recursive(),
    Transformers(),
    Custom(),
)

LOOKS = {model: look for family in FAMILIES for model, look in family.models.items()}
ALL_MODELS = tuple(model for model in LOOKS if model != CUSTOM)


def family_of(model: str) -> Family[Any]:
    for family in FAMILIES:
        if model in family.models:
            return family
    raise unknown("model", model, ALL_MODELS)


def setting_names(model: str) -> list[str]:
    return [field.name for field in fields(family_of(model).settings) if field.name != "model"]


def configure(model: str, preset: str = "quick", **changes: Any) -> Settings:
    """The settings of `model` at `preset`, with any of them replaced by `changes`.

    Another family's setting is refused, and one that can have no effect gives a warning.

    >>> cg.configure("luong", "book", units=256).init_scale
    0.173
    """
    family, names = family_of(model), setting_names(model)
    if preset not in family.presets:
        raise unknown("preset", preset, family.presets)
    for name in changes.keys() - set(names):
        if not any(name in setting_names(other) for other in LOOKS):
            raise unknown("setting", name, names)
        who = "your own module" if model == CUSTOM else model
        raise InputError(f"{name} has no effect on {who}, which takes: {', '.join(names)}")
    if changes.get("clip") == 0:  # here and not in the settings, so that a stored run still opens
        raise InputError("clip=0 would make every gradient zero; for no clipping, use clip=1e9")
    usual = unchanged(model, preset)
    values = {**family.preset(model, preset, changes), **changes}
    config: Settings = family.settings(model=model, **values)
    for name, reason in config.without_effect():
        defaults = getattr(usual, name), getattr(family.settings, name)
        if name in changes and changes[name] not in defaults:
            message = f"{name}={changes[name]!r} has no effect on {model}: {reason}"
            warnings.warn(message, InputWarning, stacklevel=2)
    return config


def unchanged(model: str, preset: str) -> Settings:
    """The settings of `model` as `preset` gives them."""
    family = family_of(model)
    config: Settings = family.settings(model=model, **family.preset(model, preset, {}))
    return config


def restore(stored: Mapping[str, Any]) -> Settings:
    """The settings that `Settings.stored` gave, as a manifest or a record holds them."""
    names = setting_names(stored["model"])
    for name in stored.keys() - {"model", *names}:
        raise unknown("setting", name, names)
    config: Settings = family_of(stored["model"]).settings(**stored)
    return config
