"""The baseline of Arnab et al.: ViViT, a transformer over tubelets of video."""

import json
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from .._base.errors import InputError
from .frames import ClipNetwork
from .hub import IMAGE_MODEL, KINETICS, hub_file
from .trunk import RANDOM, Trunk, Weights, assign_weights, shared_trunk

_ENCODER_SETTINGS = (
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "hidden_act",
    "layer_norm_eps",
    "qkv_bias",
)
_CLASSES = {
    "vivit": ("VivitModel", "VivitImageProcessor"),
    "vit": ("ViTModel", "ViTImageProcessor"),
}
_TENSORS = ("model.safetensors", "pytorch_model.bin")
_PROCESSOR = "preprocessor_config.json"
_POSITIONS = "embeddings.position_embeddings"
_FILTERS = "embeddings.patch_embeddings.projection.weight"


class ViViT(nn.Module):
    """ViViT's encoder, from uint8 RGB frames (n, T, H, W, 3) to the class token (n, d)."""

    black, white = [-1.0] * 3, [1.0] * 3  # unless the checkpoint's processor says otherwise

    def __init__(self, n_frames: int, size: int, settings: dict[str, Any]) -> None:
        from transformers import VivitConfig, VivitModel

        super().__init__()
        config = VivitConfig(**{**settings, "num_frames": n_frames, "image_size": size})
        length, side, _ = config.tubelet_size
        if n_frames % length or size % side:
            raise InputError(
                f"ViViT needs n_frames to be a multiple of {length} and size a multiple of "
                f"{side}, got {n_frames} and {size}."
            )
        self.encoder = VivitModel(config, add_pooling_layer=False)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """Return each clip's features."""
        levels = frames / 255
        black, white = levels.new_tensor([self.black, self.white])
        pixels = (black + levels * (white - black)).permute(0, 1, 4, 2, 3)
        return self.encoder(pixel_values=pixels).last_hidden_state[:, 0]


def _folder(weights: Weights) -> Path:
    """Return the folder of a checkpoint. A name is downloaded, unless the cache has it."""
    if not isinstance(weights, str) or Path(weights).is_dir():
        return Path(weights)
    config, _ = (hub_file(weights, name) for name in ("config.json", _PROCESSOR))
    if config is None or not any(hub_file(weights, name) for name in _TENSORS):
        raise InputError(f"{weights} has no config.json, or none of {', '.join(_TENSORS)}.")
    return config.parent


def _load(weights: Weights) -> tuple[Any, Any]:
    """Return a checkpoint's encoder, and its image processor if it has one."""
    import transformers
    from transformers.utils import logging

    folder, verbosity = _folder(weights), logging.get_verbosity()
    logging.set_verbosity_error()  # its table of unused tensors is the old classifier's
    try:
        kind = transformers.AutoConfig.from_pretrained(
            folder, trust_remote_code=False, local_files_only=True
        ).model_type
        if kind not in _CLASSES:
            raise ValueError(f"It holds a {kind} model.")
        model, processor = (getattr(transformers, name) for name in _CLASSES[kind])
        source, report = model.from_pretrained(
            folder, add_pooling_layer=False, output_loading_info=True, weights_only=True
        )
        processor = processor.from_pretrained(folder) if (folder / _PROCESSOR).exists() else None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{weights}: no ViViT or ViT weights can be loaded. {str(error).splitlines()[0]} "
            f"Give a folder that holds them, or start from {IMAGE_MODEL}."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
    if report["missing_keys"]:
        raise InputError(f"{weights}: the weights lack {min(report['missing_keys'])}.")
    return source, processor


