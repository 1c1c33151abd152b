"""A reader's own module, as a family."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.engines import Learner
from compgen_utils.seq2seq.family import Examples, Family, Look, Setup
from compgen_utils.seq2seq.settings import GradientSettings

CUSTOM = "custom"  # the model's name in a run's settings
# Rates at which a small Transformer trains. Greedy decoding calls a whole module once an action,
# so checkpoints are few.
_SCHEDULE = {"learning_rate": 3e-3, "warmup": 100, "anneal": 1.0, "final_rate": 0.05, "batch": 32}


@dataclass(frozen=True, kw_only=True)
class CustomSettings(GradientSettings):
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)  # of the module's class

    def __post_init__(self) -> None:
        super().__post_init__()
        try:  # so that the module gets the very values that a stored run would give it again
            stored = json.loads(json.dumps(dict(self.arguments), allow_nan=False))
        except (TypeError, ValueError) as error:
            raise InputError(
                "a run records your module's arguments, so each must be a number, text, True, "
                f"False, None or a list of those ({error}); set any other in a subclass"
            ) from None
        object.__setattr__(self, "arguments", stored)


class Custom(Family[CustomSettings]):
    models: ClassVar = {CUSTOM: Look("Your model", "#009e73")}
    settings = CustomSettings
    presets: ClassVar = {
        "smoke": _SCHEDULE | {"batch": 8, "steps": 10, "checkpoints": 2, "warmup": 0},
        "quick": _SCHEDULE | {"steps": 1500, "checkpoints": 2},
        "book": _SCHEDULE | {"steps": 6000, "checkpoints": 5, "learning_rate": 2e-3},
        "paper": _SCHEDULE | {"batch": 128, "learning_rate": 1e-3, "warmup": 500},
    }
    takes = ("module",)

    def start(self, config: CustomSettings, setup: Setup) -> Learner:
        from compgen_utils.seq2seq.custom.checks import check_class
        from compgen_utils.seq2seq.module_engine import ModuleEngine

        build = partial(check_class(setup.variant.module), *setup.sizes, **config.arguments)
        return ModuleEngine(config, build, setup.device)

    def check(self, config: CustomSettings, setup: Setup, test: Examples) -> None:
        from compgen_utils.seq2seq.custom.checks import check, check_class

        words = max(len(command) for command, _ in (*setup.train, *test))
        steps = max(config.max_actions, *(len(actions) + 1 for _, actions in setup.train))
        check(check_class(setup.variant.module), setup.sizes, words, steps, config.arguments)
