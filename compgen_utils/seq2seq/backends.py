"""Which engine and device a run gets. Nothing here loads torch unless it must."""

import math
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from compgen_utils.compute.machine import CORE_RATE, HOST_SECONDS, hardware, may_have_gpu, resolve
from compgen_utils.errors import InputError, unknown
from compgen_utils.seq2seq.engines import Learner, Variant
from compgen_utils.seq2seq.families import FAMILIES, configure, family_of
from compgen_utils.seq2seq.family import Examples, Setup
from compgen_utils.seq2seq.settings import Settings

ENGINES = ("auto", "torch", "fused")
_NOTICE = (
    "compiling the training engine for this processor: this takes about 15 seconds, and happens "
    "once on a machine (in Colab, once a runtime)"
)
_compiling: list[subprocess.Popen[bytes]] = []


@dataclass(frozen=True)
class Backend:
    """An engine on a device."""

    engine: str
    device: str
    threads: int = field(default=1, compare=False)  # that the fused engine may use for one seed
    for_small_work: "Backend | None" = field(default=None, compare=False)  # if a GPU is optional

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
        setup = Setup(sizes, self.engine, self.device, variant or Variant(), train, self.threads)
        return family_of(config.model).start(config, setup)

    def choose_device(
        self, operations: float, seeds: int, jobs: int, stacks: bool
    ) -> "tuple[Backend, str]":
        """This backend or the CPU's, and why, for `seeds` whose steps each take `operations`.

        However little a GPU has to do in a step, Python takes `HOST_SECONDS` to launch it. With
        `stacks`, one launch serves all the seeds.
        """
        if self.for_small_work is None:
            return self, ""
        on_cpu = math.ceil(seeds / jobs) * operations / CORE_RATE
        on_gpu = HOST_SECONDS * (1 if stacks else seeds)
        faster = self if on_cpu > on_gpu else self.for_small_work
        return faster, (
            f"device=auto takes the {faster}: a step of all the seeds should take about "
            f"{1000 * on_cpu:,.0f} ms on the CPU, and {1000 * on_gpu:,.0f} ms to hand to the GPU"
        )


def choose(
    engine: str = "auto",
    device: str = "auto",
    variant: Variant | None = None,
    local: bool = True,
    model: str | None = None,
) -> Backend:
    """`auto` is torch on CUDA where there is a GPU, else the family's best engine for a CPU.

    A sweep then asks `Backend.choose_device` whether its work is large enough for that GPU.
    Unless `local`, the work is for other machines: any device is accepted, and `auto` is the CPU.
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
    optional = device == "auto"
    if optional and not (local and engine != "fused" and may_have_gpu()):
        device = "cpu"
    elif local:
        device = resolve(device)
    if engine == "fused" and device != "cpu":
        raise InputError(
            f"the fused engine runs on the CPU alone; use the torch engine on {device}"
        )
    if "torch" not in offered:
        return Backend(offered[0], "cpu")
    usual = "torch" if variant else offered[0]
    cpu = Backend(usual if engine == "auto" else engine, "cpu")
    if device == "cpu":
        return cpu
    return Backend("torch", device, for_small_work=cpu if optional else None)


def compile_in_background() -> None:
    """Compile the fused engine in another process, while the reader is still reading."""
    program = f"from {__name__} import load_fused_engine; load_fused_engine(print)"
    if not _compiling:
        command = [sys.executable, "-u", "-c", program]
        _compiling.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )


def load_fused_engine(say: Callable[[str], None]) -> None:
    """Load the fused engine, and `say` so if this process or the other one has to compile it."""
    from compgen_utils.compute.compiling import on_compiling

    notify = cache(partial(say, _NOTICE))  # at most once
    if _compiling:
        other = _compiling.pop()  # which prints only if it compiles
        if other.stdout and other.poll() is None and other.stdout.readline():
            notify()
        other.communicate()
    with on_compiling(notify):
        engine = Backend("fused", "cpu").start(configure("luong", "smoke", max_actions=1), (2, 2))
        engine.decode(engine.initial(0), np.ones((1, 1), np.int32))