def _build(weights: Weights, n_frames: int, size: int, settings: str) -> tuple[nn.Module, str]:
    if weights == RANDOM:
        network = ViViT(n_frames, size, json.loads(settings))
        # transformers starts these at zero, where no token knows its place or its moment.
        nn.init.normal_(network.encoder.embeddings.position_embeddings, std=0.02)
        return network, RANDOM

    source, processor = _load(weights)
    config, state = source.config, source.state_dict()
    origin = f"folder {Path(weights).resolve().name}" if Path(weights).is_dir() else str(weights)
    if config.model_type == "vit":
        # The ViViT paper's central-frame initialisation: a tubelet starts as its middle picture.
        state[_FILTERS] = torch.stack([torch.zeros_like(state[_FILTERS]), state[_FILTERS]], dim=2)
        origin += " (an image model, inflated)"
    tubelet = tuple(state[_FILTERS].shape[2:])
    with torch.device("meta"):
        encoder = {name: getattr(config, name) for name in _ENCODER_SETTINGS}
        network = ViViT(n_frames, size, {**encoder, "tubelet_size": tubelet})
    if processor is not None:  # it scales each channel linearly; the frames are already cropped
        ends = np.array([[[0, 0, 0]], [[255, 255, 255]]], np.uint8)
        options = {"do_resize": False, "do_center_crop": False, "return_tensors": "pt"}
        shown = processor(ends, input_data_format="channels_last", **options)["pixel_values"]
        network.black, network.white = shown.reshape(3, 2).T.tolist()

    # Positions are stretched over the new grid. An image model's are thus repeated in time.
    side = config.image_size // tubelet[1]
    first, grid = state[_POSITIONS][:, :1], state[_POSITIONS][:, 1:]
    shape = (n_frames // tubelet[0], size // tubelet[1], size // tubelet[2])
    grid = functional.interpolate(grid.mT.unflatten(2, (-1, side, side)), shape, mode="trilinear")
    state[_POSITIONS] = torch.cat([first, grid.flatten(2).mT], dim=1)
    assign_weights(network.encoder, state, weights)
    return network, origin


@dataclass(repr=False, eq=False, kw_only=True)
class ViViTClassifier(ClipNetwork):
    """The video vision transformer on RGB frames (Arnab et al., 2021).

    ``X`` is a sequence of clips. It needs ``transformers``: install the ``vivit`` extra.

    Parameters
    ----------
    weights : str or path, default="google/vivit-b-16x2-kinetics400"
        A ViViT or ViT model, as a Hugging Face name or a folder, or ``"random"``. A ViT such as
        ``"google/vit-base-patch16-224"`` is inflated to video as in the ViViT paper.
    architecture : dict, optional
        Arguments of ``transformers.VivitConfig``, for random weights only.
    n_frames : int, default=32
        Frames taken from each clip, evenly spaced in time. A multiple of 2.
    size : int, default=224
        Their side in pixels. A multiple of 16.
    crop : {"motion", "centre", "none"}, default="motion"
        As for :class:`VGGLSTMClassifier`.
    fine_tune : bool, default=True
        Train all layers. Otherwise one linear layer learns from the frozen ones.
    max_epochs : int, default=30
        Passes over the training set.
    batch_size : int, default=2
        Clips in each training step.
    learning_rate, mixed_precision, device, random_state
        As for :class:`VGGClassifier`.

    Attributes
    ----------
    classes_, weights_, loss_curve_, module_, device_, precision_
        As for :class:`VGGClassifier`.

    References
    ----------
    .. [1] A. Arnab, M. Dehghani, G. Heigold, C. Sun, M. Lučić and C. Schmid, "ViViT: a video vision
       transformer", ICCV 2021.

    Examples
    --------
    >>> from sktwmhi import ViViTClassifier, make_swings
    >>> data = make_swings(4, random_state=0)  # synthetic
    >>> small = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 24}
    >>> net = ViViTClassifier(
    ...     weights="random", architecture=small, n_frames=4, size=32, max_epochs=2
    ... )
    >>> net.fit(data.clips, data.target).weights_
    'random'
    """

    _least: ClassVar = {"n_frames": 2, "size": 16}
    weights: Weights = KINETICS
    architecture: dict[str, Any] | None = None
    n_frames: int = 32
    fine_tune: bool = True
    batch_size: int = 2
    mixed_precision: bool = True

    def _trunk(self) -> Trunk:
        if find_spec("transformers") is None:
            raise InputError("ViViT needs transformers: pip install transformers.")
        if self.architecture and self.weights != RANDOM:
            raise InputError("architecture goes with weights='random'; other weights have theirs.")
        settings = json.dumps(self.architecture or {}, sort_keys=True)
        return shared_trunk(_build, self.weights, int(self.n_frames), int(self.size), settings)
