"""The `systematic` family: two streams, in which interchangeable words share one role."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.family import Examples, Family, Look, Setup, classes_of
from compgen_utils.seq2seq.settings import GradientSettings, amount, count, switch
from compgen_utils.seq2seq.word_classes import one_of_each


@dataclass(frozen=True, kw_only=True)
class SystematicSettings(GradientSettings):
    units: int = count(768, 1, 4096)
    noise: float = amount(0.0)  # the SD of what training adds to a word's role...
    role_cost: float = amount(0.0)  # ...and the penalty on a role's squared length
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


_MAX_MEANINGS = 25_000_000  # pairs of a word and an action


class Systematic(Family[SystematicSettings]):
    models: ClassVar = {"systematic": Look("Systematic", "#cc79a7")}
    settings = SystematicSettings
    presets = PRESETS
    architecture = "systematic"

    def start(self, config: SystematicSettings, setup: Setup) -> Learner:
        from compgen_utils.seq2seq.systematic.model import StreamsEngine, TwoStreams, find_buffers

        build = partial(
            TwoStreams,
            *setup.sizes,
            units=config.units,
            noise=config.noise,
            role_cost=config.role_cost,
            fertility=config.fertility,
        )
        buffers = partial(find_buffers, setup.train, config.symmetry, config.word_classes)
        return StreamsEngine(config, build, setup.device, buffers)

    def examples(self, config: SystematicSettings, train: Examples) -> Examples:
        if not config.symmetry:
            return super().examples(config, train)
        classes = classes_of(train, config.word_classes)
        return one_of_each(train, classes) if classes else train

    def check(self, config: SystematicSettings, setup: Setup, test: Examples) -> None:
        if (pairs := setup.sizes[0] * setup.sizes[1]) > _MAX_MEANINGS:
            raise InputError(
                "systematic keeps a number for each pair of a word and an action, and this data "
                f"has {pairs:,} pairs; the limit is {_MAX_MEANINGS:,}"
            )

    def size(self, config: SystematicSettings) -> list[str]:
        return [f"{config.units} units"]
