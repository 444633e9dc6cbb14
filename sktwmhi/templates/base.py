"""What all transformers from clips to templates share."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from .._base.checks import check_choice, check_number
from .._base.parallel import map_clips
from ..motion.crop import Box, cut
from ..motion.masks import Masker, check_mask
from ..motion.record import Motion, motion_of
from ..video import Clip, Window, check_clips
from ..video.estimator import ClipEstimator
from .formulas import listed_history


def _warn_if_outside(clip: Clip, motion: Motion, box: np.ndarray) -> None:
    # A warning, because one stray clip must not end a cross-validation.
    low, high = motion.box[:2], motion.box[:2] + motion.box[2:]
    if np.any(np.minimum(high, box[:2] + box[2:]) <= np.maximum(low, box[:2])):
        warnings.warn(
            f"{clip.name}: the athlete is outside the crop that the training clips share, so the "
            'template doesn\'t show them. Use crop="auto", or give the clip an roi.',
            stacklevel=1,
        )


@dataclass(repr=False, eq=False, kw_only=True)
class Template(TransformerMixin, ClipEstimator):
    """What all templates share. A subclass gives its own `_weights`, or its own `_draw`."""

    size: int = 96
    mask: Masker | None = None
    crop: str | None = "auto"
    n_jobs: int | None = None

    def _weights(self, steps: np.ndarray) -> np.ndarray:
        """Return k(t) at T steps, of shape (T,), or (C, T) for C channels."""
        return np.ones(len(steps))

    def _draw(self, clip: Clip, motion: Motion, box: Box) -> np.ndarray:
        """Return the TW-MHI under `_weights`, cut to the box."""
        pixels, weights = np.split(motion.pixel, motion.offsets[1:-1]), self._weights(motion.steps)
        histories = (listed_history(pixels, k, motion.shape) for k in np.atleast_2d(weights))
        channels = np.array([cut(history, box, self.size) for history in histories])
        return channels if weights.ndim == 2 else channels[0]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the window of a sequence of clips, and their crop if it is shared."""

        def corners(clip: Clip) -> np.ndarray:
            motion = motion_of(clip, self.mask)
            corner, extent = motion.box.reshape(2, 2) / motion.shape[::-1]
            return np.r_[corner, corner + extent]

        check_number(self.size, "size", at_least=8, at_most=4096, whole=True)
        check_choice(self.crop, "crop", ("auto", "shared", None))
        check_mask(self.mask)
        self._weights(np.zeros(1))  # which checks the parameters of k(t)
        clips = check_clips(X)
        self.box_, self.window_ = np.array([0.0, 0, 1, 1]), Window.of(clips)
        if self.crop == "shared":
            boxes = np.array(map_clips(corners, clips, self.n_jobs, "Reading clips"))
            low, high = np.quantile(boxes[:, :2], 0.1, 0), np.quantile(boxes[:, 2:], 0.9, 0)
            self.box_ = np.r_[low, high - low]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return each clip's template.

        Parameters
        ----------
        X : sequence of n clips

        Returns
        -------
        ndarray of shape (n, size, size), float32 from 0 to 1
            A bank returns shape (n, C, size, size). A template is blank if nothing moves while
            its importance is above zero.
        """

        def template(clip: Clip) -> np.ndarray:
            motion = motion_of(clip, self.mask)
            box = motion.box
            if self.crop != "auto" and clip.roi is None:
                box = self.box_ * np.tile(motion.shape[::-1], 2)
                _warn_if_outside(clip, motion, box)
            return self._draw(clip, motion, tuple(box)).clip(0, 1)

        return np.array(self._map(template, X, "Making templates"))
