"""Where the networks run, at what precision, and on which random numbers."""

import functools
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from .._base.errors import InputError

# torch has one generator and one precision for the whole process, so threads take turns.
_lock = threading.RLock()


@functools.cache
def _fault(device: str) -> str | None:
    """Return why a device can't compute, as when this torch has no kernels for it, or None."""
    try:
        picture = torch.ones(1, 1, 2, 2, device=device)
        torch.conv2d(picture, picture).add(1).item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return None


def pick_device(device: str) -> torch.device:
    """Return the device asked for. ``"auto"`` is CUDA or Apple's GPU if it works, else the CPU."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    kinds = [kind for kind, is_present in present.items() if is_present]
    if device == "auto":
        if fault := _fault(kinds[0]):
            warnings.warn(f"The GPU can't be used ({fault}), so the CPU is.", stacklevel=1)
        return torch.device("cpu" if fault else kinds[0])
    if not re.fullmatch(rf"({'|'.join(kinds)})(:\d+)?", str(device)):
        raise InputError(f"device must be 'auto' or one of {kinds} here, got {device!r}.")
    if fault := _fault(str(device)):
        raise InputError(
            f"device={device!r} can't be used ({fault}). Choose another, or install a build of "
            "torch that supports it."
        )
    return torch.device(device)


@contextmanager
def true_float32(device: torch.device) -> Iterator[None]:
    """Keep CUDA from rounding float32 to TF32, which cuDNN does by default."""
    if device.type != "cuda":
        yield
        return
    exact: str | bool
    cudnn: Any = torch.backends.cudnn
    matmul = torch.backends.cuda.matmul
    if hasattr(cudnn, "conv"):  # from torch 2.9, where the older switch fails once these are set
        parts, name, exact = [cudnn.conv, cudnn.rnn, matmul], "fp32_precision", "ieee"
    else:
        parts, name, exact = [cudnn, matmul], "allow_tf32", False
    with _lock, ExitStack() as restore:
        for part in parts:
            restore.callback(setattr, part, name, getattr(part, name))
            setattr(part, name, exact)
        yield


def set_threads(n_threads: int) -> None:
    """Limit the cores that the networks use."""
    torch.set_num_threads(n_threads)


def has_bfloat16(device: torch.device) -> bool:
    """Tell whether the device computes in bfloat16 itself. Emulating it is slower than float32."""
    if device.type == "cuda":
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    # An older torch does not tell, and then computes in float32.
    capabilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and any(capabilities.get(c) for c in ("avx512_bf16", "amx_bf16"))


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed the generators of the CPU and of `device`, and put them back as they were afterwards."""
    gpus = [] if device is None or device.type == "cpu" else [device]
    kind = gpus[0].type if gpus else "cuda"
    with _lock, torch.random.fork_rng(gpus, device_type=kind):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            state = torch.Generator(gpu).manual_seed(seed).get_state()
            torch.get_device_module(gpu).set_rng_state(state, gpu)
        yield
