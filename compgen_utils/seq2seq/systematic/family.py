"""`systematic`, as a family."""

from typing import ClassVar

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.family import Examples, Family, Look, Setup, classes_of
from compgen_utils.seq2seq.systematic.settings import PRESETS, SystematicSettings
from compgen_utils.seq2seq.word_classes import one_of_each

_MAX_MEANINGS = 25_000_000


class Systematic(Family[SystematicSettings]):
    models: ClassVar = {"systematic": Look("Systematic", "#cc79a7")}
    settings = SystematicSettings
    presets = PRESETS
    architecture = "systematic"

    def start(self, config: SystematicSettings, setup: Setup) -> Learner:
        from compgen_utils.seq2seq.systematic.engine import StreamsEngine

        return StreamsEngine(config, setup.sizes, setup.device, setup.train)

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
