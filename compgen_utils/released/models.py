"""Models as the first release described them: one class of settings, and one kind of engine."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

from compgen_utils.io.errors import InputError
from compgen_utils.seq2seq.attention.settings import MODELS, AttentionSettings
from compgen_utils.seq2seq.corpus import Pairs
from compgen_utils.seq2seq.families import family_of
from compgen_utils.seq2seq.recursive import engine
from compgen_utils.seq2seq.settings import Settings
from compgen_utils.seq2seq.systematic.settings import SystematicSettings
from compgen_utils.seq2seq.weights import Weights


class _AnyFamily(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Settings)


@dataclass(frozen=True, kw_only=True, eq=False)
class Config(AttentionSettings, SystematicSettings, metaclass=_AnyFamily):
    """Every family's settings at once."""

    arguments: ClassVar[dict[str, Any]] = {}

    def __post_init__(self) -> None:
        family_of(self.model)
        super().__post_init__()
        for name in ("noise", "role_cost", "symmetry", "fertility"):
            if getattr(self, name) and self.model != "systematic":
                raise InputError(f"{name} is a setting of systematic, not of {self.model}")

    @property
    def score(self) -> str | None:
        return super().score if self.model in MODELS else None

    def __eq__(self, other: object) -> bool:
        return all(getattr(other, x.name, ...) == getattr(self, x.name) for x in fields(self))

    def __hash__(self) -> int:
        return hash((self.model, self.steps))


class RulesEngine(engine.RulesEngine):
    def gradient(
        self, weights: Weights, batch: Pairs, seed: int, step: int
    ) -> tuple[float, Weights]:
        return self.loss(weights, batch), {}
