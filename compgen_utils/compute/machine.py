"""This machine's devices and libraries, and running torch on them repeatably.

Nothing here loads torch until it must.
"""

import ctypes.util
import platform
import random
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

from compgen_utils import __version__
from compgen_utils.errors import InputError

# Round figures, which only have to tell small work from large.
CORE_RATE, GPU_RATE = 5e10, 5e12  # operations a second
HOST_SECONDS = 0.03  # that Python takes to issue one training step of a sequence model
_GENERATORS = threading.RLock()


def may_have_gpu() -> bool:
    """Whether there is a GPU driver. This spares most laptops the seconds of importing torch."""
    nodes = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")
    return any(Path(node).exists() for node in nodes) or bool(ctypes.util.find_library("nvcuda"))


def resolve(device: str, small: bool = False) -> str:
    """The `device` to use: `auto` is CUDA if there is a GPU. Any other must be here.

    For `small` work, which would only keep a GPU waiting, `auto` is the CPU.

    >>> cg.resolve("cpu")
    'cpu'
    """
    if device == "cpu" or (small and device == "auto"):
        return "cpu"
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    cuda = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cpu", *(["cuda", *cuda] if torch.cuda.is_available() else [])]
    present += ["mps"] if torch.backends.mps.is_available() else []
    if device not in present:
        try:  # torch knows more kinds of device than are listed
            torch.zeros(1, device=device).item()
        except (RuntimeError, AssertionError, ImportError):
            raise InputError(
                f"device {device!r} is not available; torch finds: {', '.join(present)}"
            ) from None
    return device


def hardware(device: str = "cpu") -> str:
    """The name of the processor or the GPU."""
    if device.startswith("cuda"):
        import torch

        return torch.cuda.get_device_name(torch.device(device))
    from llvmlite.binding import get_host_cpu_name

    return f"{platform.system()} {platform.machine()} {get_host_cpu_name()}"


def versions(*others: str) -> dict[str, str]:
    """The versions of compgen, Python, the numerical libraries and any `others`."""
    libraries = {name: version(name) for name in ("numpy", "numba", "torch", *others)}
    return {"compgen": __version__, "python": platform.python_version()} | libraries


@contextmanager
def one_thread() -> Iterator[None]:
    """Run torch on one thread, since sums round differently on more. Other cores train seeds."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Torch's, Python's and numpy's random numbers follow from `seed` inside.

    They are as they were afterwards. All threads share these generators, so they take turns here.
    """
    import numpy as np
    import torch

    gpus = [torch.device(device)] if device.startswith("cuda") else []
    with _GENERATORS, torch.random.fork_rng(devices=gpus), ExitStack() as afterwards:
        afterwards.callback(random.setstate, random.getstate())
        afterwards.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002, as a reader's code may draw from it
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        if device.startswith("mps"):
            afterwards.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
            torch.mps.manual_seed(seed)
        yield
