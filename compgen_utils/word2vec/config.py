"""Everything that decides a CBOW run, apart from its corpus and its seed."""

from dataclasses import dataclass

from compgen_utils.errors import InputError, check_amount, check_count, unknown

MODELS = ("linear", "broken-stick")
BLOCK = 4  # positions that take one step together

_COUNTS = {
    "dimensions": (1, 2048),
    "passes": (1, 1000),
    "window": (1, 100),
    "negatives": (1, 100),
    "shared": (1, 1024),
}
_AMOUNTS = {
    "rate": (0, 10),
    "sample": (0, 1),
    "start": (0, 100),
    "offset_rate": (0, 10),
    "bend": (0, 1),
}


@dataclass(frozen=True, kw_only=True)
class Config:
    """A model and how to train it. `book/word-vectors.md` says where the defaults are from."""

    model: str = "linear"
    dimensions: int = 100
    passes: int = 15
    window: int = 8  # words on each side at most; each position draws its own reach
    negatives: int = 25
    shared: int = 16  # positions, far apart in the text, that use one draw of negatives; or 1
    sample: float = 1e-4  # words more frequent than about this are thinned; 0 keeps them all
    rate: float = 0.05  # at first; it falls in a line to a ten-thousandth of this
    # The broken stick m·x + relu(n·x + c) alone reads the rest.
    start: float = 0.3  # n starts uniform in ±start, and m and c at zero
    offset_rate: float = 0.01  # c's share of the learning rate
    bend: float = 1.0  # 1 is the relu; 0 straightens it into n·x + c

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise unknown("model", self.model, MODELS)
        for name, counts in _COUNTS.items():
            object.__setattr__(self, name, check_count(name, getattr(self, name), *counts))
        for name, amounts in _AMOUNTS.items():
            object.__setattr__(self, name, check_amount(name, getattr(self, name), *amounts))
        if self.shared % BLOCK and self.shared > 1:
            raise InputError(f"shared must be 1 or a multiple of {BLOCK}, not {self.shared}")

    @property
    def linear(self) -> bool:
        return self.model == "linear"
