"""Where the networks run, at what precision, and on which random numbers."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from .._base.errors import InputError

# torch has one generator for the whole process, so threads take turns with it.
_generator_lock = threading.RLock()


def pick_device(device: str) -> torch.device:
    """Return the device asked for. ``"auto"`` is CUDA or Apple's GPU if present, else the CPU."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    kinds = [kind for kind, is_present in present.items() if is_present]
    if device == "auto":
        return torch.device(kinds[0])
    if not re.fullmatch(rf"({'|'.join(kinds)})(:\d+)?", str(device)):
        raise InputError(f"device must be 'auto' or one of {kinds} here, got {device!r}.")
    return torch.device(device)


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
    with _generator_lock, torch.random.fork_rng(gpus, device_type=kind):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            state = torch.Generator(gpu).manual_seed(seed).get_state()
            torch.get_device_module(gpu).set_rng_state(state, gpu)
        yield
