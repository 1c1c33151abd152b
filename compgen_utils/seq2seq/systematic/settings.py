"""The settings and presets of `systematic`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from compgen_utils.seq2seq.settings import GradientSettings, amount, count, switch


@dataclass(frozen=True, kw_only=True)
class SystematicSettings(GradientSettings):
    units: int = count(768, 1, 4096)
    noise: float = amount(0.0)  # the SD of what training adds to a word's role...
    role_cost: float = amount(0.0)  # ...and the price of a role's squared length
    symmetry: bool = switch(False)  # interchangeable words share one role
    fertility: bool = switch(False)  # a loss that tells two copies of a word apart

    def without_effect(self) -> Iterator[tuple[str, str]]:
        yield from super().without_effect()
        if self.symmetry:
            yield "augment", "with symmetry, an exchanged example is one that it already has"
        if not self.noise:
            yield "dropout_seed", "without noise, training draws no random numbers"


_SHARED: dict[str, Any] = {"units": 32, "batch": 32, "buckets": 1, "clip": 1}
_SHARED |= {"learning_rate": 2e-2, "warmup": 50, "anneal": 1.0, "final_rate": 0.02}
_SHARED |= {"symmetry": True, "fertility": True}
PRESETS = {
    "smoke": _SHARED | {"units": 16, "batch": 8, "steps": 10, "checkpoints": 2},
    "quick": _SHARED | {"steps": 800, "checkpoints": 4},
    "book": _SHARED | {"steps": 1600},
    "paper": _SHARED | {"units": 64, "batch": 128, "steps": 5000, "learning_rate": 1e-2},
}
