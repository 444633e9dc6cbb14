"""The pretrained part of a network: its weights, and the features that it gives while frozen."""

import copy
import functools
import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from .._base.cache import fetch, key_of
from .._base.errors import InputError
from .._base.parallel import progress
from ..video.identity import content_digest
from .hardware import seeded, true_float32

Weights = str | os.PathLike[str]
RANDOM = "random"


@dataclass(frozen=True)
class Trunk:
    """A network without its last layer. Fits share it, so nothing trains or moves it in place."""

    network: nn.Module = field(repr=False)
    origin: str  # what people are told of the weights
    key: str  # changes whenever the network's output could


def shared_trunk(
    build: Callable[..., tuple[nn.Module, str]], weights: Weights, *settings: Any
) -> Trunk:
    """Return ``build(weights, *settings)``, reading the weights once for all fits."""
    if not isinstance(weights, str | os.PathLike):
        raise InputError(f"weights must be a name or a path, got {weights!r}.")
    identity = content_digest(Path(weights)) if Path(weights).exists() else str(weights)
    return _build_once(build, identity, weights, settings)  # type: ignore[arg-type]


@functools.lru_cache(maxsize=3)
def _build_once(
    build: Callable[..., tuple[nn.Module, str]], identity: str, weights: Weights, settings: tuple
) -> Trunk:
    with seeded(0):
        network, origin = build(weights, *settings)
    key = repr((build.__module__, identity, settings))
    return Trunk(network.eval().requires_grad_(False), origin, key)


def read_weights(path: Weights) -> dict[str, torch.Tensor]:
    """Read a safetensors or PyTorch file of named tensors, without running any code from it."""
    try:
        if Path(path).suffix == ".safetensors":
            return load_file(path)
        state = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise InputError(f"{path}: the weights cannot be read: {error}") from error
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, LookupError) as error:
        raise InputError(
            f"{path}: expected a safetensors file, or a state dict of tensors from torch.save."
        ) from error
    if not isinstance(state, Mapping):
        raise InputError(f"{path}: expected named tensors, got {type(state).__name__}.")
    return dict(state.get("state_dict", state))


def assign_weights(network: nn.Module, state: Mapping[str, Any], source: Weights) -> None:
    """Give the network all of its tensors from `state`, or name the first that doesn't fit."""
    needed = network.state_dict()
    for name, tensor in needed.items():
        shape = getattr(state.get(name), "shape", None)
        if shape != tensor.shape:
            found = "is absent" if shape is None else f"has {tuple(shape)}"
            raise InputError(
                f"{source}: these weights are for another network: {name} should have shape "
                f"{tuple(tensor.shape)}, and {found}."
            )
    # The copy frees the network from a mapped file, which its owner may overwrite.
    copies = {name: state[name].to(torch.float32, copy=True) for name in needed}
    network.load_state_dict(copies, assign=True)


def draw_weights(network: nn.Module) -> None:
    """Give the network He's random weights, under which a deep stack of ReLUs keeps its signal."""
    for name, tensor in network.to_empty(device="cpu").named_parameters():
        if name.endswith("bias"):
            nn.init.zeros_(tensor)
        else:
            nn.init.kaiming_normal_(tensor, nonlinearity="relu")


class Runner:
    """Runs a CPU network on a device, in float32 and on one sample at a time.

    Kernels round differently for each batch size, so a batch would change a sample's result.
    """

    def __init__(self, network: nn.Module, device: torch.device, key: str = "") -> None:
        self.network, self.device, self.key = network, device, key

    @functools.cached_property
    def _placed(self) -> nn.Module:
        is_cpu = self.device.type == "cpu"
        return self.network if is_cpu else copy.deepcopy(self.network).to(self.device)

    def __call__(self, sample: np.ndarray) -> np.ndarray:
        """Return the network's output for one sample."""
        with torch.no_grad(), true_float32(self.device):
            batch = torch.tensor(np.ascontiguousarray(sample)[None], device=self.device)
            return self._placed(batch)[0].cpu().numpy()

    def __repr__(self) -> str:
        return f"Runner({self.key}, {self.device})"


def frozen_features(
    trunk: Trunk, samples: Sequence[np.ndarray] | np.ndarray, device: torch.device
) -> np.ndarray:
    """Return the trunk's output for each stack of pictures. Folds share it through the cache."""
    runner = Runner(trunk.network, device, trunk.key)

    def features(sample: np.ndarray) -> np.ndarray:
        key = key_of(frozen_features, runner, sample)
        return fetch(key, lambda: {"features": runner(sample)}, on_disk=False)["features"]

    return np.stack([features(np.asarray(sample)) for sample in progress(samples, "Features")])
