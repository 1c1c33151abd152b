"""The `transformer` family: a small encoder-decoder (Vaswani et al. 2017), as a baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.family import Family, Look, Setup
from compgen_utils.seq2seq.settings import GradientSettings, amount, choice, count


@dataclass(frozen=True, kw_only=True)
class TransformerSettings(GradientSettings):
    units: int = count(128, 1, 4096)
    layers: int = count(2, 1, 12)  # in the encoder, and as many in the decoder
    heads: int = count(4, 1, 64)
    positions: str = choice("relative", "absolute", "none")
    dropout: float = amount(0.1, 0.99)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.units % self.heads:
            raise InputError(f"units ({self.units}) must be a multiple of heads ({self.heads})")

    def without_effect(self) -> Iterator[tuple[str, str]]:
        yield from super().without_effect()
        if not self.dropout:
            yield "dropout_seed", "dropout is 0"


_SHARED: dict[str, Any] = {"batch": 32, "clip": 1, "learning_rate": 3e-3}
_SHARED |= {"warmup": 100, "anneal": 1.0, "final_rate": 0.05}
_TEN_STEPS = {"batch": 8, "steps": 10, "checkpoints": 2, "warmup": 0}
PRESETS = {
    "smoke": _SHARED | {"units": 16, "layers": 1, "heads": 1} | _TEN_STEPS,
    "quick": _SHARED | {"units": 48, "steps": 1500, "checkpoints": 2, "dropout": 0.0},
    "book": _SHARED | {"units": 64, "steps": 6000, "checkpoints": 5},
    "paper": _SHARED | {"layers": 3, "heads": 8, "batch": 128, "learning_rate": 1e-3},
}


class Transformers(Family[TransformerSettings]):
    models: ClassVar = {"transformer": Look("Transformer", "#999933")}
    settings = TransformerSettings
    presets = PRESETS
    architecture = "transformer"

    def start(self, config: TransformerSettings, setup: Setup) -> Learner:
        from compgen_utils.seq2seq.transformer.model import Transformer, TransformerEngine

        build = partial(
            Transformer,
            *setup.sizes,
            units=config.units,
            layers=config.layers,
            heads=config.heads,
            positions=config.positions,
            dropout=config.dropout,
        )
        return TransformerEngine(config, build, setup.device)

    def size(self, config: TransformerSettings) -> list[str]:
        return [f"{config.units} units", f"{config.layers} layers"]
