"""The settings that every family of models shares. Each family adds its own to these."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from typing import Any

from compgen_utils.errors import InputError, check_amount, check_count, unknown

PRESETS = ("smoke", "quick", "book", "paper")
MAX_ACTIONS = 4096
MAX_SEED = 2**32 - 1
ADJUST_EVERY = 10  # steps between applications of weight decay and averaging


def _setting(default: object, check: Callable[[str, Any], object]) -> Any:
    return field(default=default, metadata={"check": check})


def count(default: int, low: int, high: int) -> Any:
    """A setting that is a whole number from `low` to `high`."""
    return _setting(default, partial(check_count, low=low, high=high))


def amount(default: float, high: float = math.inf) -> Any:
    """A setting that is a number from 0 to `high`."""
    return _setting(default, partial(check_amount, low=0, high=high))


def choice(*choices: str) -> Any:
    """A setting that is one of `choices`, and by default the first."""

    def check(name: str, value: object) -> object:
        if value not in choices:
            raise unknown(name.replace("_", " "), value, choices)
        return value

    return _setting(choices[0], check)


def switch(default: bool) -> Any:
    def check(name: str, value: object) -> object:
        if not isinstance(value, bool):
            raise InputError(f"{name} must be True or False, not {value!r}")
        return value

    return _setting(default, check)


def pinned_seed() -> Any:
    """A setting whose number, if it has one, gives every seed the same draws of one kind."""
    return _setting(None, lambda name, x: x if x is None else check_count(name, x, 0, MAX_SEED))


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a run, apart from its data and its seed. See `configure`."""

    model: str
    batch: int = count(128, 1, 4096)
    buckets: int = count(5, 1, 100)
    partial_batches: bool = switch(False)  # each epoch ends by emptying every bucket
    steps: int = count(10_000, 1, 10_000_000)
    checkpoints: int = count(10, 1, 1000)
    max_actions: int = count(50, 1, MAX_ACTIONS)
    order_seed: int | None = pinned_seed()
    augment: bool = switch(False)  # train on every exchange of interchangeable words too
    word_classes: str = choice("estimated", "exact")  # how those are found; `systematic` too

    def __post_init__(self) -> None:
        for setting in fields(self):
            if check := setting.metadata.get("check"):
                value = check(setting.name, getattr(self, setting.name))
                object.__setattr__(self, setting.name, value)

    def stored(self) -> dict[str, Any]:
        """The settings by name, for a manifest or a record."""
        return asdict(self)

    def without_effect(self) -> Iterator[tuple[str, str]]:
        """Each setting that the others leave with nothing to do, and why."""
        if not self.uses_classes:
            yield "word_classes", "it needs augment, or the symmetry of `systematic`"

    @property
    def uses_classes(self) -> bool:
        """Whether training exchanges interchangeable words, or treats them alike."""
        return self.augment or bool(vars(self).get("symmetry"))

    @property
    def checkpoint_steps(self) -> tuple[int, ...]:
        """The steps after which the model is tested and stored: evenly spaced, up to the last."""
        number = min(self.checkpoints, self.steps)
        return tuple(self.steps * (index + 1) // number for index in range(number))


@dataclass(frozen=True, kw_only=True)
class GradientSettings(Settings):
    """The settings of any network, which Adam trains."""

    learning_rate: float = amount(1e-3)
    warmup: int = count(0, 0, 10_000_000)  # steps over which the rate rises from zero
    anneal: float = amount(0.0, 1)  # share of the steps over which it then falls in a line...
    final_rate: float = amount(1.0, 1)  # ...to this share of itself
    clip: float = amount(5.0)
    weight_decay: float = amount(0.0, 10)  # times the rate: the share of a weight lost at a step
    averaging: float = amount(0.0, 1)  # share of the steps, at the end, whose weights are averaged
    init_seed: int | None = pinned_seed()
    dropout_seed: int | None = pinned_seed()

    def without_effect(self) -> Iterator[tuple[str, str]]:
        yield from super().without_effect()
        if self.final_rate == 1:
            yield "anneal", "final_rate is 1, so the rate never falls"
        if self.steps < ADJUST_EVERY:
            yield "weight_decay", f"it is applied every {ADJUST_EVERY} steps"
        unaveraged = self.steps - round(self.averaging * self.steps)
        if self.steps // ADJUST_EVERY - unaveraged // ADJUST_EVERY < 2:
            yield "averaging", f"it samples every {ADJUST_EVERY} steps, and covers too few"

    def rate_factor(self, step: int) -> float:
        """What multiplies the learning rate at `step`, counted from 0."""
        rising = min(1.0, (step + 1) / max(1, self.warmup))
        fallen = min(1.0, step / max(1, round(self.anneal * self.steps)))
        return rising * (1 - fallen * (1 - self.final_rate))
