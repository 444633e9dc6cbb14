"""The base of the networks that take RGB frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.cache import Arrays, cached
from .._base.checks import check_choice
from .._base.parallel import map_clips
from ..motion.crop import cut
from ..motion.record import motion_of
from ..video import Clip, Window, check_clips, read_shot
from ..video.estimator import ClipEstimator
from .base import NetworkClassifier

CROPS = ("motion", "centre", "none")


@cached("video", "motion", "nets/frames.py")
def _sampled(clip: Clip, n_frames: int, size: int, crop: str) -> Arrays:
    video = read_shot(clip, color=True, max_side=max(640, 4 * size))
    moments = np.linspace(video.times[0], video.times[-1], n_frames)
    frames = video.frames[np.abs(video.times - moments[:, None]).argmin(axis=1)]
    height, width = frames.shape[1:3]
    box = (0.0, 0.0, width, height)
    if clip.roi is None and crop == "motion":
        motion = motion_of(clip)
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
        return np.stack(map_clips(self._frames, check_clips(X), None, "Frames"))

    def _frames(self, clip: Clip) -> np.ndarray:
        return _sampled(clip, int(self.n_frames), int(self.size), self.crop)["frames"]

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice(self.crop, "crop", CROPS)

    def _samples(self, X: Any, reset: bool) -> np.ndarray:
        if reset:
            self.window_ = Window.of(check_clips(X))
        return self.frames(X)
