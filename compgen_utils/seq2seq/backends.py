"""Which engine and device a run gets. Nothing here loads torch unless it must."""

import re
from dataclasses import dataclass

from compgen_utils.compute.machine import hardware, may_have_gpu, resolve
from compgen_utils.io.errors import InputError, unknown
from compgen_utils.seq2seq.engines import Learner, Variant
from compgen_utils.seq2seq.families import FAMILIES, family_of
from compgen_utils.seq2seq.family import Examples, Setup
from compgen_utils.seq2seq.settings import Settings

ENGINES = ("auto", "torch", "fused")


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
        config: Settings,
        sizes: tuple[int, int],
        variant: Variant | None = None,
        train: Examples = (),
    ) -> Learner:
        """An engine for `config`. Some families need `train` to start a seed, though not to run."""
        setup = Setup(sizes, self.engine, self.device, variant or Variant(), train)
        return family_of(config.model).start(config, setup)


def choose(
    engine: str = "auto",
    device: str = "auto",
    variant: Variant | None = None,
    local: bool = True,
    model: str | None = None,
) -> Backend:
    """`auto` is torch on CUDA where there is a GPU, else the family's best engine for a CPU.

    Unless `local`, the work is for other machines: any device is believed, and `auto` is the CPU.
    A family without a torch engine runs on the CPU whatever the device.
    """
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise unknown("device", device, ("auto", "cpu", "cuda", "cuda:N", "mps"))
    offered = (family_of(model) if model else FAMILIES[0]).engines
    if engine == "fused" and variant:
        raise InputError("the fused engine cannot run your own code; use the torch engine")
    if engine == "fused" and engine not in offered:
        raise InputError(f"the fused engine cannot run {model}; leave the engine at auto")
    if device == "auto" and not (local and engine != "fused" and may_have_gpu()):
        device = "cpu"
    elif local:
        device = resolve(device)
    if engine == "fused" and device != "cpu":
        raise InputError(
            f"the fused engine runs on the CPU alone; use the torch engine on {device}"
        )
    if "torch" not in offered:
        return Backend(offered[0], "cpu")
    if engine == "auto":
        engine = offered[0] if device == "cpu" and not variant else "torch"
    return Backend(engine, device)
