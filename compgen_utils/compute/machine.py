"""This machine's devices and libraries. Nothing here loads torch unless it must."""

import ctypes.util
import platform
from importlib.metadata import version
from pathlib import Path

from compgen_utils import __version__
from compgen_utils.errors import InputError

# Round figures, which only have to tell small work from large.
CORE_RATE, GPU_RATE = 5e10, 5e12  # operations a second
HOST_SECONDS = 0.03  # that Python takes to issue one training step of a sequence model


def may_have_gpu() -> bool:
    """A look for a driver, which spares most laptops the seconds that importing torch takes."""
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
    """Of compgen, Python and the libraries that do the arithmetic, and of any `others`."""
    libraries = {name: version(name) for name in ("numpy", "numba", "torch", *others)}
    return {"compgen": __version__, "python": platform.python_version()} | libraries
