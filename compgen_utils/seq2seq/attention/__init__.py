"""The family of Kliegl and Xu's Table 1: four encoder-decoders with attention, and one without."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

from compgen_utils.errors import InputWarning, check_count
from compgen_utils.seq2seq.attention.settings import (
    BASELINE,
    LAKE_AND_BARONI,
    PRESETS,
    AttentionSettings,
    init_scale_for,
)
from compgen_utils.seq2seq.corpus import Pairs
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.family import Examples, Family, Look, Setup


class Attention(Family[AttentionSettings]):
    # Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
    models: ClassVar = {
        "lstm": Look("LSTM", "#8a8a8a"),
        "bahdanau": Look("Bahdanau", "#e69f00"),
        "luong": Look("Luong", "#56b4e9"),
        "ptr-bahdanau": Look("Ptr-Bahdanau", "#d55e00"),
        "ptr-luong": Look("Ptr-Luong", "#0072b2"),
    }
    presets = PRESETS
    architecture = "attention"
    settings = AttentionSettings
    engines = ("fused", "torch")
    takes = ("score", "values")
    stacks = True

    def start(self, config: AttentionSettings, setup: Setup) -> Learner:
        if setup.engine == "fused":
            from compgen_utils.seq2seq.attention.fused.engine import FusedEngine

            return FusedEngine(config, setup.sizes, setup.threads)
        from compgen_utils.seq2seq.attention.torch_engine import TorchEngine

        return TorchEngine(config, setup.sizes, setup.variant, setup.device)

    def preset(self, model: str, name: str, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        values = dict(self.presets[name])
        if "init_scale" in values and "units" in changes:
            units = check_count("units", changes["units"], 1, 4096)
            values["init_scale"] = init_scale_for(units)
        if model == "lstm":
            values |= BASELINE | (LAKE_AND_BARONI if name == "paper" else {})
        return values

    def check(self, config: AttentionSettings, setup: Setup, test: Examples) -> None:
        if setup.variant:
            from compgen_utils.seq2seq.attention.torch_engine import check

            check(config, setup.variant)
        if setup.variant.score and (config.normed or not config.scaled):
            message = "scaled and normed have no effect when you bring your own score"
            warnings.warn(message, InputWarning, stacklevel=6)

    def stack_size(self, config: AttentionSettings, setup: Setup, pairs: Pairs) -> int:
        from compgen_utils.seq2seq.attention.torch_engine import group_size

        # A reader's code need not be something that vmap can run.
        return 1 if setup.variant else group_size(config, setup.sizes, pairs, setup.device)

    def size(self, config: AttentionSettings) -> list[str]:
        return [f"{config.units} units", f"{config.layers} layers"]
