"""The baseline of Ullah et al.: an LSTM over each frame's VGG16 features."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import nn

from .frames import ClipNetwork
from .heads import Standardise, Trainer
from .trunk import Trunk, Weights
from .vgg import SMALLEST_SIZE, vgg_trunk

LSTM_RATE = 1e-3
USUAL_WIDTH = 256


class _Sequence(nn.Module):
    """Two bidirectional LSTM layers, from features (n, T, d) to logits (n, n_classes)."""

    def __init__(self, width: int, hidden_size: int, n_classes: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, hidden_size, num_layers=2, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * hidden_size, n_classes)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        forwards, backwards = self.lstm(features)[1][0][-2:]  # the top layer's last states
        return self.output(torch.cat([forwards, backwards], dim=1))


@dataclass(repr=False, eq=False, kw_only=True)
class VGGLSTMClassifier(ClipNetwork):
    """A bidirectional LSTM over frozen VGG16 features of RGB frames, after Ullah et al. (2018).

    ``X`` is a sequence of clips.

    Parameters
    ----------
    weights : "imagenet", "random" or path, default="imagenet"
        As for :class:`VGGClassifier`.
    layer : {"pool1", ..., "pool5", "fc6", "fc7"}, default="fc7"
        The layer that describes a frame.
    n_frames : int, default=16
        Frames taken from each clip, evenly spaced in time.
    size : int, default=224
        Their side in pixels, at least 32.
    crop : {"motion", "centre", "none"}, default="motion"
        Keep the box around the clip's motion, the central square or the whole picture. A clip's
        own `roi` replaces this.
    hidden_size : int, default=256
        Units in each direction of each of the two LSTM layers.
    max_epochs : int, default=50
        Passes over the training set.
    learning_rate : float, optional
        Adam's rate. The default is 1e-3.
    batch_size : int, default=16
        Clips in each training step.
    device, random_state
        As for :class:`VGGClassifier`.

    Attributes
    ----------
    classes_, weights_, loss_curve_, module_, device_, precision_
        As for :class:`VGGClassifier`.

    References
    ----------
    .. [1] A. Ullah, J. Ahmad, K. Muhammad, M. Sajjad and S. W. Baik, "Action recognition in video
       sequences using deep bi-directional LSTM with CNN features", IEEE Access 6, 2018.

    Examples
    --------
    >>> from sktwmhi import VGGLSTMClassifier, make_swings
    >>> data = make_swings(4, random_state=0)  # synthetic
    >>> net = VGGLSTMClassifier(
    ...     weights="random", layer="pool3", n_frames=2, size=32, hidden_size=4, max_epochs=2
    ... )
    >>> net.fit(data.clips, data.target).predict_proba(data.clips).shape
    (4, 2)
    """

    _least: ClassVar = {"n_frames": 2, "size": SMALLEST_SIZE, "hidden_size": 1}
    weights: Weights = "imagenet"
    layer: str = "fc7"
    hidden_size: int = 256
    max_epochs: int = 50

    def _trunk(self) -> Trunk:
        return vgg_trunk(self.weights, self.layer, self.size)

    def _fit_head(self, features: np.ndarray, n_classes: int, run: Trainer) -> nn.Module:
        by_frame = nn.Unflatten(1, (int(self.n_frames), -1))
        sequences = by_frame(torch.from_numpy(features))
        standardise = Standardise(sequences.numpy())
        # One step of Adam moves a gate in proportion to its inputs, and thousands would jam it.
        standardise.scale *= sequences.shape[2] / USUAL_WIDTH
        lstm = _Sequence(sequences.shape[2], int(self.hidden_size), n_classes)
        run(lstm, standardise(sequences).numpy(), LSTM_RATE)
        return nn.Sequential(by_frame, standardise, lstm)
