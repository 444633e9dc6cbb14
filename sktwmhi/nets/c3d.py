"""The baseline of Tran et al.: C3D, a network of 3x3x3 convolutions."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import torch
from torch import nn

from .._base.checks import check_number
from .._base.errors import InputError
from .frames import ClipNetwork
from .trunk import RANDOM, Trunk, Weights, assign_weights, draw_weights, read_weights, shared_trunk

Colour = tuple[float, float, float]

# Max pooling ends each block.
BLOCKS = (
    {"conv1": 64},
    {"conv2": 128},
    {"conv3a": 256, "conv3b": 256},
    {"conv4a": 512, "conv4b": 512},
    {"conv5a": 512, "conv5b": 512},
)
DENSE_UNITS = 4096
# What each public port of the Sports-1M weights subtracts from its RGB grey levels.
PLAIN_MEAN, MMACTION_MEAN = (0.0, 0.0, 0.0), (104.0, 117.0, 128.0)


class C3D(nn.Sequential):
    """C3D up to fc7, from uint8 RGB frames (n, T, H, W, 3) to features (n, d)."""

    order, mean = (2, 1, 0), (90.0, 98.0, 102.0)  # of a network pickled without its own

    def __init__(
        self, n_frames: int, size: int, width: float, gain: float, mean: Colour = PLAIN_MEAN
    ) -> None:
        super().__init__()
        self.order, self.mean, self.gain = (0, 1, 2), mean, gain
        channels = 3
        for number, block in enumerate(BLOCKS, start=1):
            for name, filters in block.items():
                previous, channels = channels, math.ceil(filters * width)
                self.add_module(name, nn.Conv3d(previous, channels, 3, padding=1))
                self.add_module(f"relu_{name}", nn.ReLU(inplace=True))
            window = (1, 2, 2) if number == 1 else (2, 2, 2)
            padding = (0, 1, 1) if number == len(BLOCKS) else 0
            self.add_module(f"pool{number}", nn.MaxPool3d(window, padding=padding, ceil_mode=True))
        self.add_module("flatten", nn.Flatten())
        inputs = channels * math.ceil(n_frames / 16) * (math.ceil(size / 16) // 2 + 1) ** 2
        units = math.ceil(DENSE_UNITS * width)
        for name, n_inputs in (("fc6", inputs), ("fc7", units)):
            self.add_module(name, nn.Linear(n_inputs, units))
            self.add_module(f"relu_{name}", nn.ReLU())
            self.add_module(f"drop_{name}", nn.Dropout(0.5))

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """Return each clip's features."""
        x = frames[..., list(self.order)].float()
        x = (x - x.new_tensor(self.mean)) * self.gain
        return super().forward(x.permute(0, 4, 1, 2, 3))


def _build(weights: Weights, n_frames: int, size: int, width: float) -> tuple[nn.Module, str]:
    if weights == RANDOM:
        with torch.device("meta"):  # random weights expect centred values of about 1
            network = C3D(n_frames, size, width, 1 / 255, MMACTION_MEAN)
        draw_weights(network)
        return network, RANDOM
    named, state = read_weights(weights), {}
    for name, tensor in named.items():  # MMAction2's names, or the plain ones
        name = name.removeprefix("backbone.").replace(".conv.", ".")
        state[name.replace("conv1a", "conv1").replace("conv2a", "conv2")] = tensor
    is_mmaction = any("conv1a." in name for name in named)
    with torch.device("meta"):
        network = C3D(n_frames, size, width, 1, MMACTION_MEAN if is_mmaction else PLAIN_MEAN)
    assign_weights(network, state, weights)
    return network, f"file {Path(weights).name}"


@dataclass(repr=False, eq=False, kw_only=True)
class C3DClassifier(ClipNetwork):
    """C3D on RGB frames (Tran et al., 2015): eight 3-D convolutions and two dense layers.

    ``X`` is a sequence of clips.

    Parameters
    ----------
    weights : path or "random"
        A safetensors or PyTorch file of Sports-1M weights, with tensors named ``conv1.weight`` to
        ``fc7.bias``. That is the layout of ``DavideA/c3d-pytorch``, and MMAction2's is
        read too. There is no default, and nothing is downloaded.
    n_frames : int, default=16
        Frames taken from each clip, evenly spaced in time.
    size : int, default=112
        Their side in pixels. Sports-1M weights need 16 frames of 112 px.
    crop : {"motion", "centre", "none"}, default="motion"
        As for :class:`VGGLSTMClassifier`.
    width : float, default=1
        The share of each layer's units to keep. Sports-1M weights need 1.
    fine_tune : bool, default=True
        Train all layers. Otherwise one linear layer learns from the frozen ones.
    max_epochs : int, default=30
        Passes over the training set.
    batch_size : int, default=8
        Clips in each training step.
    learning_rate, mixed_precision, device, random_state
        As for :class:`VGGClassifier`, except that a CPU always trains C3D in float32.

    Attributes
    ----------
    classes_, weights_, loss_curve_, module_, device_, precision_
        As for :class:`VGGClassifier`.

    References
    ----------
    .. [1] D. Tran, L. Bourdev, R. Fergus, L. Torresani and M. Paluri, "Learning spatiotemporal
       features with 3D convolutional networks", ICCV 2015.

    Examples
    --------
    >>> from sktwmhi import C3DClassifier, make_swings
    >>> data = make_swings(4, random_state=0)  # synthetic
    >>> net = C3DClassifier(weights="random", n_frames=4, size=32, width=1 / 32, max_epochs=2)
    >>> net.fit(data.clips, data.target).weights_
    'random'
    """

    _least: ClassVar = {"n_frames": 2, "size": 16}
    weights: Weights | None = None
    size: int = 112
    width: float = 1.0
    fine_tune: bool = True
    batch_size: int = 8
    mixed_precision: bool = True

    def _trains_in_bfloat16(self, device: torch.device) -> bool:
        # On a CPU, torch 2.14 gives garbage as the bfloat16 gradient of a padded convolution over
        # two frames, which is what conv5 is.
        return device.type != "cpu" and super()._trains_in_bfloat16(device)

    def _trunk(self) -> Trunk:
        if self.weights is None:
            raise InputError(
                "C3D needs its weights: give a file of Sports-1M weights, or 'random' to start "
                "from nothing."
            )
        check_number(self.width, "width", above=0, at_most=1)
        return shared_trunk(_build, self.weights, int(self.n_frames), int(self.size), self.width)
