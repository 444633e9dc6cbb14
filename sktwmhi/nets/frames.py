"""The base of the networks that take RGB frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.cache import Arrays
from .._base.checks import check_choice
from ..motion.crop import cut
from ..observation import ClipEstimator, Extractor, FrameSource, Needs, Observation, check_clips
from ..observation.masks import motion_of, needs_of
from ..video.frames import Sampling
from ..video.window import Window
from .base import NetworkClassifier

CROPS = ("motion", "centre", "none")


def _sampled(
    source: FrameSource,
    observation: Observation,
    sampling: Sampling,
    n_frames: int,
    size: int,
    crop: str,
) -> Arrays:
    clip, video = source.clip, source.read(sampling)
    moments = np.linspace(video.times[0], video.times[-1], n_frames)
    frames = video.frames[np.abs(video.times - moments[:, None]).argmin(axis=1)]
    height, width = frames.shape[1:3]
    box = (0.0, 0.0, width, height)
    if clip.roi is None and crop == "motion" and not clip.is_track:  # which is framed already
        motion = motion_of(observation, None)
        box = tuple(motion.box * width / motion.shape[1])
    elif clip.roi is None and crop == "centre":
        side = min(height, width)
        box = ((width - side) / 2, (height - side) / 2, side, side)
    return {"frames": np.rint([cut(frame, box, size) for frame in frames]).astype(np.uint8)}


@dataclass(repr=False, eq=False, kw_only=True)
class ClipNetwork(NetworkClassifier, ClipEstimator):
    """A network over `n_frames` evenly spaced RGB frames of each clip, `size` pixels square."""

    n_frames: int = 16
    size: int = 224
    crop: str = "motion"

    def frames(self, X: Any) -> np.ndarray:
        """Return what the network sees of n clips: uint8 of shape (n, n_frames, size, size, 3)."""
        self._check_parameters()
        if hasattr(self, "window_"):
            return np.stack(self._map(self._frames, X, "Frames"))
        return np.stack(self._map_training(self._frames, check_clips(X), "Frames"))

    def _needs(self) -> Needs:
        sampling = Sampling(True, max(640, 4 * int(self.size)))
        settings = sampling, int(self.n_frames), int(self.size), self.crop
        needs = needs_of(None) if self.crop == "motion" else Needs()
        return needs.adding(Extractor(_sampled, settings, (sampling,)))

    def _frames(self, observation: Observation) -> np.ndarray:
        return observation.measured[_sampled]["frames"]

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice(self.crop, "crop", CROPS)

    def _samples(self, X: Any, reset: bool) -> np.ndarray:
        if reset:
            self.window_ = Window.of(check_clips(X))
        return self.frames(X)
