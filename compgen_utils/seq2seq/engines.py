"""What an engine must do, and which one a run gets. Nothing here loads torch unless it must."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from compgen_utils.errors import InputError, unknown
from compgen_utils.machine import hardware, may_have_gpu, resolve
from compgen_utils.seq2seq.config import Config
from compgen_utils.seq2seq.corpus import Decoded, Ids, Pairs, Tokens
from compgen_utils.seq2seq.weights import Floats, State, Weights

ENGINES = ("auto", "torch", "fused")


@dataclass(frozen=True)
class Variant:
    """A reader's own code: parts of attention (see `attention.Score` and `Values`), or a model.

    `score` is a function, or a subclass of `nn.Module` that is built as `score(units)`.
    `module` is a subclass of `nn.Module` that is built as `module(words, actions)`.
    """

    score: Callable[..., Any] | None = None
    values: Callable[..., Any] | None = None
    module: Callable[..., Any] | None = None

    def __bool__(self) -> bool:
        return any(code is not None for code in vars(self).values())


class Engine(Protocol):
    """Trains the seeds that were last loaded, and runs any weights of the same model."""

    def initial(self, seed: int) -> Weights: ...

    def load(self, states: dict[int, State]) -> None: ...

    def train(self, pairs: Pairs, batches: Ids, first: int) -> Floats:
        """Losses (seeds, steps) of training on rows (seeds, steps, batch), from step `first`."""

    def state(self, seed: int) -> State: ...

    def gradient(
        self, weights: Weights, batch: Pairs, seed: int, step: int
    ) -> tuple[float, Weights]:
        """The training loss and its gradient, under the dropout of `seed` at `step`."""

    def loss(self, weights: Weights, pairs: Pairs) -> float:
        """The mean loss of an example, with teacher forcing and without dropout."""

    def decode(self, weights: Weights, source: Ids) -> Decoded: ...


@dataclass(frozen=True)
class Backend:
    """An engine on a device."""

    engine: str
    device: str

    def __str__(self) -> str:
        return f"{self.engine} engine on {self.device}"

    def hardware(self) -> str:
        return hardware(self.device)

    def start(
        self,
        config: Config,
        sizes: tuple[int, int],
        variant: Variant | None = None,
        train: Sequence[tuple[Tokens, Tokens]] = (),
    ) -> Engine:
        """An engine for `config`. Chapter 11's models need `train` to start a seed, not to run."""
        if config.model == "recursive":
            from compgen_utils.seq2seq.rules_engine import RulesEngine

            return RulesEngine(config, train)
        if config.model == "systematic":
            from compgen_utils.seq2seq.streams_engine import StreamsEngine

            return StreamsEngine(config, sizes, self.device, train)
        if variant and variant.module:
            from compgen_utils.seq2seq.module_engine import ModuleEngine

            return ModuleEngine(config, partial(variant.module, *sizes), self.device)
        if self.engine == "fused":
            from compgen_utils.seq2seq.fused.engine import FusedEngine

            return FusedEngine(config, sizes)
        from compgen_utils.seq2seq.torch_engine import TorchEngine

        return TorchEngine(config, sizes, variant or Variant(), self.device)


def choose(
    engine: str = "auto",
    device: str = "auto",
    variant: Variant | None = None,
    local: bool = True,
    model: str | None = None,
) -> Backend:
    """`auto` is torch on CUDA where there is a GPU, else the fused kernel where it applies.

    Unless `local`, the work is for other machines: any device is believed, and `auto` is the CPU.
    `recursive` is plain Python, so it runs on the CPU whatever the device.
    """
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise unknown("device", device, ("auto", "cpu", "cuda", "cuda:N", "mps"))
    own = model in ("systematic", "recursive")
    if engine == "fused" and own:
        raise InputError(f"the fused engine cannot run {model}; leave the engine at auto")
    if device == "auto" and not (local and engine != "fused" and may_have_gpu()):
        device = "cpu"
    elif local:
        device = resolve(device)
    if engine == "fused" and device != "cpu":
        raise InputError(
            f"the fused engine runs on the CPU alone; use the torch engine on {device}"
        )
    if engine == "fused" and variant:
        raise InputError("the fused engine cannot run your own code; use the torch engine")
    if model == "recursive":
        return Backend("grammar", "cpu")
    if engine == "auto":
        engine = "fused" if device == "cpu" and not (variant or own) else "torch"
    return Backend(engine, device)
